"""Chooses the layers that a scenario needs, in the order in which they run.

Each is imported only if it is used, so an unused one costs no start-up and no compiling.
"""

import importlib.util
from collections.abc import Iterator

from mrtable.games.loading import Game
from mrtable.games.scenery import Scenery
from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.hazards.wind import Wind
from mrtable.mr_core.files.toml import suggest
from mrtable.mr_core.motion.spacing import Spacing
from mrtable.mr_core.views.eyes import ImitatedCamera, Odometry
from mrtable.mr_core.world.episode import Episodes
from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import State
from mrtable.physics.conditions.assembly import condition_layers

ENGINES = ("bullet", "planar")


def choose_engine(name: str | None) -> str:
    """By default PyBullet, where it is installed."""
    has_bullet = importlib.util.find_spec("pybullet") is not None
    if name is not None and name not in ENGINES:
        raise InputError(f'engine: found "{name}". {suggest(name, ENGINES)}')
    if name == "bullet" and not has_bullet:
        raise InputError(
            "PyBullet is not installed. Use the planar engine, or in the clone run: "
            'pip install ".[bullet]"'
        )
    return name or ("bullet" if has_bullet else "planar")


def build_layers(state: State, engine: str, game: Game) -> Iterator[Layer]:
    yield Episodes(state)
    yield _engine(state, engine)
    yield Spacing(state)
    if ImitatedCamera.is_needed(state):
        yield ImitatedCamera(state)
    if state.scenario.senses.pose == "odometry":
        yield Odometry(state)
    yield from _hazards(state)
    yield Scenery(state)
    yield from game(state)


def _engine(state: State, name: str) -> Layer:
    if name == "bullet":
        from mrtable.physics.engines.bullet import BulletEngine

        return BulletEngine(state)
    from mrtable.physics.engines.planar import PlanarEngine

    return PlanarEngine(state)


def _hazards(state: State) -> Iterator[Layer]:
    scenario, fire = state.scenario, None
    has_gas = bool(scenario.gas or scenario.sensors_of("mox", "pid"))
    has_fire = bool(scenario.fires or (scenario.gas and (scenario.buildings or scenario.fuel)))
    if has_gas or has_fire or scenario.wind != Wind() or scenario.sensors_of("anemometer"):
        from mrtable.physics.wind.assembly import wind_layers

        flow, layers = wind_layers(state)
        yield from layers
    if has_fire:
        from mrtable.physics.fire.assembly import fire_layers

        fire, layers = fire_layers(state, flow)
        yield from layers
    if has_gas:
        from mrtable.physics.gas.assembly import gas_layers

        yield from gas_layers(state, flow, fire)
    if scenario.radiation:
        from mrtable.physics.radiation.layer import Radiation

        yield Radiation(state)
    for sensor in scenario.sensors_of("geiger"):
        from mrtable.physics.radiation.geiger import Geiger

        yield Geiger(state, sensor)
    yield from condition_layers(state)
