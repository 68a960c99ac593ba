"""D2Q9 lattice Boltzmann flow, in cells and steps.

A plane is one value for each cell, row after row, with a ring of solid cells round the table.
Populations are nine planes in one flat array, as they are just after colliding.
"""

import math
from typing import NamedTuple

import numpy as np

from mrtable.mr_core.kernels import inline, outlined
from mrtable.mr_core.lanes import WIDTH, Lanes, aligned, choose, load, padded, store
from mrtable.mr_core.records import Singles

EAST, NORTH, WEST, SOUTH, NORTH_EAST, NORTH_WEST, SOUTH_WEST, SOUTH_EAST = range(1, 9)
STEP_X = (0, 1, 0, -1, 0, 1, -1, -1, 1)
STEP_Y = (0, 0, 1, 0, -1, 1, 1, -1, -1)
OPPOSITE = (0, 3, 4, 1, 2, 7, 8, 5, 6)
WEIGHT = (4 / 9, 1 / 9, 1 / 9, 1 / 9, 1 / 9, 1 / 36, 1 / 36, 1 / 36, 1 / 36)

SPEED_LIMIT = 0.35
"""A last guard on each component. Sound travels at 0.577."""


class Lattice(NamedTuple):
    rows: int
    columns: int
    pitch: int
    """From a cell to the one above it."""
    margin: int
    """Spare values at each end of a plane, so that every cell has neighbours to read."""
    plane: int
    left: float
    bottom: float
    cell: float
    """In table metres, like `left` and `bottom`."""


class Fluid(NamedTuple):
    relaxation: float
    """The viscosity is (relaxation - 1/2) / 3."""
    smagorinsky: float
    drag: float
    """The share of its difference from the wind overhead that the air loses in a step."""


class Obstacles(NamedTuple):
    """Planes. Each step, the air gains `push` and loses `hold` times its own velocity."""

    solid: Singles
    hold: Singles
    push_x: Singles
    push_y: Singles


def new_lattice(width: float, height: float, cell: float) -> Lattice:
    columns, rows = (math.ceil(side / cell - 1e-6) for side in (width, height))
    pitch = columns + 2
    margin = padded(pitch + 1)
    # An odd number of cache lines keeps the planes out of each other's cache sets.
    plane = (padded((rows + 2) * pitch) + 2 * margin) | WIDTH
    return Lattice(rows, columns, pitch, margin, plane, -width / 2, -height / 2, cell)


def new_obstacles(solid: Singles) -> Obstacles:
    obstacles = Obstacles(*aligned((4, len(solid))))
    obstacles.solid[:] = solid
    return obstacles


def ringed(lattice: Lattice, plane: Singles) -> Singles:
    """A view of a plane by row and column, with the ring."""
    return plane[lattice.margin :][: (lattice.rows + 2) * lattice.pitch].reshape(-1, lattice.pitch)


def populations_of(density: Singles, u: Singles, v: Singles) -> Singles:
    """Air in equilibrium with these planes."""
    along = np.outer(STEP_X, u) + np.outer(STEP_Y, v)
    shares = density + 3 * along + 4.5 * along**2 - 1.5 * (u**2 + v**2)
    return np.asarray(shares * np.array(WEIGHT)[:, None], np.float32).ravel()


@inline
def cell_index(lattice: Lattice, row: int, column: int) -> int:
    return lattice.margin + (row + 1) * lattice.pitch + column + 1


@inline
def moments(lattice: Lattice, air: Singles, cell: int) -> tuple[float, float, float]:
    """Density and velocity."""
    density = u = v = 0.0
    for way in range(9):
        share = air[np.uint64(way * lattice.plane + cell)]
        density, u, v = density + share, u + STEP_X[way] * share, v + STEP_Y[way] * share
    return density, u, v


@inline
def _arriving(lattice: Lattice, air: Singles, solid: Singles, at: int, way: int) -> Lanes:
    """What comes from a solid is the cell's own air, bounced back. So solids pass nothing on."""
    source = at - STEP_X[way] - STEP_Y[way] * lattice.pitch
    bounced = load(air, OPPOSITE[way] * lattice.plane + at)
    return choose(load(solid, source) > 0, bounced, load(air, way * lattice.plane + source))


