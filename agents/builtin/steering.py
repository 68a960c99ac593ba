"""Driving among other robots without jamming."""

import math

import numpy as np

from mrtable.agents import Command, Vector, View
from mrtable.mr_core.records import Floats

_PATIENCE_S = 1.5
_BACKING_S = 0.5


def past_robots(view: View, aim: Vector) -> Vector:
    """Bend an aim round the robots in the way. Two that meet head on both keep right."""
    direction = aim.unit()
    bent = direction
    for other in view.all("robot"):
        nearness = (5.5 * view.radius - other.distance) / (2.5 * view.radius)
        offset = other.turned(-aim.bearing)
        if nearness > 0 and 0 < offset.ahead < aim.distance + 2 * view.radius:
            side = 1 if offset.left < -0.5 * view.radius else -1
            in_the_way = max(0.0, 1 - abs(offset.left) / (3.4 * view.radius))
            bent += other.unit().turned(side * math.pi / 2) * (2.5 * nearness * in_the_way)
    return bent.unit() * aim.distance


def follow(view: View, path: Floats) -> Command:
    """Steer at the point a few steps on from the nearest one."""
    nearest = int(np.hypot(*(path - view.to_table(Vector(0, 0))).T).argmin())
    x, y = path[min(nearest + 4, len(path) - 1)].tolist()
    return Command.toward(past_robots(view, view.from_table((x, y)) * 1.5), speed=0.4)


class Unjammer:
    """Backs away when the robot has been trying to go somewhere and has not."""

    def __init__(self) -> None:
        self._anchor = (math.inf, math.inf)
        self._moved_at_s = 0.0
        self._backing_until_s = -1.0
        self.jams = 0

    def escape(self, view: View) -> Command | None:
        here = view.to_table(Vector(0, 0))
        if math.dist(here, self._anchor) > view.radius:
            self._anchor, self._moved_at_s = here, view.time
        # Robots differ in patience, so that of two in a doorway one gives way first.
        elif view.time - self._moved_at_s > _PATIENCE_S + 0.2 * (view.id % 5):
            self._moved_at_s = self._backing_until_s = view.time + _BACKING_S
            self.jams += 1
        if view.time < self._backing_until_s:
            swerve = 0.08 if self.jams % 2 else -0.08
            return Command.wheels(-0.3 + swerve, -0.3 - swerve)
        return None
