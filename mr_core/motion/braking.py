"""The filter that makes a robot feel walls, the table's edge, debris and other robots.

A physical robot is seen late and obeys late, so stopping on contact would end far inside a wall.
The filter works out where the robot would come to rest if it were told to stop now, and limits
the forward speed by the gap there. Turning is left free.
"""

import math

from mrtable.mr_core.geometry.hulls import hull_gap
from mrtable.mr_core.geometry.walls import (
    Layout,
    cell_at,
    edge_gap,
    wall_gap,
    walls_within,
)
from mrtable.mr_core.kernels import inline
from mrtable.mr_core.motion.drive import Course, logged, roll
from mrtable.mr_core.motion.pushing import push_speed
from mrtable.mr_core.pose import Point
from mrtable.mr_core.records import Rows, Singles
from mrtable.mr_core.world.entities import Body, Robot

BRAKING_S = 0.25
"""A robot may close a gap no faster than in this time."""
CRAWL = 0.06
"""Speed along a wall that it touches. Faster, a small wheel error would carry it through."""

_ESCAPE = 0.008  # At this depth in a wall, only driving almost straight out is allowed.
_GRAZING = 0.7  # Sine of the steepest approach that is steered along the wall.
_STEERING_S = 0.12

Headings = tuple[float, float, float, float]
"""The direction of travel as a command starts to act, and when it has died away."""
Limit = tuple[float, float]
"""A speed, and the turn in radians that would lead along the wall which sets it."""


@inline
def filter_wheels(
    robots: Rows[Robot],
    row: int,
    layout: Layout,
    bodies: Rows[Body],
    log: Singles,
    tick: int,
    dt: float,
) -> None:
    """Lower one robot's wheel commands to what its surroundings allow."""
    robot = robots[row]
    forward = (robot.wheel_left + robot.wheel_right) / 2
    turn = (robot.wheel_right - robot.wheel_left) / 2
    wanted = abs(forward) * robot.top_speed
    reach = robot.radius + wanted * BRAKING_S
    pending_ticks = (robot.delay + robot.pose_age) / dt
    coasting = _furthest_coast(robot, log, tick, row, pending_ticks)
    alone = robot.rest_room > wanted * BRAKING_S
    unhindered = robot.body_room > reach + coasting
    if (wanted == 0) | (alone & unhindered & (_least_gap(robot, layout) > reach + coasting)):
        return
    course = _replay(robot, log, tick, row, pending_ticks)
    coast_left, coast_right = robot.speed_left * robot.lag, robot.speed_right * robot.lag
    rest = roll(course, coast_left, coast_right, robot.wheel_base)
    turned = roll(rest, -turn * robot.top_speed * dt, turn * robot.top_speed * dt, robot.wheel_base)
    sign = math.copysign(1.0, forward)
    headings = (sign * course[2], sign * course[3], sign * turned[2], sign * turned[3])

    limit = _limit_by_walls(robot, layout, rest[0], rest[1], headings, wanted)
    speed, steer = limit if alone else _limit_by_robots(limit, robots, row, headings)
    if not (robot.ghost or unhindered):
        speed = _limit_by_debris(robot, layout, bodies, rest[0], rest[1], headings, speed)
    if speed < wanted:
        if steer != 0:
            steering = abs(steer) / _STEERING_S * robot.wheel_base / (2 * robot.top_speed)
            turn += math.copysign(max(steering, 1.2 * robot.dead_band), steer)
        forward = sign * speed / robot.top_speed
        turn = math.copysign(min(abs(turn), 1 - abs(forward)), turn)
        robot.wheel_left, robot.wheel_right = forward - turn, forward + turn


@inline
def _least_gap(robot: Robot, layout: Layout) -> float:
    """A quick lower bound on the distance from its centre to any wall or edge."""
    nearest_wall: float = layout.gaps[cell_at(layout, robot.x, robot.y), 0]
    return min(nearest_wall, edge_gap(layout, robot.x, robot.y))


@inline
def _furthest_coast(robot: Robot, log: Singles, tick: int, row: int, pending_ticks: float) -> float:
    furthest = abs(robot.speed_left + robot.speed_right) * robot.lag
    for age in range(1, int(pending_ticks) + 2):
        left, right = logged(log, tick - age, row)
        furthest += abs(left + right)
    return furthest / 2


