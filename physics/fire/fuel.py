"""The cells that can burn: one for each square of ground fuel, and of each floor of a building."""

import numpy as np
import shapely

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.scenario import Scenario
from mrtable.mr_core.geometry.layout import cell_centres
from mrtable.mr_core.geometry.walls import NO_BUILDING
from mrtable.mr_core.records import Floats, Ints, Record, Rows, new_rows
from mrtable.mr_core.scene import Outline

CELL = 0.015
"""Its width, and the height of a floor."""
MAX_CELLS = 30_000

# RoboCup Rescue's fuel and heat capacity per volume, as shares of wood's.
FUEL = {"wood": 1.0, "steel": 800 / 2400, "concrete": 350 / 2400}
HEAT_CAPACITY = {"wood": 1.0, "steel": 1.0 / 1.1, "concrete": 1.5 / 1.1}

_SITE = 4 * CELL


class FuelCell(Record):
    x: float
    y: float
    air_x: float
    air_y: float
    """The nearest open air, where it feels the wind and its smoke comes out."""
    fuel: float
    heat_capacity: float
    lit_at_s: float
    floor: int
    building: int
    site: int
    """What is seen as one fire: a building, by its number, or a small square of ground."""
    exposed: bool
    """On the ground or at a facade, so it radiates to what is outside."""


def fuel_cells(scenario: Scenario) -> Rows[FuelCell]:
    xs, ys = (centres.ravel() for centres in cell_centres(scenario.table.size, CELL))
    floors, building = _floors(scenario, xs, ys)
    lit = [_lit_columns(fire.at, fire.radius, xs, ys, building) for fire in scenario.fires]
    for columns in lit:
        # On bare ground a fire brings its own fuel.
        floors[columns] = np.maximum(floors[columns], 1)
    if floors.sum() > MAX_CELLS:
        raise InputError(
            f"buildings: with the fuel they have {floors.sum() * CELL**2:.1f} square metres of "
            f"floor that could burn. Keep it under {MAX_CELLS * CELL**2:g}."
        )
    column = np.repeat(np.arange(len(xs)), floors)
    materials = np.array([entry.material for entry in scenario.buildings] + ["wood"])
    cells = new_rows(
        FuelCell,
        len(column),
        x=xs[column],
        y=ys[column],
        fuel=[FUEL[material] for material in materials[building[column]]],
        heat_capacity=[HEAT_CAPACITY[material] for material in materials[building[column]]],
        lit_at_s=np.inf,
        floor=np.arange(len(column)) - np.searchsorted(column, column),
        building=building[column],
    )
    for index, (fire, columns) in enumerate(zip(scenario.fires, lit, strict=True)):
        if fire.floor >= floors[columns].min():
            raise InputError(
                f"fires[{index}].floor: found {fire.floor}, but the floors there are 0 to "
                f"{floors[columns].min() - 1}."
            )
        chosen = np.isin(column, columns) & (cells["floor"] == fire.floor)
        cells["lit_at_s"][chosen] = np.minimum(cells["lit_at_s"][chosen], fire.start)
    _find_sites(cells, len(scenario.buildings))
    _find_air(cells, scenario)
    return cells


def _floors(scenario: Scenario, xs: Floats, ys: Floats) -> tuple[Ints, Ints]:
    """By square of the table: how many cells stand on it, and in which building."""
    centres = shapely.STRtree(shapely.points(xs, ys))
    floors, building = np.zeros(len(xs), np.int64), np.full(len(xs), NO_BUILDING)
    for patch in scenario.fuel:
        floors[_squares_of(patch.outline, centres)] = 1
    for index, entry in enumerate(scenario.buildings):
        inside = _squares_of(entry.outline, centres)
        floors[inside], building[inside] = entry.floors, index
    return floors, building


def _squares_of(outline: Outline, centres: shapely.STRtree) -> Ints:
    """Those whose centres it holds. One too thin for that has the squares that it runs through."""
    polygon = shapely.Polygon(outline)
    if polygon.buffer(-CELL / 2).is_empty:
        polygon = polygon.buffer(CELL / 2, cap_style="square", join_style="mitre")
    return np.asarray(centres.query(polygon, "contains"))


def _lit_columns(
    at: tuple[float, float], radius: float, xs: Floats, ys: Floats, building: Ints
) -> Ints:
    distance = np.hypot(xs - at[0], ys - at[1])
    at_home = building == building[distance.argmin()]
    return np.flatnonzero((distance <= max(radius, distance.min())) & at_home)


def _find_sites(cells: Rows[FuelCell], buildings: int) -> None:
    outdoors = cells["building"] == NO_BUILDING
    squares = np.floor(cells["x"] / _SITE) + 1j * np.floor(cells["y"] / _SITE)
    cells["site"][:] = cells["building"]
    cells["site"][outdoors] = buildings + np.unique(squares[outdoors], return_inverse=True)[1]


def _find_air(cells: Rows[FuelCell], scenario: Scenario) -> None:
    cells["air_x"][:], cells["air_y"][:], cells["exposed"][:] = cells["x"], cells["y"], True
    for index, entry in enumerate(scenario.buildings):
        inside = cells["building"] == index
        points = shapely.points(cells["x"][inside], cells["y"][inside])
        outside = shapely.Polygon(entry.outline).buffer(CELL).exterior
        lines = shapely.shortest_line(points, outside)
        cells["air_x"][inside], cells["air_y"][inside] = shapely.get_coordinates(lines)[1::2].T
        cells["exposed"][inside] = shapely.length(lines) <= 2 * CELL + 1e-9