@inline
def _stress_kept(fluid: Fluid, normal: Lanes, shear: Lanes) -> Lanes:
    """Strain adds Smagorinsky's eddy viscosity, which is what keeps fast flow stable."""
    strain = math.sqrt(normal * normal + shear * shear)
    squared = fluid.relaxation**2 + 36 * fluid.smagorinsky**2 * strain
    return 1 - 2 / (fluid.relaxation + math.sqrt(squared))


@inline
def _rebuild(
    air: Singles, plane: int, at: int, density: Lanes, u: Lanes, v: Lanes, normal: Lanes, xy: Lanes
) -> None:
    """Populations with this density, velocity and momentum flux, and nothing of higher order."""
    energy = 1.5 * (u * u + v * v)
    straight, slanted = (density + 0.5 * energy) * (1 / 9), (density + 2 * energy) * (1 / 36)
    along_x, along_y = straight + 0.5 * normal, straight - 0.5 * normal
    rising, falling = slanted + 0.25 * xy, slanted - 0.25 * xy
    # The rest is what is left, so that rounded weights do not make or lose air.
    store(air, at, density - 4 * (straight + slanted))
    store(air, EAST * plane + at, along_x + u * (1 / 3))
    store(air, WEST * plane + at, along_x - u * (1 / 3))
    store(air, NORTH * plane + at, along_y + v * (1 / 3))
    store(air, SOUTH * plane + at, along_y - v * (1 / 3))
    store(air, NORTH_EAST * plane + at, rising + (u + v) * (1 / 12))
    store(air, SOUTH_WEST * plane + at, rising - (u + v) * (1 / 12))
    store(air, SOUTH_EAST * plane + at, falling + (u - v) * (1 / 12))
    store(air, NORTH_WEST * plane + at, falling - (u - v) * (1 / 12))


@inline
def _limited(speed: Lanes) -> Lanes:
    return min(max(speed, -SPEED_LIMIT), SPEED_LIMIT)


@outlined
def stream_and_collide(
    lattice: Lattice,
    fluid: Fluid,
    obstacles: Obstacles,
    overhead: complex,
    air: Singles,
    after: Singles,
) -> None:
    solid = obstacles.solid
    for at in range(lattice.margin, lattice.plane - lattice.margin, WIDTH):
        e, w = _arriving(lattice, air, solid, at, EAST), _arriving(lattice, air, solid, at, WEST)
        n, s = _arriving(lattice, air, solid, at, NORTH), _arriving(lattice, air, solid, at, SOUTH)
        ne = _arriving(lattice, air, solid, at, NORTH_EAST)
        nw = _arriving(lattice, air, solid, at, NORTH_WEST)
        sw = _arriving(lattice, air, solid, at, SOUTH_WEST)
        se = _arriving(lattice, air, solid, at, SOUTH_EAST)
        density = load(air, at) + ((e + w) + (n + s)) + ((ne + sw) + (nw + se))
        u, v = (e - w) + ((ne - sw) + (se - nw)), (n - s) + ((ne - sw) - (se - nw))
        normal = 0.5 * ((e + w) - (n + s) - (u * u - v * v))
        shear = (ne + sw) - (nw + se) - u * v

        # Solid cells hold still air, ready for when the debris on them is pushed away.
        free = 1 - load(solid, at)
        kept = _stress_kept(fluid, normal, shear) * free
        left = (1 - fluid.drag) - load(obstacles.hold, at)
        u = _limited(u * left + (load(obstacles.push_x, at) + fluid.drag * overhead.real)) * free
        v = _limited(v * left + (load(obstacles.push_y, at) + fluid.drag * overhead.imag)) * free
        normal, shear = 0.5 * (u * u - v * v) + kept * normal, u * v + kept * shear
        _rebuild(after, lattice.plane, at, choose(free > 0, density, 1.0), u, v, normal, shear)