@inline
def _replay(robot: Robot, log: Singles, tick: int, row: int, pending_ticks: float) -> Course:
    """The pose after the commands that were sent but do not show in the known pose yet."""
    course = (robot.x, robot.y, robot.forward_x, robot.forward_y)
    share = pending_ticks - int(pending_ticks)
    for age in range(int(pending_ticks) + 1, 0, -1):
        left, right = logged(log, tick - age, row)
        course = roll(course, share * left, share * right, robot.wheel_base)
        share = 1.0
    return course


@inline
def _closing(headings: Headings, away_x: float, away_y: float) -> float:
    """The largest share of the speed that goes towards an obstacle."""
    first, last = headings[:2], headings[2:]
    return -min(first[0] * away_x + first[1] * away_y, last[0] * away_x + last[1] * away_y)


@inline
def _approach(limit: Limit, headings: Headings, gap: float, away: Point, extra: float) -> Limit:
    """Tighten a limit so that the gap is not closed too fast. `extra` adds to the closing."""
    closing = _closing(headings, away[0], away[1]) + extra
    if max(gap, 0.0) >= closing * limit[0] * BRAKING_S:
        return limit
    steer = math.copysign(closing, headings[2] * away[1] - headings[3] * away[0])
    return max(gap, 0.0) / (BRAKING_S * closing), steer if closing < _GRAZING else 0.0


@inline
def _near_wall(limit: Limit, headings: Headings, gap: float, away: Point) -> Limit:
    speed = CRAWL + max(gap, 0.0) / BRAKING_S
    # Inside a wall, running along it counts as closing, so that errors cannot add up.
    depth = min(0.9, max(-gap, 0.0) / _ESCAPE)
    return _approach((speed, 0.0) if speed < limit[0] else limit, headings, gap, away, depth)


@inline
def _limit_by_walls(
    robot: Robot, layout: Layout, x: float, y: float, headings: Headings, wanted: float
) -> Limit:
    side_gap = layout.half_width - abs(x) - robot.radius
    end_gap = layout.half_height - abs(y) - robot.radius
    limit = _near_wall((wanted, 0.0), headings, side_gap, (-math.copysign(1.0, x), 0.0))
    limit = _near_wall(limit, headings, end_gap, (0.0, -math.copysign(1.0, y)))
    for index in walls_within(layout, x, y, robot.radius + wanted * BRAKING_S):
        gap, away_x, away_y = wall_gap(layout.walls[index], x, y)
        limit = _near_wall(limit, headings, gap - robot.radius, (away_x, away_y))
    return limit


@inline
def _limit_by_robots(limit: Limit, robots: Rows[Robot], row: int, headings: Headings) -> Limit:
    robot = robots[row]
    for other in robots:
        away_x, away_y = robot.rest_x - other.rest_x, robot.rest_y - other.rest_y
        berth, squared = robot.berth + other.berth, away_x**2 + away_y**2
        if (squared > 0) & (squared < (berth + limit[0] * BRAKING_S) ** 2):
            distance = math.sqrt(squared)
            away = (away_x / distance, away_y / distance)
            limit = _approach(limit, headings, distance - berth, away, 0.0)
    return limit


@inline
def _limit_by_debris(
    robot: Robot,
    layout: Layout,
    bodies: Rows[Body],
    x: float,
    y: float,
    headings: Headings,
    speed: float,
) -> float:
    reach = robot.radius + speed * BRAKING_S
    for row, body in enumerate(bodies):
        near = (body.x - x) ** 2 + (body.y - y) ** 2 < (reach + body.reach) ** 2
        if near and body.hull.corners:
            gap, away_x, away_y = hull_gap(body.hull, x, y)
            closing = _closing(headings, away_x, away_y)
            if closing > 0:
                approach = max(gap - robot.radius, 0.0) / BRAKING_S
                if approach < closing * speed:
                    push = push_speed(robot, layout, bodies, row, -away_x, -away_y)
                    speed = min(speed, (approach + push) / closing)
    return speed
