"""Each robot's dose rate and dose, whether the radiation comes from sources or is painted."""

import numpy as np

from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.records import Floats, Ints, Mask
from mrtable.mr_core.world.layer import Layer, Timer
from mrtable.mr_core.world.state import State

PERIOD_S = 0.1
_TYPICAL = 1e-5


class Dosimeter(Layer):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._timer = Timer(state, PERIOD_S)
        self._hours = self._timer.period_s * state.scenario.disaster_s_per_s / 3600
        # The scenario may have put a sensor of its own in place of this reading.
        replaced = any(sensor.reading == "rad" for sensor in state.scenario.sensors)
        self._rate = (
            np.zeros(state.robots.shape) if replaced else state.add_reading("rad", _TYPICAL)
        )
        self._dose = state.add_reading("dose", _TYPICAL)

    def reset(self, fresh: Ints) -> None:
        self._dose[fresh] = 0
        self._sense(self._timer.only(fresh))

    def step(self) -> None:
        if self._timer.rings():
            self._sense(self._timer.due)
            _accumulate(self._rate, self._hours, self._dose, self._timer.due)

    def _sense(self, due: Mask) -> None:
        robots = self.state.robots
        self.state.fields["rad"](robots["x"], robots["y"], self._rate, due)


@kernel
def _accumulate(sv_h: Floats, hours: float, dose: Floats, due: Mask) -> None:
    for w in range(len(due)):
        if due[w]:
            for r in range(dose.shape[1]):
                dose[w, r] += sv_h[w, r] * hours
