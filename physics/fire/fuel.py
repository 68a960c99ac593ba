"""The cells that can burn, and how much of each other's heat they receive."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import KDTree

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.scenario import Scenario
from mrtable.mr_core.geometry.layout import cell_centres
from mrtable.mr_core.geometry.walls import NO_BUILDING, Layout, wall_cuts, walls_within
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.records import Floats, Ints, Record, Rows, new_rows

CELL = 0.015
REACH = 6 * CELL
MAX_CELLS = 20_000

# RoboCup Rescue's fuel and heat capacity per volume, as shares of wood's.
FUEL = {"wood": 1.0, "steel": 800 / 2400, "concrete": 350 / 2400}
HEAT_CAPACITY = {"wood": 1.0, "steel": 1.0 / 1.1, "concrete": 1.5 / 1.1}

_SITE = 4 * CELL
_LEANING_WIND = 0.1  # Table metres a second at which the cell downwind gets e times the heat.


class FuelCell(Record):
    x: float
    y: float
    fuel: float
    heat_capacity: float
    lit_at_s: float
    building: int
    site: int
    """Cells are seen as one fire for each building, and for each small square of ground."""


class FuelMap(NamedTuple):
    cells: Rows[FuelCell]
    first_link: Ints
    """Cell k heats the cells in `heated[first_link[k] : first_link[k + 1]]`."""
    heated: Ints
    shares: Floats


@inline
def exposure(squared_distance: float) -> float:
    """The share of a burning cell's temperature that is felt at a distance: a view factor."""
    fade = max(0.0, 1 - squared_distance / REACH**2)
    return fade * CELL**2 / (CELL**2 + squared_distance)


@inline
def heat_passes(layout: Layout, cell: FuelCell, x: float, y: float, building: int) -> bool:
    """Flames come out of their own building and into the one they heat, but through no wall."""
    run_x, run_y = x - cell.x, y - cell.y
    half = math.sqrt(run_x**2 + run_y**2) / 2
    for index in walls_within(layout, cell.x + run_x / 2, cell.y + run_y / 2, half):
        wall = layout.walls[index]
        is_facade = wall.building >= 0 and wall.building in (cell.building, building)
        if not is_facade and wall_cuts(wall, cell.x, cell.y, run_x, run_y):
            return False
    return True


def build_fuel_map(scenario: Scenario, layout: Layout) -> FuelMap:
    cells = _fuel_cells(scenario)
    places = np.column_stack([cells["x"], cells["y"]])
    pairs = KDTree(places).query_pairs(REACH, output_type="ndarray").astype(np.int64)
    source, heated = np.concatenate([pairs, pairs[:, ::-1]]).T
    order = np.lexsort((heated, source))
    source, heated, shares = source[order], heated[order], np.zeros(len(order))
    _weigh_links(cells, layout, np.array(scenario.wind.velocity, float), source, heated, shares)
    kept = shares > 0
    first_link = np.searchsorted(source[kept], np.arange(len(cells) + 1))
    return FuelMap(cells, first_link, heated[kept], shares[kept])


def _fuel_cells(scenario: Scenario) -> Rows[FuelCell]:
    xs, ys = (centres.ravel() for centres in cell_centres(scenario.table.size, CELL))
    centres = shapely.STRtree(shapely.points(xs, ys))
    fuel, capacity = np.zeros(len(xs)), np.ones(len(xs))
    building, lit_at = np.full(len(xs), NO_BUILDING), np.full(len(xs), np.inf)
    for patch in scenario.fuel:
        fuel[centres.query(shapely.Polygon(patch.outline), "contains")] = FUEL["wood"]
    for index, entry in enumerate(scenario.buildings):
        inside = centres.query(shapely.Polygon(entry.outline), "contains")
        fuel[inside] = FUEL[entry.material] * entry.floors
        capacity[inside], building[inside] = HEAT_CAPACITY[entry.material], index
    for fire in scenario.fires:
        distance = np.hypot(xs - fire.at[0], ys - fire.at[1])
        home = building[distance.argmin()]
        lit = (distance <= max(fire.radius, distance.min())) & (building == home)
        # On bare ground a fire brings its own fuel.
        fuel[lit & (fuel == 0)] = FUEL["wood"]
        lit_at[lit] = np.minimum(lit_at[lit], fire.start)
    kept = np.flatnonzero(fuel)
    if len(kept) > MAX_CELLS:
        raise InputError(
            f"fires: buildings and fuel cover {len(kept) * CELL**2:.1f} square metres. "
            f"Fire is limited to {MAX_CELLS * CELL**2:g}."
        )
    square = np.floor(np.column_stack([xs, ys]) / _SITE) * (building == NO_BUILDING)[:, None]
    sites = np.unique(np.column_stack([building, square])[kept], axis=0, return_inverse=True)[1]
    columns = {"x": xs, "y": ys, "fuel": fuel, "heat_capacity": capacity}
    columns |= {"lit_at_s": lit_at, "building": building}
    return new_rows(FuelCell, len(kept), site=sites, **{k: v[kept] for k, v in columns.items()})


@kernel
def _weigh_links(
    cells: Rows[FuelCell], layout: Layout, wind: Floats, source: Ints, heated: Ints, shares: Floats
) -> None:
    for link in range(len(shares)):
        cell, other = cells[source[link]], cells[heated[link]]
        if heat_passes(layout, cell, other.x, other.y, other.building):
            run_x, run_y = other.x - cell.x, other.y - cell.y
            squared = run_x**2 + run_y**2
            downwind = (run_x * wind[0] + run_y * wind[1]) / math.sqrt(squared) / _LEANING_WIND
            shares[link] = exposure(squared) * math.exp(min(max(downwind, -1.5), 1.5))
