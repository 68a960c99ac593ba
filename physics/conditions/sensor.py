"""Sensors that read named fields."""

import math
from collections.abc import Sequence

from mrtable.mr_core.files.hazards.sensors import Sensor
from mrtable.mr_core.records import Mask
from mrtable.mr_core.world.layer import Instrument
from mrtable.mr_core.world.state import State
from mrtable.mr_core.world.streams import purpose
from mrtable.physics.common.mount import Mount
from mrtable.physics.common.noise import add_noise
from mrtable.physics.conditions.catalogue import kind_of

PERIOD_S = 0.2


class FieldSensors(Instrument):
    def __init__(self, state: State, sensors: Sequence[Sensor]) -> None:
        super().__init__(state, PERIOD_S)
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

    def sense(self, due: Mask) -> None:
        for sensor, field, mount, values in self._sensors:
            field(*mount.places(due), values, due, sensor.height)
            if sensor.noise:
                stream = purpose(f"sensor {sensor.reading}")
                add_noise(
                    self.state.worlds, stream, values, float(sensor.noise), -math.inf, values, due
                )
