"""A robot's two-axis anemometer."""

import math

import numpy as np

from mrtable.mr_core.files.hazards.sensors import Sensor
from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.records import Batch, Floats, Mask, Rows
from mrtable.mr_core.world.entities import Robot, World
from mrtable.mr_core.world.layer import Instrument
from mrtable.mr_core.world.state import State
from mrtable.mr_core.world.streams import bell, branch, purpose
from mrtable.physics.common.mount import Mount

PERIOD_S = 0.1
SPEED_NOISE = 0.01
"""Full-size metres a second. This and the next are GADEN's."""
BEARING_NOISE = 0.1
TYPICAL_SPEED = 0.05
STILL = 1e-6


class Anemometer(Instrument):
    """Reads the horizontal speed, and the bearing that the wind comes from; 0 in still air.

    The bearing is anticlockwise from straight ahead. The robot's own motion is not felt.
    """

    def __init__(self, state: State, sensor: Sensor) -> None:
        super().__init__(state, PERIOD_S)
        scenario, name = state.scenario, sensor.reading
        self._mount, self._wind = Mount(state, sensor), np.zeros((2, *state.robots.shape))
        self._height, self._stream = float(sensor.height), purpose(f"anemometer {name}")
        self._readings = (
            state.add_reading(f"{name}_speed", TYPICAL_SPEED),
            state.add_reading(f"{name}_bearing"),
        )
        usual = SPEED_NOISE * scenario.disaster_s_per_s / scenario.scale
        noise = usual if sensor.noise is None else float(sensor.noise)
        self._noise = noise, BEARING_NOISE if noise else 0.0

    def sense(self, due: Mask) -> None:
        worlds, robots = self.state.worlds, self.state.robots
        xs, ys = self._mount.places(due)
        for name, values in zip(("wind_x", "wind_y"), self._wind, strict=True):
            self.state.fields[name](xs, ys, values, due, self._height)
        _sense(worlds, robots, self._wind, self._stream, self._noise, self._readings, due)


@kernel
def _sense(
    worlds: Rows[World],
    robots: Batch[Robot],
    wind: Floats,
    stream: int,
    noise: tuple[float, float],
    readings: tuple[Floats, Floats],
    due: Mask,
) -> None:
    speeds, bearings = readings
    for w in range(len(worlds)):
        if due[w]:
            key = branch(branch(worlds[w].key, stream), worlds[w].tick)
            for r, robot in enumerate(robots[w]):
                u, v = wind[0, w, r], wind[1, w, r]
                speed = math.sqrt(u * u + v * v)
                bearing = math.atan2(-v, -u) - robot.heading if speed > STILL else 0.0
                bearing += noise[1] * bell(key, 2 * r + 1)
                speeds[w, r] = max(speed + noise[0] * bell(key, 2 * r), 0.0)
                bearings[w, r] = bearing - math.tau * math.floor(bearing / math.tau + 0.5)
