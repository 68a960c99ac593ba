"""The one step of the world, for a live table and for training alike."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from mrtable.games.assembly import build_layers, choose_engine
from mrtable.games.loading import load_game
from mrtable.mr_core.errors import InputError, prefixed
from mrtable.mr_core.files.checks import check_scenario
from mrtable.mr_core.files.loading import ScenarioFile
from mrtable.mr_core.files.profile import Profile
from mrtable.mr_core.files.toml import suggest
from mrtable.mr_core.motion.drive import drive_virtual
from mrtable.mr_core.motion.switch import switch
from mrtable.mr_core.records import Floats, Ints
from mrtable.mr_core.world.fields import NOSE_HEIGHT
from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import State
from mrtable.physics.conditions.assembly import effect_layers


class Simulation:
    """A batch of worlds. A tick is `switch` and then `advance`; world k has seed `seed + k`.

    `profiles`, one for each robot, replaces the scenario's own.
    """

    def __init__(
        self,
        file: ScenarioFile,
        *,
        worlds: int = 1,
        seed: int = 0,
        engine: str | None = None,
        profiles: Sequence[Profile] | None = None,
    ) -> None:
        profiles = profiles or file.profiles()
        self.scenario = file.scenario
        self.engine = choose_engine(engine)
        self._dt = file.scenario.tick_s
        with prefixed(f"{file.path}: "):
            check_scenario(file.scenario, profiles)
            game = load_game(file)
            self.state = state = State(file, profiles, worlds)
            self.layers = list(build_layers(state, self.engine, game))
            self.layers += effect_layers(state, self.layers)
            self._stepping = [layer for layer in self.layers if type(layer).step is not Layer.step]
            self.reseed(seed + np.arange(worlds))

    def reseed(self, seeds: ArrayLike) -> None:
        """Start every world's first episode."""
        self.state.worlds["seed"][:] = seeds
        self.state.worlds["episode"][:] = -1
        self.reset(self.state.everywhere)

    def reset(self, fresh: Ints) -> None:
        """Start the next episode in the worlds with these indices."""
        self.state.worlds["episode"][fresh] += 1
        for layer in self.layers:
            layer.reset(fresh)

    def switch(self) -> None:
        """Turn `state.orders` into safe wheel commands, which a link may then send."""
        s = self.state
        switch(s.worlds, s.robots, s.orders, s.bodies, s.travel, s.layout, self._dt, s.footing)

    def advance(self) -> None:
        """Move the robots, then run the engine, the hazards and the rules."""
        state = self.state
        state.rewards.fill(0)
        drive_virtual(state.worlds, state.robots, state.travel, self._dt)
        for layer in self._stepping:
            layer.step()

    def warm_up(self) -> None:
        """Compile all that a tick can need, then start the first episode again."""
        for _ in range(self.scenario.rate):
            self.switch()
            self.advance()
        self.reseed(self.state.worlds["seed"])

    def field(
        self, name: str, x: ArrayLike, y: ArrayLike, world: int = 0, height: ArrayLike = NOSE_HEIGHT
    ) -> Floats:
        """A named field, such as "temp", at any points. Only gas and wind vary with `height`."""
        state = self.state
        if name not in state.fields:
            raise InputError(f'This scenario has no field "{name}". {suggest(name, state.fields)}')
        if not 0 <= world < len(state.worlds):
            raise InputError(f"world: found {world}. Give 0 to {len(state.worlds) - 1}.")
        xs, ys, heights = np.broadcast_arrays(x, y, height)
        if not np.isfinite([xs, ys, heights]).all():
            raise InputError("x, y and height must be finite.")
        values = np.zeros(xs.shape)
        for level in np.unique(height).astype(float).tolist():
            there, sampler = heights == level, partial(state.fields[name], height=level)
            values[there] = state.sample(sampler, xs[there], ys[there], world)
        return values
