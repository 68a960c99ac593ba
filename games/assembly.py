"""Chooses the layers that a scenario needs, in the order in which they run.

Each is imported only if it is used, so an unused one costs no start-up and no compiling.
"""

import importlib
import importlib.util
from collections.abc import Callable, Iterable, Iterator

from mrtable.games.scenery import Scenery
from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.scenario import Scenario
from mrtable.mr_core.files.toml import Settings, convert, suggest
from mrtable.mr_core.views.eyes import ImitatedCamera, Odometry
from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import State

GAMES = ("free", "rescue")

Game = Callable[[State], Iterable[Layer]]


def build_engine(state: State) -> Layer:
    if importlib.util.find_spec("pybullet") is None:
        raise InputError('PyBullet is not installed. Install it with: pip install ".[bullet]"')
    from mrtable.physics.engines.bullet import BulletEngine

    return BulletEngine(state)


def build_layers(state: State, game: Game) -> Iterator[Layer]:
    """All that follows the engine in a tick."""
    if ImitatedCamera.is_needed(state):
        yield ImitatedCamera(state)
    if state.scenario.senses.pose == "odometry":
        yield Odometry(state)
    yield from _hazards(state)
    yield Scenery(state)
    yield from game(state)


def _hazards(state: State) -> Iterator[Layer]:
    scenario = state.scenario
    if scenario.fires:
        from mrtable.physics.hazards.fire import Fire

        yield Fire(state)
    if scenario.gas:
        from mrtable.physics.hazards.gas import Gas
        from mrtable.physics.hazards.wind import Wind

        wind = Wind(state)
        yield from (wind, Gas(state, wind))
    if scenario.radiation:
        from mrtable.physics.hazards.radiation import Radiation

        yield Radiation(state)
    for reading, limit in (("temp", scenario.limits.temp_c), ("dose", scenario.limits.dose_sv)):
        if reading in state.readings:
            from mrtable.physics.hazards.shutdown import Shutdown

            yield Shutdown(state, reading, limit)


def load_game(scenario: Scenario) -> Game:
    name = scenario.game
    if name not in GAMES:
        raise InputError(f'game: found "{name}". {suggest(name, GAMES)}')
    if name == "free":
        convert(scenario.rules, Settings, "rules.")
        return lambda _: []
    module = importlib.import_module(f"mrtable.games.{name}")
    rules = convert(scenario.rules, module.Rules, "rules.")
    return lambda state: module.layers(state, rules)
