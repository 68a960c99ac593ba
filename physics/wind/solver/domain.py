"""Lays a scenario's walls, buildings, edges, inlets and outlets out on a lattice."""

import math
from typing import NamedTuple

import numpy as np
import shapely

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.hazards.wind import Inlet, Outlet, Wind
from mrtable.mr_core.files.scenario import Scenario
from mrtable.mr_core.geometry.shapes import solid_polygons
from mrtable.mr_core.records import Floats, Ints, Mask, Rows, Singles, new_rows
from mrtable.physics.wind.solver.lattice import STEP_X, STEP_Y, Lattice, new_lattice, ringed
from mrtable.physics.wind.solver.openings import EDGE, INLET, OUTLET, Mouth
from mrtable.physics.wind.solver.raster import REACH

DEFAULT_CELLS = 128 * 72
MAX_CELLS = 100_000
MIN_CELLS_ACROSS = 4
WALL_CELLS = 1.5
"""An opening pierces walls up to this many cells from its line."""


class Domain(NamedTuple):
    lattice: Lattice
    solid: Singles
    """A plane: 1 in walls, buildings, openings and the ring."""
    mouths: Rows[Mouth]
    throats: Ints
    """Rows of an opening's row and column, and a cell of air whose wind it shows."""
    overhead: complex
    """The wind over open edges, as a share of the fastest."""


class _Opening(NamedTuple):
    key: str
    kind: int
    cells: Mask
    normal: complex
    offset: Floats
    """How far each cell is from its line, along the normal."""
    blow: complex = 0j


def fastest_inlet(wind: Wind) -> float:
    velocities = [wind.velocity, *(inlet.velocity for inlet in wind.inlets)]
    return max(math.hypot(*velocity) for velocity in velocities)


def build_domain(scenario: Scenario) -> Domain:
    wind, lattice = scenario.wind, _lattice(scenario)
    rows, columns = np.mgrid[-1 : lattice.rows + 1, -1 : lattice.columns + 1] + 0.5
    centres = complex(lattice.left, lattice.bottom) + (columns + 1j * rows) * lattice.cell
    walled = _walled(scenario, centres, lattice.cell)
    fastest = fastest_inlet(wind) or 1.0
    lines: dict[str, Inlet | Outlet] = {f"wind.inlets[{k}]": e for k, e in enumerate(wind.inlets)}
    lines |= {f"wind.outlets[{k}]": e for k, e in enumerate(wind.outlets)}
    openings = [
        _line(key, entry, centres, walled, lattice.cell, fastest) for key, entry in lines.items()
    ]
    _check_way_out(wind, openings)
    blocked = np.logical_or.reduce([walled, *(opening.cells for opening in openings)])
    solid = np.ones(lattice.plane, np.float32)
    ringed(lattice, solid)[:] = blocked
    openings += _edges(walled.shape) if wind.has_open_edges else []
    mouths, throats = _mouths(lattice, openings, blocked)
    return Domain(lattice, solid, mouths, throats, complex(*wind.velocity) / fastest)


def _lattice(scenario: Scenario) -> Lattice:
    width, height = scenario.table.size
    cell = scenario.wind.cell or width / round(math.sqrt(DEFAULT_CELLS * width / height))
    lattice = new_lattice(width, height, float(cell))
    across = min(lattice.rows, lattice.columns)
    if across < MIN_CELLS_ACROSS or lattice.rows * lattice.columns > MAX_CELLS:
        raise InputError(
            f"wind.cell: {cell:g} m makes {lattice.columns} by {lattice.rows} cells. Choose one "
            f"that makes at least {MIN_CELLS_ACROSS} each way and at most {MAX_CELLS:,} in all."
        )
    return lattice


def _walled(scenario: Scenario, centres: Floats, cell: float) -> Mask:
    x, y, half = centres.real.ravel(), centres.imag.ravel(), REACH * cell
    walled = np.zeros(centres.shape, np.bool_)
    if solids := list(solid_polygons(scenario).values()):
        squares = shapely.STRtree(shapely.box(x - half, y - half, x + half, y + half))
        walled.flat[squares.query(solids, "intersects")[1]] = True
    walled[[0, -1]] = walled[:, [0, -1]] = True
    return walled


