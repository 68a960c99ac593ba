"""How far round each robot the air is surely clear, so that most rays need not be followed."""

import math

import numpy as np

from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.lanes import (
    FAR,
    WIDTH,
    Lanes,
    bits,
    choose,
    lane,
    lane_numbers,
    load,
    lowest_bit,
    spread,
)
from mrtable.mr_core.records import Batch, Floats, Ints, Singles
from mrtable.mr_core.world.entities import Robot
from mrtable.mr_core.world.fields import Grid
from mrtable.mr_core.world.veil import REFLECTING_DEPTH, Veil


class Clearness:
    """Each haze is allowed an equal share of the optical depth that hides a thing."""

    def __init__(self, robots: Batch[Robot], veil: Veil, reach: float) -> None:
        self._robots, depth = robots, REFLECTING_DEPTH / len(veil.hazes)
        self._most = reach
        self._moving = []
        for grid, extinction, moves in veil.hazes:
            if moves:
                cells = grid.values.reshape(len(grid.values), -1)
                self._moving.append((grid, cells, depth / extinction))
            elif peak := extinction * float(grid.values.max()):
                self._most = min(self._most, depth / peak)
        self.metres = np.full(robots.shape, self._most)
        """By world and robot."""

    def measure(self, _: Singles, worlds: Ints) -> None:
        self.metres.fill(self._most)
        for haze in self._moving:
            _shorten(self._robots, *haze, self._most, self.metres, worlds)


@kernel
def _shorten(
    robots: Batch[Robot],
    grid: Grid,
    cells: Singles,
    allowed: float,
    most: float,
    metres: Floats,
    worlds: Ints,
) -> None:
    """A ray is safe if each cell is out of its reach, or under `allowed` divided by its length."""
    for w in worlds:
        for first in range(0, robots.shape[1], WIDTH):
            group = robots[w][first : first + WIDTH]
            x = y = spread(FAR)
            for k, robot in enumerate(group):
                others = lane_numbers() != k
                x, y = choose(others, x, robot.x), choose(others, y, robot.y)
            squared = _to_thick(grid, cells[min(w, len(cells) - 1)], allowed, most, x, y)
            for k in range(len(group)):
                metres[w, first + k] = min(metres[w, first + k], math.sqrt(lane(squared, k)))


@inline
def _to_thick(grid: Grid, cells: Singles, allowed: float, most: float, x: Lanes, y: Lanes) -> Lanes:
    squared, whole = spread(FAR), len(cells) - len(cells) % WIDTH
    for start in range(0, whole, WIDTH):
        thick = bits(load(cells, start) > allowed / most)
        while thick:
            index = start + lowest_bit(thick)
            squared = min(squared, _safe(grid, index, allowed / cells[index], x, y))
            thick &= thick - 1
    for index in range(whole, len(cells)):
        if cells[index] > allowed / most:
            squared = min(squared, _safe(grid, index, allowed / cells[index], x, y))
    return squared


@inline
def _safe(grid: Grid, index: int, visibility: float, x: Lanes, y: Lanes) -> Lanes:
    """The square of the longest ray from (x, y) that this cell cannot spoil."""
    columns, side = grid.values.shape[2], 1 / grid.cells_per_metre
    row = int((index + 0.5) * (1 / columns))
    centre_x = (index - row * columns + 0.5) * side - grid.half_width
    centre_y = (row + 0.5) * side - grid.half_height
    gap_x, gap_y = max(abs(x - centre_x) - side / 2, 0.0), max(abs(y - centre_y) - side / 2, 0.0)
    return max(gap_x * gap_x + gap_y * gap_y, visibility**2)
