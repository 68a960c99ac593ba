"""Sensors that read named fields."""

from collections.abc import Sequence

from mrtable.mr_core.files.hazards.sensors import Sensor
from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.records import Floats, Ints, Mask, Rows
from mrtable.mr_core.world.entities import World
from mrtable.mr_core.world.layer import Layer, Timer
from mrtable.mr_core.world.state import State
from mrtable.mr_core.world.streams import bell, branch, purpose
from mrtable.physics.common.mount import Mount
from mrtable.physics.conditions.catalogue import kind_of

PERIOD_S = 0.2


class FieldSensors(Layer):
    def __init__(self, state: State, sensors: Sequence[Sensor]) -> None:
        super().__init__(state)
        self._sensors = [
            (
                sensor,
                state.fields[name],
                Mount(state, sensor),
                state.add_reading(sensor.reading, kind_of(name).typical),
            )
            for sensor in sensors
            if (name := sensor.field)
        ]
        self.values = {sensor.reading: values for sensor, _, _, values in self._sensors}
        self._timer = Timer(state, PERIOD_S)

    def reset(self, fresh: Ints) -> None:
        self._sense(self._timer.only(fresh))

    def step(self) -> None:
        if self._timer.rings():
            self._sense(self._timer.due)

    def _sense(self, due: Mask) -> None:
        for sensor, field, mount, values in self._sensors:
            field(*mount.places(due), values, due)
            if sensor.noise:
                stream = purpose(f"sensor {sensor.reading}")
                _add_noise(self.state.worlds, stream, float(sensor.noise), values, due)


class Dosimeter(Layer):
    """For radiation that is only painted. Sources bring a dosimeter of their own."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._dose = state.add_reading("dose", kind_of("rad").typical)
        self._rate = self._dose.copy()
        self._timer = Timer(state, PERIOD_S)
        self._hours = self._timer.period_s * state.scenario.disaster_s_per_s / 3600

    def reset(self, fresh: Ints) -> None:
        self._dose[fresh] = 0

    def step(self) -> None:
        if self._timer.rings():
            robots, due = self.state.robots, self._timer.due
            self.state.fields["rad"](robots["x"], robots["y"], self._rate, due)
            self._dose[due] += self._rate[due] * self._hours


@kernel
def _add_noise(
    worlds: Rows[World], stream: int, deviation: float, values: Floats, due: Mask
) -> None:
    for w in range(len(worlds)):
        if due[w]:
            key = branch(branch(worlds[w].key, stream), worlds[w].tick)
            for r in range(values.shape[1]):
                values[w, r] += deviation * bell(key, r)
