"""Builds a scenario's fixed geometry, and finds where a robot can stand."""

import math

import numpy as np
import shapely

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.scenario import MATERIALS, Scenario
from mrtable.mr_core.geometry.shapes import solid_polygons, stretches, table_polygon
from mrtable.mr_core.geometry.walls import Layout, Wall, WallLanes, wall_gap
from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.lanes import WIDTH, lane_rows
from mrtable.mr_core.pose import Point
from mrtable.mr_core.records import Floats, Rows, Singles, new_rows

MAX_STRETCHES = 4000
INDEX_CELLS = 1500
SPOT_CELLS = 20_000


def cell_centres(size: Point, cell: float) -> tuple[Floats, Floats]:
    """x and y, each [row, column], of square cells that cover the table from its bottom left."""
    xs, ys = (-side / 2 + (np.arange(math.ceil(side / cell - 1e-9)) + 0.5) * cell for side in size)
    grid_x, grid_y = np.meshgrid(xs, ys)
    return grid_x, grid_y


def build_layout(scenario: Scenario) -> Layout:
    walls = _walls(scenario)
    width, height = scenario.table.size
    cell = math.sqrt(width * height / INDEX_CELLS)
    xs, ys = cell_centres(scenario.table.size, cell)
    gaps = np.full((xs.size, len(walls) + 1), np.inf, np.float32)
    _measure_gaps(walls, xs.ravel(), ys.ravel(), gaps)
    gaps -= cell * 0.71  # From the cell's centre to its corner, rounded up.
    nearest = np.argsort(gaps, axis=1, kind="stable").astype(np.uint16)
    gaps.sort(axis=1)
    return Layout(
        walls, nearest, gaps, *_blocks(walls), width / 2, height / 2, 1 / cell, *xs.shape[::-1]
    )


def free_spots(scenario: Scenario, margin: float) -> Floats:
    """Points at least `margin` from every wall, all in the largest connected open area."""
    solids = shapely.union_all(list(solid_polygons(scenario).values()))
    areas = shapely.get_parts(table_polygon(scenario).difference(solids).buffer(-margin))
    if not len(areas):
        return np.empty((0, 2))
    xs, ys = cell_centres(
        scenario.table.size, math.sqrt(math.prod(scenario.table.size) / SPOT_CELLS)
    )
    inside = shapely.contains_xy(max(areas, key=shapely.area), xs, ys)
    return np.column_stack([xs[inside], ys[inside]])


def _walls(scenario: Scenario) -> Rows[Wall]:
    pieces = stretches(scenario)
    if len(pieces) > MAX_STRETCHES:
        raise InputError(
            f"walls: with the buildings they have {len(pieces)} straight stretches. "
            f"Simplify them to at most {MAX_STRETCHES}."
        )
    starts = np.array([complex(*piece.start) for piece in pieces], complex)
    runs = np.array([complex(*piece.end) for piece in pieces], complex) - starts
    return new_rows(
        Wall,
        len(pieces),
        x=(starts + runs / 2).real,
        y=(starts + runs / 2).imag,
        along_x=runs.real / abs(runs),
        along_y=runs.imag / abs(runs),
        half_length=abs(runs) / 2,
        half_thickness=[piece.thickness / 2 for piece in pieces],
        height=[piece.height for piece in pieces],
        material=[MATERIALS.index(piece.material) for piece in pieces],
        building=[piece.building for piece in pieces],
    )


def _blocks(walls: Rows[Wall]) -> tuple[Singles, Floats]:
    """Walls are sorted into upright strips and then upwards, so that each block is compact."""
    per_strip = WIDTH * max(1, round(math.sqrt(len(walls) / WIDTH)))
    strip = np.argsort(np.argsort(walls["x"], kind="stable")) // per_strip
    order = np.lexsort((walls["y"], strip))
    # A spare lane is a wall of negative size, which nothing cuts.
    rows = lane_rows([walls[key][order] for key in WallLanes._fields], fill=-1)
    blocks = lane_rows(rows.reshape(len(rows), -1, WIDTH).swapaxes(0, 1), fill=-1)
    bounds = np.zeros((len(blocks), 3))
    for block in range(len(blocks)):
        members = order[block * WIDTH :][:WIDTH]
        x, y = walls["x"][members], walls["y"][members]
        reach = walls["half_length"][members] + walls["half_thickness"][members]
        bounds[block] = x.mean(), y.mean(), (np.hypot(x - x.mean(), y - y.mean()) + reach).max()
    return blocks, bounds


@kernel
def _measure_gaps(walls: Rows[Wall], xs: Floats, ys: Floats, gaps: Singles) -> None:
    for cell in range(len(xs)):
        for index in range(len(walls)):
            gaps[cell, index] = wall_gap(walls[index], xs[cell], ys[cell])[0]
