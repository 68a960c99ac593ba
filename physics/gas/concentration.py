"""The concentration at a point: the sum of the puffs that are near it and in sight of it."""

import math

import numpy as np

from mrtable.mr_core.geometry.walls import wall_cuts, walls_within
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.lanes import (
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
from mrtable.physics.gas.cloud import CUT_SIGMAS, VARIANCE, Cloud, X, Y, Z
from mrtable.physics.gas.mirrors import Slab, box_round, folded
from mrtable.physics.gas.species import PURE_PPM

NOSE_HEIGHT = 0.01
"""Where gas is read and drawn unless a height is given."""

_POINTS_WORTH_SORTING = 64
_BINS_A_REACH = 2
_MIRROR_SIGMAS = 3.0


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
            reach = CUT_SIGMAS * math.sqrt(own[VARIANCE, 0])
            tiling = tiling_of(barriers.layout, reach / _BINS_A_REACH)
            if sorting:
                sort_into(bins, tiling, own, live)
                own = bins.filaments
            for p in range(xs.shape[1]):
                x, y, z = xs[w, p], ys[w, p], heights[min(p, len(heights) - 1)]
                if sorting:
                    count, widest = _list_in_bins(bins, tiling, x, y, reach, blocks)
                else:
                    count, widest = _list_near(own, 0, live, x, y, blocks, 0, spread(0.0))
                if count and 0 <= z <= cloud.ceiling:
                    upright = Slab(z, cloud.ceiling - z)
                    puffs = _sum_puffs(
                        own, blocks[:count], largest(widest), barriers, x, y, upright
                    )
                    values[w, p] += weights[s] * min(leak.ppm_volume * puffs, PURE_PPM)


@inline
def _list_in_bins(
    bins: Bins, tiling: Tiling, x: float, y: float, reach: float, blocks: Ints
) -> tuple[int, Lanes]:
    left, bottom = column_and_row(tiling, x - reach, y - reach)
    right, top = column_and_row(tiling, x + reach, y + reach)
    count, widest = 0, spread(0.0)
    for row in range(bottom, top + 1):
        starts = bins.starts[row * tiling.columns :]
        start, end = starts[left], starts[right + 1]
        count, widest = _list_near(bins.filaments, start, end, x, y, blocks, count, widest)
    return count, widest


@inline
def _list_near(
    own: Singles, start: int, end: int, x: float, y: float, blocks: Ints, count: int, widest: Lanes
) -> tuple[int, Lanes]:
    """List each sixteen with a filament that reaches the point, and note the largest variance."""
    for first in range(start, end, WIDTH):
        _, _, variance, near = _block(own, first, end, x, y)
        blocks[count, 0], blocks[count, 1] = first, end
        count += bits(near) != 0
        widest = max(widest, choose(near, variance, 0))
    return count, widest


@inline
def _block(
    own: Singles, first: int, end: int, x: float, y: float
) -> tuple[Lanes, Lanes, Lanes, Flags]:
    run_x, run_y = load(own[X], first) - x, load(own[Y], first) - y
    variance = load(own[VARIANCE], first)
    near = run_x * run_x + run_y * run_y < CUT_SIGMAS**2 * variance
    return run_x, run_y, variance, near & (lane_numbers() < end - first)


@inline
def _sum_puffs(
    own: Singles, blocks: Ints, widest: float, barriers: Barriers, x: float, y: float, upright: Slab
) -> float:
    layout, sigma = barriers.layout, math.sqrt(widest)
    walls, reach = walls_within(layout, x, y, CUT_SIGMAS * sigma), _MIRROR_SIGMAS * sigma
    box, puffs = box_round(barriers, x, y, reach), spread(0.0)
    for block in blocks:
        run_x, run_y, variance, near = _block(own, block[0], block[1], x, y)
        falloff = 0.5 / variance
        bells = (
            folded(run_x * box.along_x + run_y * box.along_y, box.along, falloff, reach)
            * folded(run_y * box.along_x - run_x * box.along_y, box.across, falloff, reach)
            * folded(load(own[Z], block[0]) - upright.behind, upright, falloff, reach)
        )
        for index in walls:
            if index >= barriers.outlets:
                bells = choose(wall_cuts(layout.walls[index], x, y, run_x, run_y), 0.0, bells)
        puffs = puffs + choose(near, bells * falloff * math.sqrt(8 * falloff), 0.0)
    return total(puffs)
