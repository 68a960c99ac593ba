"""A robot shuts down for good once a reading passes its limit."""

from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.records import Batch, Floats
from mrtable.mr_core.world.entities import Robot
from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import State


class Shutdown(Layer):
    def __init__(self, state: State, reading: str, limit: float) -> None:
        super().__init__(state)
        self._values, self._limit = state.readings[reading].values, limit

    def step(self) -> None:
        _shut_down(self.state.robots, self._values, self._limit)


@kernel
def _shut_down(robots: Batch[Robot], values: Floats, limit: float) -> None:
    for w in range(len(robots)):
        for r in range(values.shape[1]):
            if values[w, r] > limit:
                robots[w, r].active = False
