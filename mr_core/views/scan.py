"""The range scan. Each obstacle is tested against sixteen rays at once."""

import math
from typing import NamedTuple

import numpy as np

from mrtable.mr_core.geometry.hulls import Hull, beyond_edge
from mrtable.mr_core.geometry.walls import Layout, wall_span, walls_within
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.lanes import WIDTH, Lanes, choose, lane, lane_rows, load, spread
from mrtable.mr_core.records import Batch, Ints, Rows, Singles
from mrtable.mr_core.views.eyes import Eye
from mrtable.mr_core.world.entities import Body, Robot


class Rays(NamedTuple):
    rays: int
    reach: float
    cos: Singles
    sin: Singles
    near: Ints
    """Scratch."""


def new_rays(count: int, reach: float, obstacles: int) -> Rays:
    """At even steps to the left from straight ahead."""
    bearings = np.arange(count) * math.tau / count
    cos, sin = lane_rows([np.cos(bearings), np.sin(bearings)], fill=1)
    return Rays(count, reach, cos, sin, np.zeros(obstacles + 1, np.int64))


@kernel
def scan(
    eyes: Batch[Eye],
    robots: Batch[Robot],
    bodies: Batch[Body],
    layout: Layout,
    rays: Rays,
    column: int,
    out: Singles,
    worlds: Ints,
) -> None:
    """Write each robot's ranges, as shares of the reach, from `column` on."""
    for w in worlds:
        for r, eye in enumerate(eyes[w]):
            for first in range(0, rays.rays, WIDTH):
                cos, sin = load(rays.cos, first), load(rays.sin, first)
                run_x = (eye.forward_x * cos - eye.forward_y * sin) * rays.reach
                run_y = (eye.forward_y * cos + eye.forward_x * sin) * rays.reach
                share = _to_walls(eye, layout, run_x, run_y, rays.reach)
                share = min(share, _to_robots(eye, r, robots[w], run_x, run_y, rays))
                share = min(share, _to_bodies(eye, bodies[w], run_x, run_y, rays))
                row = out[w, r, column + first :]
                for ray in range(min(WIDTH, rays.rays - first)):
                    row[ray] = lane(max(share, 0.0), ray)


@inline
def _to_walls(eye: Eye, layout: Layout, run_x: Lanes, run_y: Lanes, reach: float) -> Lanes:
    room_x = choose(run_x > 0, layout.half_width - eye.x, layout.half_width + eye.x)
    room_y = choose(run_y > 0, layout.half_height - eye.y, layout.half_height + eye.y)
    share = min(min(room_x / (abs(run_x) + 1e-20), room_y / (abs(run_y) + 1e-20)), 1.0)
    for index in walls_within(layout, eye.x, eye.y, reach):
        enter, leave = wall_span(layout.walls[index], eye.x, eye.y, run_x, run_y)
        share = min(share, choose(enter <= leave, enter, 1.0))
    return share


@inline
def _to_robots(
    eye: Eye, own_row: int, robots: Rows[Robot], run_x: Lanes, run_y: Lanes, rays: Rays
) -> Lanes:
    # Testing every robot is quicker than guessing wrongly which are near.
    share = spread(1.0)
    for row, other in enumerate(robots):
        radius = other.radius if row != own_row else 0.0
        share = min(share, _to_disc(other.x - eye.x, other.y - eye.y, radius, run_x, run_y, rays))
    return share


@inline
def _to_bodies(eye: Eye, bodies: Rows[Body], run_x: Lanes, run_y: Lanes, rays: Rays) -> Lanes:
    share, count = spread(1.0), 0
    for row, body in enumerate(bodies):
        rays.near[count] = row
        count += (body.x - eye.x) ** 2 + (body.y - eye.y) ** 2 < (rays.reach + body.reach) ** 2
    for row in rays.near[:count]:
        body = bodies[row]
        if body.hull.corners:
            share = min(share, _to_hull(eye, body.hull, run_x, run_y))
        else:
            x, y = body.x - eye.x, body.y - eye.y
            share = min(share, _to_disc(x, y, body.reach, run_x, run_y, rays))
    return share


@inline
def _to_disc(x: float, y: float, radius: float, run_x: Lanes, run_y: Lanes, rays: Rays) -> Lanes:
    along, beside = run_x * x + run_y * y, run_x * y - run_y * x
    inside = (radius * rays.reach) ** 2 - beside * beside
    hit = (along - math.sqrt(max(inside, 0.0))) * (1 / rays.reach**2)
    return choose((inside > 0) & (along > 0), hit, 1.0)


@inline
def _to_hull(eye: Eye, hull: Hull, run_x: Lanes, run_y: Lanes) -> Lanes:
    enter, leave = spread(0.0), spread(1.0)
    for k in range(hull.corners):
        outward = run_x * hull.normal_x[k] + run_y * hull.normal_y[k]
        crossing = -beyond_edge(hull, k, eye.x, eye.y) / choose(outward != 0, outward, 1e-20)
        enter = choose(outward < 0, max(enter, crossing), enter)
        leave = choose(outward < 0, leave, min(leave, crossing))
    return choose(enter <= leave, enter, 1.0)
