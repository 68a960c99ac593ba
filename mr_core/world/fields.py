"""Named quantities that have a value everywhere on the table, such as "temp" or "smoke"."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.pose import Point
from mrtable.mr_core.records import Floats, Mask, Singles

NOSE_HEIGHT = 0.01
"""Where a field is read and drawn unless a height is given."""

Part = Callable[..., None]
"""Given x, y and values as [world, point], and a mask of worlds, adds its share to the values."""


class Grid(NamedTuple):
    values: Singles
    """By world, row (upwards) and column. With one world only, all worlds share it."""
    half_width: float
    half_height: float
    cells_per_metre: float


class NamedField:
    """A base value plus parts, which zones paint or simulators write."""

    def __init__(self) -> None:
        self.base = 0.0
        self.parts: list[Part] = []
        self.tall_parts: list[Part] = []
        """The parts that also take a `height`. The rest are the same at every height."""
        self.grids: list[Grid] = []
        """The parts that are grids, for kernels that read them directly."""

    def __call__(
        self, xs: Floats, ys: Floats, values: Floats, due: Mask, height: float = NOSE_HEIGHT
    ) -> None:
        _fill(values, self.base, due)
        for grid in self.grids:
            _add_grid(grid, xs, ys, values, due)
        for part in self.parts:
            part(xs, ys, values, due)
        for part in self.tall_parts:
            part(xs, ys, values, due, height=height)


def new_grid(worlds: int, size: Point, cell: float) -> Grid:
    """Zeros, in square cells that cover the table from its bottom left."""
    columns, rows = (math.ceil(side / cell - 1e-9) for side in size)
    return Grid(np.zeros((worlds, rows, columns), np.float32), size[0] / 2, size[1] / 2, 1 / cell)


@inline
def value_at(grid: Grid, w: int, x: float, y: float) -> float:
    worlds, rows, columns = grid.values.shape
    column = min(max((x + grid.half_width) * grid.cells_per_metre, 0.0), columns - 1.0)
    row = min(max((y + grid.half_height) * grid.cells_per_metre, 0.0), rows - 1.0)
    return float(grid.values[min(w, worlds - 1), int(row), int(column)])


@inline
def ramp(value: float, start: float, full: float) -> float:
    """0 at `start` and 1 at `full`, which may be the lower. If they are equal, a step up."""
    if start == full:
        return 1.0 if value > start else 0.0
    return min(max((value - start) / (full - start), 0.0), 1.0)


@kernel
def _fill(values: Floats, base: float, due: Mask) -> None:
    for w in range(len(due)):
        if due[w]:
            values[w, :] = base


@kernel
def _add_grid(grid: Grid, xs: Floats, ys: Floats, values: Floats, due: Mask) -> None:
    for w in range(len(due)):
        if due[w]:
            for p in range(xs.shape[1]):
                values[w, p] += value_at(grid, w, xs[w, p], ys[w, p])