def _line(
    key: str, entry: Inlet | Outlet, centres: Floats, walled: Mask, cell: float, fastest: float
) -> _Opening:
    start, end = (complex(*point) for point in entry.points)
    if start == end:
        raise InputError(f"{key}.points: both the same. Give the two ends of a line.")
    along = (end - start) / abs(end - start)
    # The nudge decides for a line that runs exactly between two rows of cells.
    local = ((centres - (start + end) / 2) / cell + 1e-6 + 2e-6j) / along
    half = (abs(along.real) + abs(along.imag)) / 2
    cells = abs(local.real) <= max(abs(end - start) / cell / 2, half)
    cells &= abs(local.imag) <= np.where(walled, WALL_CELLS, half)
    if isinstance(entry, Outlet):
        return _Opening(key, OUTLET, cells, 1j * along, local.imag)
    return _Opening(key, INLET, cells, 1j * along, local.imag, complex(*entry.velocity) / fastest)


def _edges(shape: tuple[int, ...]) -> list[_Opening]:
    rows, columns = np.indices(shape, float)
    offsets = {1: columns, -1: columns[:, ::-1], 1j: rows, -1j: rows[::-1]}
    return [_Opening("", EDGE, offset == 0, normal, offset) for normal, offset in offsets.items()]


def _outflow(opening: _Opening) -> float:
    """Along the normal. An inlet that blows along its own line is a moving wall."""
    return round((opening.blow / opening.normal).real, 9)


def _check_way_out(wind: Wind, openings: list[_Opening]) -> None:
    if wind.has_open_edges:
        return
    if any(wind.velocity):
        raise InputError(
            'wind.velocity: it cannot blow in over closed edges. Set edges = "open", or remove it.'
        )
    if not wind.outlets and any(_outflow(opening) for opening in openings):
        raise InputError(
            'wind.outlets: the air from the inlets has no way out. Add one, or set edges = "open".'
        )


def _mouths(lattice: Lattice, openings: list[_Opening], blocked: Mask) -> tuple[Rows[Mouth], Ints]:
    found, throats = [], [np.empty((0, 3), np.int64)]
    unclaimed = np.ones_like(blocked)
    for opening in openings:
        cells = opening.cells & unclaimed
        unclaimed &= ~cells
        ways = sum(np.roll(cells, (STEP_Y[k], STEP_X[k]), (0, 1)) << k for k in range(1, 9))
        beside = (ways > 0) & ~blocked & (opening.offset * _outflow(opening) >= 0)
        if opening.kind != EDGE and not beside.any():
            raise InputError(
                f"{opening.key}.points: no air is beside this line, or an inlet blows away from "
                "it. Put it on the table, clear of other openings, in the open or on a wall's face."
            )
        for side in (1, -1):
            chosen = np.flatnonzero(beside & (opening.offset * side > 0))
            found += [(at, np.ravel(ways)[at], side * opening.normal, opening) for at in chosen]
            if opening.kind != EDGE and len(chosen):
                throats.append(_throats(lattice, cells, chosen))
    mouths = new_rows(
        Mouth,
        len(found),
        cell=[lattice.margin + at for at, *_ in found],
        ways=[ways for _, ways, *_ in found],
        inward_x=[inward.real for *_, inward, _ in found],
        inward_y=[inward.imag for *_, inward, _ in found],
        kind=[opening.kind for *_, opening in found],
        blow_x=[opening.blow.real for *_, opening in found],
        blow_y=[opening.blow.imag for *_, opening in found],
    )
    return mouths, np.concatenate(throats)


def _throats(lattice: Lattice, cells: Mask, mouths: Ints) -> Ints:
    """Gas must be carried right up to an outlet's line, so its cells show the nearest wind."""
    rows, columns = np.nonzero(cells[1:-1, 1:-1])
    mouth_rows, mouth_columns = np.divmod(mouths, lattice.pitch)
    gaps = np.hypot(rows[:, None] + 1 - mouth_rows, columns[:, None] + 1 - mouth_columns)
    return np.column_stack([rows, columns, lattice.margin + mouths[gaps.argmin(axis=1)]])
