"""Convex outlines on the table, and what discs and rays ask of them."""

import math
from typing import Annotated

from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.records import Floats, Record, Rows

MAX_CORNERS = 10
"""A tilted eight-sided prism shows this many from above."""


class Hull(Record):
    """Corners run anticlockwise. Normal k points out of the edge from corner k to the next."""

    corners: int
    x: Annotated[Floats, MAX_CORNERS]
    y: Annotated[Floats, MAX_CORNERS]
    normal_x: Annotated[Floats, MAX_CORNERS]
    normal_y: Annotated[Floats, MAX_CORNERS]


@kernel
def set_hull(hulls: Rows[Hull], row: int, points: Floats) -> None:
    hull = hulls[row]
    hull.corners = len(points)
    for k in range(hull.corners):
        after = (k + 1) % hull.corners
        run_x, run_y = points[after, 0] - points[k, 0], points[after, 1] - points[k, 1]
        length = math.sqrt(run_x**2 + run_y**2)
        hull.x[k], hull.y[k] = points[k, 0], points[k, 1]
        hull.normal_x[k], hull.normal_y[k] = run_y / length, -run_x / length


@inline
def beyond_edge(hull: Hull, k: int, x: float, y: float) -> float:
    return float((x - hull.x[k]) * hull.normal_x[k] + (y - hull.y[k]) * hull.normal_y[k])


@inline
def hull_gap(hull: Hull, x: float, y: float) -> tuple[float, float, float]:
    """A point's distance from the hull (negative inside), and the direction away from it."""
    gap, edge = -math.inf, 0
    for k in range(hull.corners):
        beyond = beyond_edge(hull, k, x, y)
        if beyond > gap:
            gap, edge = beyond, k
    normal_x, normal_y = hull.normal_x[edge], hull.normal_y[edge]
    if gap <= 0:
        return gap, normal_x, normal_y
    after = edge + 1 if edge + 1 < hull.corners else 0
    if (y - hull.y[edge]) * normal_x < (x - hull.x[edge]) * normal_y:
        corner = edge
    elif (y - hull.y[after]) * normal_x > (x - hull.x[after]) * normal_y:
        corner = after
    else:
        return gap, normal_x, normal_y
    away_x, away_y = x - hull.x[corner], y - hull.y[corner]
    gap = math.sqrt(away_x**2 + away_y**2)
    return gap, away_x / gap, away_y / gap


@inline
def hull_span(hull: Hull, x: float, y: float, run_x: float, run_y: float) -> tuple[float, float]:
    """The part of 0..1 for which point + t * run is inside; empty if the first is the larger."""
    enter, leave = 0.0, 1.0
    for k in range(hull.corners):
        beyond = beyond_edge(hull, k, x, y)
        outward = run_x * hull.normal_x[k] + run_y * hull.normal_y[k]
        if outward < 0:
            enter = max(enter, -beyond / outward)
        elif outward > 0:
            leave = min(leave, -beyond / outward)
        elif beyond > 0:
            return 1.0, 0.0
    return enter, leave
