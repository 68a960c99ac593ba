"""What the engines share: surface constants, and the rule for a tracked robot's proxy.

Each robot has a disc in the engine, its proxy, which is driven towards the robot's pose. A
virtual robot then ends up wherever its proxy got to. A tracked robot is never moved, so its proxy
can fall behind: a little, and the robot is jammed and may push no further; far (the robot
was lifted, or forced through), and the proxy turns into a ghost that touches nothing. So does
the proxy of a lost robot. A ghost follows exactly, and turns solid again where it has room.
"""

import math

from mrtable.mr_core.geometry.hulls import hull_gap
from mrtable.mr_core.geometry.walls import Layout, clearance, onto_table
from mrtable.mr_core.kernels import inline
from mrtable.mr_core.records import Rows
from mrtable.mr_core.world.entities import VIRTUAL, Body, Robot

GRAVITY = 9.81
FLOOR_FRICTION = 0.5
BALL_DRAG_PER_S = 0.7
"""A rolling ball's speed falls by exp(-drag * time)."""
BOUNCE_OFF_WALL = 0.8
BOUNCE_OFF_ROBOT = 0.4
BOUNCE_OFF_DEBRIS = 0.2
ROBOT_MASS = 0.025

_JAMMED_LAG = 0.002
_CATCH_UP = 1.5  # A proxy's top speed, in robot top speeds. Faster would throw debris.
_WALL_ALLOWANCE = 0.003


@inline
def aim_proxy(robot: Robot, bodies: Rows[Body], layout: Layout, dt: float) -> tuple[float, float]:
    """How far the proxy should move in this tick. A ghost is put in place at once."""
    run_x, run_y = robot.x - robot.proxy_x, robot.y - robot.proxy_y
    if robot.source == VIRTUAL and abs(run_x) + abs(run_y) < robot.radius:
        robot.ghost = False
        return run_x, run_y
    lag = math.sqrt(run_x**2 + run_y**2)
    most = _CATCH_UP * robot.top_speed * dt
    if robot.lost or lag > 2 * robot.radius + 2 * most:
        robot.ghost = True
    elif robot.ghost:
        robot.ghost = robot.source != VIRTUAL and not _has_room(robot, bodies, layout)
    else:
        share = 1.0 if robot.source == VIRTUAL else min(1.0, most / max(lag, 1e-12))
        return run_x * share, run_y * share
    robot.proxy_x, robot.proxy_y = robot.x, robot.y
    return 0.0, 0.0


@inline
def settle_proxy(robot: Robot, layout: Layout, aimed_x: float, aimed_y: float) -> None:
    """After the contacts, given where the proxy was sent."""
    robot.proxy_x, robot.proxy_y = onto_table(layout, robot.proxy_x, robot.proxy_y, robot.radius)
    if robot.source == VIRTUAL:
        robot.x, robot.y = robot.proxy_x, robot.proxy_y
    held_back = (aimed_x - robot.proxy_x) ** 2 + (aimed_y - robot.proxy_y) ** 2
    robot.jammed = held_back > _JAMMED_LAG**2


@inline
def _has_room(robot: Robot, bodies: Rows[Body], layout: Layout) -> bool:
    room = clearance(layout, robot.x, robot.y, robot.radius) + _WALL_ALLOWANCE
    for body in bodies:
        room = min(room, body_gap(body, robot.x, robot.y)[0])
    return room >= robot.radius


@inline
def body_gap(body: Body, x: float, y: float) -> tuple[float, float, float]:
    """A point's distance from debris or a ball (negative inside), and the direction away."""
    if body.hull.corners:
        return hull_gap(body.hull, x, y)
    return disc_gap(body.x, body.y, body.reach, x, y)


@inline
def disc_gap(
    centre_x: float, centre_y: float, radius: float, x: float, y: float
) -> tuple[float, float, float]:
    away_x, away_y = x - centre_x, y - centre_y
    distance = math.sqrt(away_x**2 + away_y**2)
    if distance == 0:
        return -radius, 1.0, 0.0
    return distance - radius, away_x / distance, away_y / distance
