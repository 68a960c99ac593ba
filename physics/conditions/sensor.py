"""A sensor that reads a named field."""

from mrtable.mr_core.records import Ints, Mask
from mrtable.mr_core.world.layer import Layer, Timer
from mrtable.mr_core.world.state import State

PERIOD_S = 0.2


class FieldSensor(Layer):
    def __init__(self, state: State, name: str, typical: float) -> None:
        super().__init__(state)
        self._field, self._values = state.fields[name], state.add_reading(name, typical)
        self._timer = Timer(state, PERIOD_S)

    def reset(self, fresh: Ints) -> None:
        self._sense(self._timer.only(fresh))

    def step(self) -> None:
        if self._timer.rings():
            self._sense(self._timer.due)

    def _sense(self, due: Mask) -> None:
        self._field(self.state.robots["x"], self.state.robots["y"], self._values, due)
