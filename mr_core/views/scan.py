"""The range scan. Each obstacle is tested only against the rays that can reach it."""

import math

import numpy as np

from mrtable.mr_core.geometry.hulls import hull_span
from mrtable.mr_core.geometry.walls import Layout, Wall, edge_gap, wall_span, walls_within
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.records import Batch, Floats, Rows, Singles
from mrtable.mr_core.views.eyes import Eye
from mrtable.mr_core.world.entities import Body, Robot

_ROUGH_ERROR = 0.006  # Radians; above the error of _rough_angle.


def ray_directions(count: int) -> Floats:
    """Cosines, then sines, of bearings at even steps to the left from straight ahead."""
    bearings = np.arange(count) * math.tau / max(count, 1)
    return np.array([np.cos(bearings), np.sin(bearings)])


@kernel
def scan(
    eyes: Batch[Eye],
    robots: Batch[Robot],
    bodies: Batch[Body],
    layout: Layout,
    directions: Floats,
    reach: float,
    out: Singles,
    column: int,
) -> None:
    """Write each robot's ranges, as shares of `reach`, from `column` on."""
    for w in range(len(robots)):
        for r, eye in enumerate(eyes[w]):
            ranges = out[w, r, column : column + directions.shape[1]]
            _scan_edges(eye, layout, directions, reach, ranges)
            for index in walls_within(layout, eye.x, eye.y, reach):
                _scan_wall(eye, layout.walls[index], directions, reach, ranges)
            _scan_robots(eye, r, robots[w], directions, reach, ranges)
            for body in bodies[w]:
                if _is_within(eye, body.x, body.y, reach + body.reach):
                    if body.hull.corners:
                        _scan_debris(eye, body, directions, reach, ranges)
                    else:
                        _scan_disc(eye, body.x, body.y, body.reach, directions, reach, ranges)


@inline
def seen_from(eye: Eye, x: float, y: float) -> tuple[float, float]:
    """A place as metres ahead and to the left."""
    run_x, run_y = x - eye.x, y - eye.y
    return (
        run_x * eye.forward_x + run_y * eye.forward_y,
        run_y * eye.forward_x - run_x * eye.forward_y,
    )


@inline
def _is_within(eye: Eye, x: float, y: float, reach: float) -> bool:
    return (x - eye.x) ** 2 + (y - eye.y) ** 2 < reach**2


@inline
def _ray_run(eye: Eye, directions: Floats, ray: int, reach: float) -> tuple[float, float]:
    cos, sin = directions[0, ray] * reach, directions[1, ray] * reach
    return eye.forward_x * cos - eye.forward_y * sin, eye.forward_y * cos + eye.forward_x * sin


@inline
def _rough_angle(ahead: float, left: float) -> float:
    """atan2 to within 0.0051 rad."""
    slope = (abs(left) - abs(ahead)) / (abs(left) + abs(ahead) + 1e-30)
    from_ahead = math.pi / 4 + slope * (0.97239411 - 0.19194795 * slope**2)
    return math.copysign(from_ahead if ahead >= 0 else math.pi - from_ahead, left)


@inline
def _rays_around(bearing: float, half_width: float, count: int) -> range:
    """Ray numbers from -count up, which index from the end as in Python."""
    per_radian = count / math.tau
    low = bearing - half_width - _ROUGH_ERROR
    high = bearing + half_width + _ROUGH_ERROR
    if half_width > 3:
        return range(count)
    return range(math.ceil(low * per_radian), math.floor(high * per_radian) + 1)


@inline
def _rays_at_disc(ahead: float, left: float, radius: float, count: int) -> range:
    sine = radius / math.sqrt(ahead**2 + left**2)
    # The polynomial is never below asin.
    half_width = sine + 0.571 * sine**3 if sine < 1 else math.pi
    return _rays_around(_rough_angle(ahead, left), half_width, count)


@inline
def _scan_edges(
    eye: Eye, layout: Layout, directions: Floats, reach: float, ranges: Singles
) -> None:
    if edge_gap(layout, eye.x, eye.y) >= reach:
        ranges[:] = 1.0
        return
    for ray in range(len(ranges)):
        run_x, run_y = _ray_run(eye, directions, ray, reach)
        room_x = layout.half_width - math.copysign(1.0, run_x) * eye.x
        room_y = layout.half_height - math.copysign(1.0, run_y) * eye.y
        share = min(room_x / (abs(run_x) + 1e-30), room_y / (abs(run_y) + 1e-30))
        ranges[ray] = min(max(share, 0.0), 1.0)


@inline
def _scan_wall(eye: Eye, wall: Wall, directions: Floats, reach: float, ranges: Singles) -> None:
    for ray in range(len(ranges)):
        run_x, run_y = _ray_run(eye, directions, ray, reach)
        enter, leave = wall_span(wall, eye.x, eye.y, run_x, run_y)
        ranges[ray] = min(ranges[ray], enter if enter <= leave else 1.0)


@inline
def _scan_robots(
    eye: Eye, own_row: int, robots: Rows[Robot], directions: Floats, reach: float, ranges: Singles
) -> None:
    for row, other in enumerate(robots):
        if _is_within(eye, other.x, other.y, reach + other.radius) and row != own_row:
            _scan_disc(eye, other.x, other.y, other.radius, directions, reach, ranges)


@inline
def _scan_disc(
    eye: Eye, x: float, y: float, radius: float, directions: Floats, reach: float, ranges: Singles
) -> None:
    ahead, left = seen_from(eye, x, y)
    for ray in _rays_at_disc(ahead, left, radius, len(ranges)):
        along = ahead * directions[0, ray] + left * directions[1, ray]
        inside_squared = radius**2 - (ahead**2 + left**2 - along**2)
        if inside_squared >= 0 and along > 0:
            ranges[ray] = min(ranges[ray], max(along - math.sqrt(inside_squared), 0.0) / reach)


@inline
def _scan_debris(eye: Eye, body: Body, directions: Floats, reach: float, ranges: Singles) -> None:
    ahead, left = seen_from(eye, body.x, body.y)
    for ray in _rays_at_disc(ahead, left, body.reach, len(ranges)):
        run_x, run_y = _ray_run(eye, directions, ray, reach)
        enter, leave = hull_span(body.hull, eye.x, eye.y, run_x, run_y)
        if enter <= leave:
            ranges[ray] = min(ranges[ray], enter)
