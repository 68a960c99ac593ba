"""Wind that is the same everywhere, and whose direction wanders so that a plume meanders."""

import math

import numpy as np

from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.records import Floats, Ints, Mask, Rows
from mrtable.mr_core.world.entities import World
from mrtable.mr_core.world.layer import Layer, Sketch, Timer
from mrtable.mr_core.world.state import State
from mrtable.mr_core.world.streams import bell, branch, purpose
from mrtable.physics.wind.flow import Flow, wind_at

PERIOD_S = 0.1
MEANDER_S = 4.0
"""How long the wind remembers its direction."""

_MEANDER = purpose("meander")


class Wind(Layer):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        worlds = len(state.worlds)
        self._veer = state.keep("wind.veer", np.zeros(worlds))
        mean = np.array([*state.scenario.wind.velocity, 0], np.float32).reshape(1, 1, 1, 1, 3)
        self.flow = Flow(mean, np.zeros(worlds, np.int64), np.zeros((worlds, 2)), 0.0, 0.0, 1.0)
        self._meander = state.scenario.wind.meander
        self._timer = Timer(state, PERIOD_S)

    def reset(self, fresh: Ints) -> None:
        self._wander(self._timer.only(fresh), memory=0.0)

    def step(self) -> None:
        if self._meander and self._timer.rings():
            self._wander(self._timer.due, math.exp(-self._timer.period_s / MEANDER_S))

    def draw(self, world: int, sketch: Sketch) -> None:
        sketch.wind = wind_at(self.flow, world, 0.0, 0.0, 0.0)[:2]

    def _wander(self, due: Mask, memory: float) -> None:
        _wander(self.state.worlds, self._veer, self.flow.gust, self._meander, memory, due)


@kernel
def _wander(
    worlds: Rows[World], veer: Floats, gust: Floats, meander: float, memory: float, due: Mask
) -> None:
    for w in range(len(worlds)):
        if due[w]:
            draw = bell(branch(worlds[w].key, _MEANDER), worlds[w].tick)
            veer[w] = memory * veer[w] + meander * math.sqrt(1 - memory**2) * draw
            gust[w, 0], gust[w, 1] = math.cos(veer[w]), math.sin(veer[w])
