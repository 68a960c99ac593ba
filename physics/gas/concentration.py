"""The concentration at a point: the sum of the puffs that are near it and in sight of it."""

import math
from typing import NamedTuple

import numpy as np

from mrtable.mr_core.geometry.walls import cell_at, wall_cuts
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.lanes import (
    FAR,
    WIDTH,
    Flags,
    Lanes,
    bits,
    choose,
    lane_numbers,
    largest,
    load,
    spread,
    total,
)
from mrtable.mr_core.records import Floats, Ints, Mask, Singles
from mrtable.mr_core.world.fields import NOSE_HEIGHT
from mrtable.physics.gas.barriers import Barriers
from mrtable.physics.gas.bins import (
    MOST_BINS_A_SIDE,
    Bins,
    Tiling,
    column_and_row,
    new_bins,
    sort_into,
    tiling_of,
)
from mrtable.physics.gas.cloud import VARIANCE, Cloud, X, Y, Z
from mrtable.physics.gas.mirrors import NO_BOX, Slab, box_round, folded
from mrtable.physics.gas.species import PURE_PPM

_POINTS_WORTH_SORTING = 64
_BINS_A_REACH = 2
_MIRROR_SIGMAS = 3.0


class _Probe(NamedTuple):
    x: float
    y: float
    z: float
    cut: float


