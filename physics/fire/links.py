"""How much of a burning cell's temperature the others feel, by contact and by radiation."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from mrtable.mr_core.geometry.walls import NO_BUILDING, Layout, wall_cuts, walls_within
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.records import Ints, Rows, Singles
from mrtable.physics.fire.fuel import CELL, FuelCell

REACH = 8 * CELL
SIDEWAYS, CORNERWAYS, UPWARDS, DOWNWARDS = 0.45, 0.15, 0.6, 0.3
"""Shares by contact inside a building."""
SHARE, TO_X, TO_Y = range(3)


class Links(NamedTuple):
    first: Ints
    """Cell k heats the cells in `heated[first[k] : first[k + 1]]`."""
    heated: NDArray[np.uint16]
    terms: Singles
    """By link: the share in still air, and the horizontal direction."""


@inline
def exposure(squared_distance: float) -> float:
    """The share of a flame's temperature that is felt at a distance: a view factor."""
    fade = max(1 - squared_distance * (1 / REACH**2), 0.0)
    return fade * CELL**2 / (CELL**2 + squared_distance)


def build_links(cells: Rows[FuelCell], layout: Layout) -> Links:
    places = np.column_stack([cells["x"], cells["y"], cells["floor"] * CELL])
    exposed, building = np.flatnonzero(cells["exposed"]), cells["building"]
    touching = KDTree(places).query_pairs(1.5 * CELL, output_type="ndarray")
    facing = exposed[KDTree(places[exposed]).query_pairs(REACH, output_type="ndarray")]

    def under_one_roof(pairs: Ints) -> NDArray[np.bool_]:
        one, other = building[pairs].T
        return np.asarray((one == other) & (one != NO_BUILDING))

    pairs = np.vstack([touching[under_one_roof(touching)], facing[~under_one_roof(facing)]])
    pairs = np.vstack([pairs, pairs[:, ::-1]]).astype(np.int64)
    pairs = pairs[np.lexsort(pairs.T[::-1])]
    terms = np.zeros((len(pairs), 3), np.float32)
    _weigh(cells, layout, pairs, terms)
    kept = terms[:, SHARE] > 0
    first = np.searchsorted(pairs[kept, 0], np.arange(len(cells) + 1))
    return Links(first, pairs[kept, 1].astype(np.uint16), terms[kept])


@kernel
def _weigh(cells: Rows[FuelCell], layout: Layout, pairs: Ints, terms: Singles) -> None:
    for link in range(len(pairs)):
        cell, other = cells[pairs[link, 0]], cells[pairs[link, 1]]
        run_x, run_y, rise = other.x - cell.x, other.y - cell.y, other.floor - cell.floor
        across = math.sqrt(run_x**2 + run_y**2)
        if cell.building == other.building != NO_BUILDING:
            terms[link, SHARE] = _by_contact(across, rise)
        elif _face_each_other(layout, cell, other, across):
            terms[link, SHARE] = exposure(across**2 + (rise * CELL) ** 2)
        terms[link, TO_X], terms[link, TO_Y] = run_x / max(across, CELL), run_y / max(across, CELL)


@inline
def _by_contact(across: float, rise: int) -> float:
    if rise == 0:
        return SIDEWAYS if across < 1.2 * CELL else CORNERWAYS
    return 0.0 if across > 0 else UPWARDS if rise > 0 else DOWNWARDS


@inline
def _face_each_other(layout: Layout, cell: FuelCell, other: FuelCell, across: float) -> bool:
    """Each from the side on which it is open to the air, with no wall between but their own."""
    run_x, run_y = other.x - cell.x, other.y - cell.y
    if run_x * (cell.air_x - cell.x) + run_y * (cell.air_y - cell.y) < -1e-9:
        return False
    if run_x * (other.air_x - other.x) + run_y * (other.air_y - other.y) > 1e-9:
        return False
    for index in walls_within(layout, cell.x + run_x / 2, cell.y + run_y / 2, across / 2):
        wall = layout.walls[index]
        is_own = wall.building >= 0 and wall.building in (cell.building, other.building)
        if not is_own and wall_cuts(wall, cell.x, cell.y, run_x, run_y):
            return False
    return True
