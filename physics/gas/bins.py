"""Sorts one plume into square bins, so that a point looks only at the filaments near it."""

import math
from typing import NamedTuple

import numpy as np

from mrtable.mr_core.geometry.walls import Layout
from mrtable.mr_core.kernels import inline
from mrtable.mr_core.lanes import WIDTH, aligned
from mrtable.mr_core.records import Ints, Singles
from mrtable.physics.gas.cloud import X, Y

MOST_BINS_A_SIDE = 64


class Bins(NamedTuple):
    """Scratch, which each plume uses in turn."""

    filaments: Singles
    starts: Ints
    """Bin k holds the filaments from `starts[k]` up to `starts[k + 1]`."""


class Tiling(NamedTuple):
    half_width: float
    half_height: float
    bins_per_metre: float
    columns: int
    rows: int


def new_bins(capacity: int) -> Bins:
    return Bins(aligned((4, capacity + WIDTH)), np.zeros((MOST_BINS_A_SIDE + 1) ** 2 + 2, np.int64))


@inline
def tiling_of(layout: Layout, side: float) -> Tiling:
    half_width, half_height = layout.half_width, layout.half_height
    density = min(1 / side, MOST_BINS_A_SIDE / (2 * max(half_width, half_height)))
    columns, rows = math.ceil(2 * half_width * density), math.ceil(2 * half_height * density)
    return Tiling(half_width, half_height, density, columns, rows)


@inline
def column_and_row(tiling: Tiling, x: float, y: float) -> tuple[int, int]:
    column = min(max(0.0, (x + tiling.half_width) * tiling.bins_per_metre), tiling.columns - 1.0)
    row = min(max(0.0, (y + tiling.half_height) * tiling.bins_per_metre), tiling.rows - 1.0)
    return int(column), int(row)


@inline
def sort_into(bins: Bins, tiling: Tiling, own: Singles, live: int) -> None:
    """A counting sort. The counts start two places on, and the filling moves them back by one."""
    starts, count = bins.starts, tiling.columns * tiling.rows
    starts[: count + 2] = 0
    for k in range(live):
        column, row = column_and_row(tiling, own[X, k], own[Y, k])
        starts[row * tiling.columns + column + 2] += 1
    for index in range(count):
        starts[index + 2] += starts[index + 1]
    for k in range(live):
        column, row = column_and_row(tiling, own[X, k], own[Y, k])
        index = row * tiling.columns + column + 1
        for quantity in range(4):
            bins.filaments[quantity, starts[index]] = own[quantity, k]
        starts[index] += 1
