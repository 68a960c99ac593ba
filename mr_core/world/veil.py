"""What stands between robots and the things they look at. Hazards write it, and views read it."""

from typing import NamedTuple

from mrtable.mr_core.kernels import inline, outlined
from mrtable.mr_core.records import Floats, Record, Rows
from mrtable.mr_core.world.fields import Grid, ramp, value_at

# The optical depths at which a thing fades from sight (Jin's relation).
REFLECTING_DEPTH = 3.0
GLOWING_DEPTH = 8.0
FINEST_STEP = 0.004


class Haze(NamedTuple):
    grid: Grid
    extinction: float
    """Per table metre, for a value of 1."""
    moves: bool = False


class Cover(Record):
    """A field, such as light or trash, that decides from how far a thing lying in it is seen."""

    base: float
    first_grid: int
    end_grid: int
    start: float
    full: float
    shows: float


class Veil(NamedTuple):
    """Neither tuple may be empty, or a kernel could not tell its type."""

    hazes: tuple[Haze, ...]
    covers: Rows[Cover]
    cover_grids: tuple[Grid, ...]
    keenness: Floats
    """By world and robot: the share of its sight and of its scan's reach that it has left."""


@inline
def steps_through(grid: Grid, length: float) -> int:
    return int(length * min(grid.cells_per_metre, 1 / FINEST_STEP)) + 1


@outlined
def optical_depth(veil: Veil, w: int, x: float, y: float, run: complex, length: float) -> float:
    depth = 0.0
    for haze in veil.hazes:
        steps, total = steps_through(haze.grid, length), 0.0
        step = run * (1 / steps)
        for k in range(steps):
            total += value_at(haze.grid, w, x + (k + 0.5) * step.real, y + (k + 0.5) * step.imag)
        depth += haze.extinction * total * length / steps
    return depth


@inline
def showing(veil: Veil, w: int, x: float, y: float) -> float:
    """The share of a robot's sight within which a thing at this place is seen."""
    share = 1.0
    for cover in veil.covers:
        value = cover.base
        for index in range(cover.first_grid, cover.end_grid):
            value += value_at(veil.cover_grids[index], w, x, y)
        share *= 1 + (cover.shows - 1) * ramp(value, cover.start, cover.full)
    return share
