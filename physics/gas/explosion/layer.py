"""Flammable gas explodes at a flame, or at a spark from a robot's running motors."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.lanes import FAR
from mrtable.mr_core.records import Batch, Floats, Ints, Mask, Rows, new_batch, values_of
from mrtable.mr_core.scene import Token
from mrtable.mr_core.world.entities import Robot, World
from mrtable.mr_core.world.fields import NOSE_HEIGHT
from mrtable.mr_core.world.layer import Layer, Sketch, Timer
from mrtable.mr_core.world.state import State
from mrtable.mr_core.world.streams import branch, purpose, uniform
from mrtable.physics.gas.explosion.blast import Blast, reach_of, strike
from mrtable.physics.gas.explosion.burning import Mixture
from mrtable.physics.gas.layer import PERIOD_S, Gas

if TYPE_CHECKING:
    from mrtable.physics.fire.layer import Fire

FLASH_S = 1.0

_BLASTS_SHOWN = 16
_SPARKS = purpose("sparks")
_ONE_CELL = 0.001


class Explosions(Layer):
    def __init__(self, state: State, gas: Gas, fire: "Fire | None") -> None:
        super().__init__(state)
        worlds, robots = state.robots.shape
        self._fire, self._mixture = fire, Mixture(state, gas)
        self._timer = Timer(state, PERIOD_S)
        self._spark_chance = -math.expm1(-state.scenario.air.sparks_per_s * self._timer.period_s)
        self._count = state.add_outcome("explosions")
        self._blasts = state.keep("gas.blasts", new_batch(Blast, worlds, _BLASTS_SHOWN))
        self._fuel = _fuel_in_the_open(fire) if fire else np.zeros((0, 2))
        self._igniters = np.full((worlds, robots + len(self._fuel), 2), FAR)
        self._listed = np.zeros(worlds, np.int64)
        # A blast of no gas, before the first episode, so that a real one waits for no compiling.
        self._explode(0, FAR, FAR)

    def reset(self, fresh: Ints) -> None:
        self._blasts[fresh] = 0

    def step(self) -> None:
        if not self._timer.rings():
            return
        state, due, igniters = self.state, self._timer.due, (self._igniters, self._listed)
        _list_sparks(state.worlds, state.robots, self._spark_chance, *igniters, due)
        if self._fire:
            flames = self._fire.flames
            _list_flames(self._fuel, flames.burning, flames.alight, *igniters, due)
        if most := self._listed.max():
            xs, ys = self._igniters[:, :most, 0], self._igniters[:, :most, 1]
            flammable = self._mixture.is_flammable(xs, ys, NOSE_HEIGHT, due)
            for world in np.flatnonzero(flammable.any(axis=1)).tolist():
                first = flammable[world].argmax()
                self._explode(world, xs[world, first], ys[world, first])

    def draw(self, world: int, sketch: Sketch) -> None:
        now, tick_s = int(self.state.worlds["tick"][world]), self.state.scenario.tick_s
        for x, y, reach, tick in values_of(self._blasts[world], "x", "y", "reach", "tick"):
            level = 1 - (now - tick) * tick_s / FLASH_S
            if reach and level > 0:
                sketch.tokens.append(Token("blast", x, y, level=level, radius=reach))

    def _explode(self, world: int, x: float, y: float) -> None:
        state, slot = self.state, int(self._count[world]) % _BLASTS_SHOWN
        reach = reach_of(self._mixture.burn(world, x, y, NOSE_HEIGHT)) / state.scenario.scale
        self._blasts[world, slot] = x, y, reach, state.worlds["tick"][world]
        self._count[world] += 1
        lit = np.zeros(len(self._fuel), np.bool_)
        struck = state.robots[world], state.bodies[world], self._fuel
        strike(self._blasts[world, slot], state.layout, *struck, lit)
        if self._fire:
            cells = self._fire.fuel.cells
            for place in set(zip(cells["x"][lit], cells["y"][lit], strict=True)):
                self._fire.kindle(world, *place, _ONE_CELL)


def _fuel_in_the_open(fire: "Fire") -> Floats:
    """By cell: where its flames meet the open air. Those deep in a building never do."""
    cells = fire.fuel.cells
    places = np.column_stack([cells["air_x"], cells["air_y"]])
    return np.where(cells["exposed"][:, None], places, FAR)


@kernel
def _list_sparks(
    worlds: Rows[World],
    robots: Batch[Robot],
    chance: float,
    igniters: Floats,
    listed: Ints,
    due: Mask,
) -> None:
    """Starts each world's list afresh. Its spare places are far from any gas."""
    for w in range(len(due)):
        igniters[w, : listed[w]] = FAR
        listed[w] = 0
        if due[w]:
            key = branch(branch(worlds[w].key, _SPARKS), worlds[w].tick)
            for r, robot in enumerate(robots[w]):
                running = robot.active and (robot.wheel_left != 0 or robot.wheel_right != 0)
                if running and uniform(key, r) < chance:
                    igniters[w, listed[w], 0], igniters[w, listed[w], 1] = robot.x, robot.y
                    listed[w] += 1


@kernel
def _list_flames(
    fuel: Floats,
    burning: NDArray[np.uint16],
    alight: Ints,
    igniters: Floats,
    listed: Ints,
    due: Mask,
) -> None:
    for w in range(len(due)):
        for k in burning[w, : alight[w] * due[w]]:
            if fuel[k, 0] < FAR:
                igniters[w, listed[w], 0], igniters[w, listed[w], 1] = fuel[k, 0], fuel[k, 1]
                listed[w] += 1
