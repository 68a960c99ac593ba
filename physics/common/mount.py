"""Where a sensor is, as its robot moves."""

import numpy as np

from mrtable.mr_core.files.hazards.sensors import Sensor
from mrtable.mr_core.geometry.walls import NO_BUILDING, Layout, in_sight
from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.records import Batch, Floats, Mask
from mrtable.mr_core.world.entities import Robot
from mrtable.mr_core.world.state import State


class Mount:
    def __init__(self, state: State, sensor: Sensor) -> None:
        self._state, self._offset = state, (float(sensor.at[0]), float(sensor.at[1]))
        # Strided like a field of the robots, so that kernels are compiled for one layout.
        self._places = np.zeros((*state.robots.shape, 2))

    def places(self, due: Mask) -> tuple[Floats, Floats]:
        """x and y by world and robot. A sensor never reaches through a wall."""
        robots = self._state.robots
        if not any(self._offset):
            return robots["x"], robots["y"]
        _place(robots, self._state.layout, *self._offset, self._places, due)
        return self._places[..., 0], self._places[..., 1]


@kernel
def _place(
    robots: Batch[Robot], layout: Layout, ahead: float, left: float, places: Floats, due: Mask
) -> None:
    for w in range(len(robots)):
        if due[w]:
            for r, robot in enumerate(robots[w]):
                x = robot.x + ahead * robot.forward_x - left * robot.forward_y
                y = robot.y + ahead * robot.forward_y + left * robot.forward_x
                clear = in_sight(layout, robot.x, robot.y, x, y, NO_BUILDING)
                places[w, r, 0], places[w, r, 1] = (x, y) if clear else (robot.x, robot.y)
