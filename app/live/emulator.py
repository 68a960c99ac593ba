"""The far side of the ports: robots that stand on the screen and obey only the link's bytes.

They bump into each other and know nothing of virtual things. Lengths are metres of glass.
"""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from mrtable.app.live.fleet import Member
from mrtable.display.bodies import Body, Pattern
from mrtable.mr_core.files.rig import LinkEntry
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.motion.drive import drive_virtual, new_robots, new_travel_log, run_motors
from mrtable.mr_core.pose import Pose
from mrtable.mr_core.records import Floats, Rows, Singles, new_rows, values_of
from mrtable.mr_core.world.entities import Robot, World
from mrtable.mr_core.world.streams import purpose
from mrtable.physics.engines.contact import disc_gap
from mrtable.robot_link.emulated import EmulatedLink
from mrtable.vision.emulated.camera import PlacedTag
from mrtable.vision.tag_bitmaps import BITMAP_CELLS, SQUARE_CELLS, tag_bitmap

_STEP_S = 1 / 120


class Emulator:
    """Also the rig's clock: time passes for the robots while the controller sleeps on it."""

    def __init__(
        self,
        members: Sequence[Member],
        poses: Sequence[Pose],
        links: Sequence[LinkEntry],
        seed: int,
    ) -> None:
        self.links = {
            link.name: EmulatedLink(link.baud, [m.address for m in members if m.link == link.name])
            for link in links
        }
        self.robots = new_robots([member.profile for member in members], poses, _STEP_S)
        """The truth, for scoring, for onlookers and for tests."""
        self._members = members
        self._world = new_rows(World, 1, key=seed ^ purpose("emulator"))
        self._travel = new_travel_log(1, len(members))
        self._now_s = 0.0
        self._steps = 0

    def now(self) -> float:
        return self._now_s

    def sleep_until(self, time_s: float) -> None:
        self._now_s = max(self._now_s, time_s)
        while self._steps < math.floor(self._now_s / _STEP_S + 1e-6):
            self._step((self._steps + 0.5) * _STEP_S)
            self._steps += 1

    def tags(self) -> list[PlacedTag]:
        poses = values_of(self.robots, "x", "y", "heading")
        return [
            PlacedTag(
                m.tag, Pose(*pose), m.profile.tag_size, m.profile.tag_height, m.profile.radius
            )
            for m, pose in zip(self._members, poses, strict=True)
        ]

    def bodies(self) -> list[Body]:
        return [
            Body(t.pose, t.body_radius, t.size * BITMAP_CELLS / SQUARE_CELLS, _pattern(t.tag))
            for t in self.tags()
        ]

    def _step(self, middle_s: float) -> None:
        heard = {name: link.wheels(middle_s) for name, link in self.links.items()}
        wheels = np.array([heard[m.link][m.address] for m in self._members], float).reshape(-1, 2)
        _obey(self.robots, wheels, self._travel[0], self._steps)
        drive_virtual(self._world, np.expand_dims(self.robots, 0), self._travel, _STEP_S)  # type: ignore[call-overload]
        _bump(self.robots)


@cache
def _pattern(tag: int) -> Pattern:
    return tuple(row.tobytes() for row in tag_bitmap(tag))


@kernel
def _obey(robots: Rows[Robot], wheels: Floats, log: Singles, step: int) -> None:
    for r, robot in enumerate(robots):
        robot.wheel_left, robot.wheel_right = wheels[r, 0], wheels[r, 1]
        run_motors(robot, log, step, r, _STEP_S)


@kernel
def _bump(robots: Rows[Robot]) -> None:
    for _ in range(3):
        for r, robot in enumerate(robots):
            for other in robots[r + 1 :]:
                _part(robot, other)


@inline
def _part(robot: Robot, other: Robot) -> None:
    gap, away_x, away_y = disc_gap(other.x, other.y, other.radius + robot.radius, robot.x, robot.y)
    if gap < 0:
        robot.x, robot.y = robot.x - away_x * gap / 2, robot.y - away_y * gap / 2
        other.x, other.y = other.x + away_x * gap / 2, other.y + away_y * gap / 2
