"""How near each robot is to others and to bodies: measured once, for filter, engine and rules."""

import math

from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.lanes import FAR, WIDTH, Lanes, choose, lane, lane_numbers, spread
from mrtable.mr_core.records import Batch, Ints, Rows
from mrtable.mr_core.world.entities import Body, Robot
from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import State

TAKEN_AWAY_S = 3.0
"""A robot unseen for this long is no longer on the table."""


class Spacing(Layer):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._berths = 2 * max(profile.berth for profile in state.profiles)

    def reset(self, fresh: Ints) -> None:
        _measure(self.state.robots, self.state.bodies, self._berths, fresh)

    def step(self) -> None:
        _measure(self.state.robots, self.state.bodies, self._berths, self.state.everywhere)


@kernel
def _measure(robots: Batch[Robot], bodies: Batch[Body], berths: float, worlds: Ints) -> None:
    for w in worlds:
        for robot in robots[w]:
            _predict_rest(robot)
        for first in range(0, robots.shape[1], WIDTH):
            now, at_rest, to_body = _to_nearest(robots[w], bodies[w], first)
            for k in range(min(WIDTH, robots.shape[1] - first)):
                robot = robots[w, first + k]
                robot.elbow_room, robot.rest_room = lane(now, k) - berths, lane(at_rest, k) - berths
                robot.body_room = lane(to_body, k)


@inline
def _predict_rest(robot: Robot) -> None:
    stopping_s = robot.delay + robot.pose_age + robot.lag
    coasting = (robot.speed_left + robot.speed_right) / 2 * stopping_s
    robot.rest_x = robot.x + coasting * robot.forward_x if robot.unseen_s < TAKEN_AWAY_S else FAR
    robot.rest_y = robot.y + coasting * robot.forward_y


@inline
def _to_nearest(robots: Rows[Robot], bodies: Rows[Body], first: int) -> tuple[Lanes, Lanes, Lanes]:
    """For sixteen robots: to the nearest other one now, and at rest, and to the nearest body."""
    rows = lane_numbers() + first
    x = y = rest_x = rest_y = now = at_rest = to_body = spread(FAR)
    for r in range(first, min(first + WIDTH, len(robots))):
        robot, others = robots[r], rows != r
        x, y = choose(others, x, robot.x), choose(others, y, robot.y)
        rest_x, rest_y = choose(others, rest_x, robot.rest_x), choose(others, rest_y, robot.rest_y)
    for r, other in enumerate(robots):
        now = choose(rows != r, min(now, _squared(x - other.x, y - other.y)), now)
        resting = _squared(rest_x - other.rest_x, rest_y - other.rest_y)
        at_rest = choose(rows != r, min(at_rest, resting), at_rest)
    for body in bodies:
        to_body = min(to_body, math.sqrt(_squared(x - body.x, y - body.y)) - body.reach)
    return math.sqrt(now), math.sqrt(at_rest), to_body


@inline
def _squared(x: Lanes, y: Lanes) -> Lanes:
    return x * x + y * y
