"""Wind that is the same everywhere, and whose direction wanders so that a plume meanders."""

import math

import numpy as np

from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.records import Floats, Ints, Mask, Record, Rows, new_rows
from mrtable.mr_core.world.entities import World
from mrtable.mr_core.world.layer import Layer, Sketch, Timer
from mrtable.mr_core.world.state import State
from mrtable.mr_core.world.streams import bell, branch, purpose

PERIOD_S = 0.1
MEANDER_S = 4.0
"""How long the wind remembers its direction."""

_MEANDER = purpose("meander")


class Air(Record):
    vx: float
    vy: float
    veer: float
    """Radians from the mean direction: an Ornstein-Uhlenbeck process."""


class Wind(Layer):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.air = state.keep("wind", new_rows(Air, len(state.worlds)))
        self._mean = np.array(state.scenario.wind.velocity, float)
        self._meander = state.scenario.wind.meander
        self._timer = Timer(state, PERIOD_S)

    def reset(self, fresh: Ints) -> None:
        self._wander(self._timer.only(fresh), memory=0.0)

    def step(self) -> None:
        if self._meander and self._timer.rings():
            self._wander(self._timer.due, math.exp(-self._timer.period_s / MEANDER_S))

    def draw(self, world: int, sketch: Sketch) -> None:
        sketch.wind = (float(self.air["vx"][world]), float(self.air["vy"][world]))

    def _wander(self, due: Mask, memory: float) -> None:
        _wander(self.state.worlds, self.air, self._mean, self._meander, memory, due)


@kernel
def _wander(
    worlds: Rows[World], airs: Rows[Air], mean: Floats, meander: float, memory: float, due: Mask
) -> None:
    for w, air in enumerate(airs):
        if due[w]:
            draw = bell(branch(worlds[w].key, _MEANDER), worlds[w].tick)
            air.veer = memory * air.veer + meander * math.sqrt(1 - memory**2) * draw
            cos, sin = math.cos(air.veer), math.sin(air.veer)
            air.vx, air.vy = mean[0] * cos - mean[1] * sin, mean[1] * cos + mean[0] * sin
