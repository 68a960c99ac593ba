"""How fast a robot may push a piece of debris, given all that would have to move with it."""

from mrtable.mr_core.geometry.hulls import Hull, hull_gap
from mrtable.mr_core.geometry.walls import NO_BUILDING, Layout, edge_gap, in_sight
from mrtable.mr_core.kernels import inline
from mrtable.mr_core.records import Rows
from mrtable.mr_core.world.entities import Body, Robot

PUSH_SPEED = 0.08
"""Behind weightless debris."""

_TOUCH = 0.002
_WALL_AHEAD = 0.02


@inline
def push_speed(
    robot: Robot, layout: Layout, bodies: Rows[Body], row: int, along_x: float, along_y: float
) -> float:
    """Follows the pieces that touch, one behind the other, and takes the heaviest at a fork."""
    load, last = 0.0, row
    while row >= 0 and load < robot.push_mass:
        last = row
        carried, row = _neighbours(bodies, row, along_x, along_y)
        load += bodies[last].mass + carried
    if robot.jammed or load >= robot.push_mass:
        return 0.0
    speed, body = PUSH_SPEED * (1 - load / robot.push_mass), bodies[last]
    # A jam shows late, so go gently where the last piece is about to meet a wall.
    x, y = (
        body.x + along_x * (body.reach + _WALL_AHEAD),
        body.y + along_y * (body.reach + _WALL_AHEAD),
    )
    has_room = edge_gap(layout, x, y) > 0 and in_sight(layout, body.x, body.y, x, y, NO_BUILDING)
    return speed if has_room else min(speed, 0.4 * PUSH_SPEED)


@inline
def _neighbours(bodies: Rows[Body], row: int, along_x: float, along_y: float) -> tuple[float, int]:
    """The mass that is stacked with a piece, and the row of the piece behind it, or -1."""
    body, stacked, behind = bodies[row], 0.0, -1
    for index, other in enumerate(bodies):
        run_x, run_y = other.x - body.x, other.y - body.y
        near = run_x**2 + run_y**2 < (body.reach + other.reach + _TOUCH) ** 2
        if near and index != row and other.hull.corners:
            if (
                min(
                    hull_gap(body.hull, other.x, other.y)[0],
                    hull_gap(other.hull, body.x, body.y)[0],
                )
                < 0
            ):
                stacked += other.mass
            elif (
                run_x * along_x + run_y * along_y > 0
                and (behind < 0 or other.mass > bodies[behind].mass)
                and (
                    _presses(body.hull, other.hull, along_x, along_y)
                    or _presses(other.hull, body.hull, -along_x, -along_y)
                )
            ):
                behind = index
    return stacked, behind


@inline
def _presses(hull: Hull, other: Hull, along_x: float, along_y: float) -> bool:
    """Whether a corner touches the other and would be driven into it, not slid along it."""
    for k in range(hull.corners):
        gap, away_x, away_y = hull_gap(other, hull.x[k], hull.y[k])
        if gap < _TOUCH and away_x * along_x + away_y * along_y < -0.3:
            return True
    return False
