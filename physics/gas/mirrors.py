"""The part of a puff that overlaps a wall, the floor or the ceiling comes back as its image.

Round each point that is asked for, the walls are taken for a box that is square to the nearest of
them. That is exact beside a wall, in a corner, in a corridor and in a rectangular room.
"""

import math
from typing import NamedTuple

import numpy as np

from mrtable.mr_core.geometry.walls import wall_gap, wall_span, walls_within
from mrtable.mr_core.kernels import inline
from mrtable.mr_core.lanes import FAR, Lanes, choose, fading, lane, lane_numbers, spread
from mrtable.physics.gas.barriers import Barriers

_ROOT_TAU = math.sqrt(math.tau)


class Slab(NamedTuple):
    """The distances from a point to a mirror on each side of it."""

    behind: float
    ahead: float


class Box(NamedTuple):
    along_x: float
    along_y: float
    along: Slab
    across: Slab


NO_BOX = Box(1.0, 0.0, Slab(FAR, FAR), Slab(FAR, FAR))


@inline
def box_round(barriers: Barriers, x: float, y: float, reach: float) -> Box:
    walls, near = barriers.layout.walls, walls_within(barriers.layout, x, y, reach)
    least, along_x, along_y = FAR, 1.0, 0.0
    for index in near:
        gap = wall_gap(walls[index], x, y)[0]
        if (gap < least) & (index >= barriers.outlets):
            least, along_x, along_y = gap, walls[index].along_x, walls[index].along_y
    # Four rays, in the first four lanes: back, ahead, right and left.
    ray = lane_numbers()
    along, across = choose(ray < 2, 2 * ray - 1, 0), choose(ray < 2, 0, 2 * ray - 5)
    run_x = reach * (along * along_x - across * along_y)
    run_y = reach * (along * along_y + across * along_x)
    free = spread(FAR)
    for index in near:
        enter, leave = wall_span(walls[index], x, y, run_x, run_y)
        free = min(free, choose((enter <= leave) & (index >= barriers.outlets), enter * reach, FAR))
    return Box(along_x, along_y, _slab(free, 0), _slab(free, 2))


@inline
def _slab(free: Lanes, first: int) -> Slab:
    return Slab(np.float64(lane(free, first)), np.float64(lane(free, first + 1)))


@inline
def folded(offset: Lanes, slab: Slab, falloff: Lanes, reach: float) -> Lanes:
    """A bell of height 1 centred at `offset`, with its images. `falloff` is 0.5 / variance."""
    direct, images = _bell(offset, falloff), spread(0.0)
    if slab.behind < reach:
        images = _bell(offset + 2 * slab.behind, falloff)
    if slab.ahead < reach:
        images = images + _bell(offset - 2 * slab.ahead, falloff)
    width = slab.behind + slab.ahead
    if width < reach:
        images = images + _bell(offset + 2 * width, falloff) + _bell(offset - 2 * width, falloff)
        # A puff that is wider than the slab fills it evenly.
        even = _ROOT_TAU / (math.sqrt(2 * falloff) * max(width, 1e-6))
        images = choose(even > _ROOT_TAU, even - direct, images)
    # One that is seen past the end of a mirror has no image in it.
    between = (offset >= -1.001 * slab.behind) & (offset <= 1.001 * slab.ahead)
    return direct + choose(between, images, 0)


@inline
def _bell(offset: Lanes, falloff: Lanes) -> Lanes:
    return fading(offset * offset * falloff)
