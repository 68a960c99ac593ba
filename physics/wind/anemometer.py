"""A robot's two-axis anemometer."""

import math

from mrtable.mr_core.files.hazards.sensors import Sensor
from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.records import Batch, Floats, Mask, Rows
from mrtable.mr_core.world.entities import Robot, World
from mrtable.mr_core.world.layer import Instrument
from mrtable.mr_core.world.state import State
from mrtable.mr_core.world.streams import bell, branch, purpose
from mrtable.physics.common.mount import Mount
from mrtable.physics.wind.flow import Flow, wind_at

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

    def __init__(self, state: State, flow: Flow, sensor: Sensor) -> None:
        super().__init__(state, PERIOD_S)
        scenario, name = state.scenario, sensor.reading
        self._flow, self._mount = flow, Mount(state, sensor)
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
        place = (*self._mount.places(due), self._height)
        _sense(worlds, robots, self._flow, place, self._stream, self._noise, self._readings, due)


@kernel
def _sense(
    worlds: Rows[World],
    robots: Batch[Robot],
    flow: Flow,
    place: tuple[Floats, Floats, float],
    stream: int,
    noise: tuple[float, float],
    readings: tuple[Floats, Floats],
    due: Mask,
) -> None:
    (xs, ys, height), (speeds, bearings) = place, readings
    for w in range(len(worlds)):
        if due[w]:
            key = branch(branch(worlds[w].key, stream), worlds[w].tick)
            for r, robot in enumerate(robots[w]):
                u, v, _ = wind_at(flow, w, xs[w, r], ys[w, r], height)
                speed = math.sqrt(u * u + v * v)
                bearing = math.atan2(-v, -u) - robot.heading if speed > STILL else 0.0
                bearing += noise[1] * bell(key, 2 * r + 1)
                speeds[w, r] = max(speed + noise[0] * bell(key, 2 * r), 0.0)
                bearings[w, r] = bearing - math.tau * math.floor(bearing / math.tau + 0.5)