class Sampler:
    """Reads a cloud at any points."""

    def __init__(self, cloud: Cloud, barriers: Barriers) -> None:
        capacity = cloud.filaments.shape[-1]
        blocks = np.zeros((capacity // WIDTH + MOST_BINS_A_SIDE + 2, 2), np.int64)
        self._parts = cloud, barriers, new_bins(capacity), blocks

    def add(
        self,
        weights: Floats,
        xs: Floats,
        ys: Floats,
        values: Floats,
        due: Mask,
        height: float | Floats = NOSE_HEIGHT,
    ) -> None:
        """Add each leak's ppm times its weight. `height` is one for all points or one for each."""
        heights = np.array(height, float).ravel()
        if values.flags.c_contiguous:
            # Each other layout would be compiled when first met, in the middle of a game.
            xs, ys = np.ascontiguousarray(xs), np.ascontiguousarray(ys)
        concentration(*self._parts, weights, xs, ys, heights, values, due)


@kernel
def concentration(
    cloud: Cloud,
    barriers: Barriers,
    bins: Bins,
    blocks: Ints,
    weights: Floats,
    xs: Floats,
    ys: Floats,
    heights: Floats,
    values: Floats,
    due: Mask,
) -> None:
    sorting = xs.shape[1] >= _POINTS_WORTH_SORTING
    for w in range(len(due)):
        for s, leak in enumerate(cloud.leaks):
            live, own = cloud.plumes[w, s].live, cloud.filaments[w, s]
            if not (due[w] and live and weights[s]):
                continue
            reach = cloud.cut * math.sqrt(own[VARIANCE, 0])
            left, right = _extent(own, X, live, cloud.cut)
            bottom, top = _extent(own, Y, live, cloud.cut)
            tiling = tiling_of(barriers.layout, reach / _BINS_A_REACH)
            if sorting:
                sort_into(bins, tiling, own, live)
                own = bins.filaments
            for p in range(xs.shape[1]):
                at = _Probe(xs[w, p], ys[w, p], heights[min(p, len(heights) - 1)], cloud.cut)
                if left < at.x < right and bottom < at.y < top and 0 <= at.z <= cloud.ceiling:
                    if sorting:
                        count, widest = _list_in_bins(bins, tiling, at, reach, blocks)
                    else:
                        count, widest = _list_near(own, 0, live, at, blocks, 0, spread(0.0))
                    puffs = _sum_puffs(own, blocks[:count], widest, barriers, at, cloud.ceiling)
                    values[w, p] += weights[s] * min(leak.ppm_volume * puffs, PURE_PPM)


@inline
def _extent(own: Singles, axis: int, live: int, cut: float) -> tuple[float, float]:
    """The lowest and highest coordinate that a plume reaches."""
    below, above = spread(-FAR), spread(-FAR)
    for first in range(0, live, WIDTH):
        kept, centre = lane_numbers() < live - first, load(own[axis], first)
        reach = choose(kept, cut * math.sqrt(load(own[VARIANCE], first)), -FAR)
        below, above = max(below, reach - centre), max(above, reach + centre)
    return -largest(below), largest(above)


@inline
def _list_in_bins(
    bins: Bins, tiling: Tiling, at: _Probe, reach: float, blocks: Ints
) -> tuple[int, Lanes]:
    left, bottom = column_and_row(tiling, at.x - reach, at.y - reach)
    right, top = column_and_row(tiling, at.x + reach, at.y + reach)
    count, widest = 0, spread(0.0)
    for row in range(bottom, top + 1):
        starts = bins.starts[row * tiling.columns :]
        start, end = starts[left], starts[right + 1]
        count, widest = _list_near(bins.filaments, start, end, at, blocks, count, widest)
    return count, widest


@inline
def _list_near(
    own: Singles, start: int, end: int, at: _Probe, blocks: Ints, count: int, widest: Lanes
) -> tuple[int, Lanes]:
    """List each sixteen with a filament that reaches the point, and note the largest variance."""
    for first in range(start, end, WIDTH):
        _, _, _, variance, near = _block(own, first, end, at)
        blocks[count, 0], blocks[count, 1] = first, end
        count += bits(near) != 0
        widest = max(widest, choose(near, variance, 0))
    return count, widest


@inline
def _block(
    own: Singles, first: int, end: int, at: _Probe
) -> tuple[Lanes, Lanes, Lanes, Lanes, Flags]:
    """The way to each of sixteen filaments, its variance, and whether it reaches the point."""
    x, y, z = load(own[X], first) - at.x, load(own[Y], first) - at.y, load(own[Z], first) - at.z
    variance = load(own[VARIANCE], first)
    near = x * x + y * y + z * z < at.cut**2 * variance
    return x, y, z, variance, near & (lane_numbers() < end - first)


@inline
def _sum_puffs(
    own: Singles, blocks: Ints, widest: Lanes, barriers: Barriers, at: _Probe, ceiling: float
) -> float:
    reach, upright = _MIRROR_SIGMAS * math.sqrt(largest(widest)), Slab(at.z, ceiling - at.z)
    box, puffs, boxed = NO_BOX, spread(0.0), False
    for block in blocks:
        run_x, run_y, run_z, variance, near = _block(own, block[0], block[1], at)
        seen = _in_sight(barriers, at.x, at.y, run_x, run_y, near)
        if not bits(seen):
            continue
        if not boxed:
            box, boxed = box_round(barriers, at.x, at.y, reach), True
        falloff = 0.5 / variance
        bells = (
            folded(run_x * box.along_x + run_y * box.along_y, box.along, falloff, reach)
            * folded(run_y * box.along_x - run_x * box.along_y, box.across, falloff, reach)
            * folded(run_z, upright, falloff, reach)
        )
        puffs = puffs + choose(seen, bells * falloff * math.sqrt(8 * falloff), 0.0)
    return total(puffs)


@inline
def _in_sight(
    barriers: Barriers, x: float, y: float, run_x: Lanes, run_y: Lanes, near: Flags
) -> Flags:
    """Walls are tried from the nearest on, until they are further than all that is still seen."""
    layout, rank = barriers.layout, 0
    cell = cell_at(layout, x, y)
    distance = choose(near, math.sqrt(run_x * run_x + run_y * run_y), -FAR)
    while bits(distance >= layout.gaps[cell, rank]):
        index = layout.nearest[cell, rank]
        if index >= barriers.outlets:
            distance = choose(wall_cuts(layout.walls[index], x, y, run_x, run_y), -FAR, distance)
        rank += 1
    return distance >= 0
