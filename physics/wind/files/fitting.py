"""Puts a wind file's points or cells on a grid over the table, still in the file's units."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.scenario import Scenario
from mrtable.mr_core.records import Floats
from mrtable.physics.wind.files.formats import Block, Cloud

MAX_CELLS = 1_000_000
MIN_CELLS_ACROSS = 32
SPACING_SAMPLES = 2000


class _Bounds(NamedTuple):
    low: Floats
    high: Floats
    slack: float
    """How far the table may reach past them."""


def fit(scenario: Scenario, wind: Cloud | Block) -> Block:
    """The result's corner is measured from the table's centre."""
    return _crop(scenario, wind) if isinstance(wind, Block) else _resample(scenario, wind)


def _half_size(scenario: Scenario) -> Floats:
    return np.array([side * scenario.scale / 2 for side in (*scenario.table.size, 0)])


def _origin(scenario: Scenario, bounds: _Bounds) -> Floats:
    """The file's point at the table's centre. Raises InputError unless the table is covered."""
    low, high, slack = bounds
    origin = np.array(scenario.wind.origin or [*(low + high)[:2] / 2, low[2]], float)
    start, end = origin - _half_size(scenario), origin + _half_size(scenario)
    if (start < low - slack)[:2].any() or (end > high + slack)[:2].any():
        raise InputError(
            f"does not cover the table. It spans {_area(low, high)}, and at scale "
            f"{scenario.scale:g} the table spans {_area(start, end)}. "
            "Change scale, table.size or wind.origin."
        )
    if origin[2] > high[2] + slack:
        raise InputError(
            f"does not cover the table. It reaches up to z = {high[2]:g} m, and the table is at "
            f"{origin[2]:g} m. Lower the third number of wind.origin."
        )
    return origin


def _area(low: Floats, high: Floats) -> str:
    return f"x {low[0]:.4g} to {high[0]:.4g} m and y {low[1]:.4g} to {high[1]:.4g} m"


def _crop(scenario: Scenario, block: Block) -> Block:
    corner, cell, velocity = block
    counts = np.array(velocity.shape[2::-1])
    origin = _origin(scenario, _Bounds(corner, corner + counts * cell, cell / 2))
    half = _half_size(scenario)
    first = np.clip(np.floor((origin - half - corner) / cell), 0, counts - 1).astype(int)
    last = np.maximum(np.ceil((origin + half - corner) / cell).astype(int), first + 1)
    # Layers start at the table. Those below the file's lowest repeat it.
    floor = max(round((origin[2] - corner[2]) / cell), -counts[2])
    layers = np.arange(min(floor, counts[2] - 1), counts[2]).clip(0)
    kept = velocity[layers, first[1] : last[1], first[0] : last[0]]
    return Block(corner + first * cell - origin, cell, kept)


def _resample(scenario: Scenario, cloud: Cloud) -> Block:
    """A cell takes the mean of the points in it, or else the nearest point: none is left dead."""
    tree = KDTree(cloud.places, balanced_tree=False)
    low, high, spacing = tree.mins, tree.maxes, _spacing(tree)
    # A mesh is often finer one way than another, so its points may stop well short of its sides.
    slack = max(spacing, math.sqrt(np.prod((high - low)[:2]) / _columns(cloud.places)))
    origin = _origin(scenario, _Bounds(low - [0, 0, spacing / 2], high, slack))
    half, is_slice = _half_size(scenario), high[2] - low[2] <= spacing / 2
    size = 2 * half + [0, 0, 0 if is_slice else max(high[2] - origin[2], 0)]
    cell, counts = _cells(scenario, size, spacing)
    corner = origin - half
    if is_slice:
        corner[2] = (low[2] + high[2] - cell) / 2

    places = np.floor((cloud.places - corner) / cell)
    inside = ((places >= 0) & (places < counts)).all(axis=1)
    homes = np.ravel_multi_index(tuple(places[inside].astype(int).T[::-1]), counts[::-1])
    held = np.bincount(homes, minlength=math.prod(counts))
    sums = [np.bincount(homes, part, len(held)) for part in cloud.velocity[inside].T]
    velocity = np.column_stack(sums) / np.maximum(held, 1)[:, None]
    empty = np.flatnonzero(held == 0)
    centres = corner + (np.column_stack(np.unravel_index(empty, counts[::-1])[::-1]) + 0.5) * cell
    velocity[empty] = cloud.velocity[tree.query(centres)[1]]
    return Block(-half, cell, velocity.reshape(*counts[::-1], 3))


def _columns(places: Floats) -> int:
    return len(np.unique(places[:, 0] + 1j * places[:, 1]))


def _spacing(tree: KDTree) -> float:
    """The usual distance from a point to the nearest other place, whatever the rows' order."""
    places = tree.data[np.lexsort(tree.data.T)][:: max(1, tree.n // SPACING_SAMPLES)]
    gaps = tree.query(places, 9)[0]
    nearest = np.where(gaps > 0, gaps, np.inf).min(axis=1)
    nearest = nearest[np.isfinite(nearest)]
    return float(np.median(nearest)) if len(nearest) else 0.0


def _cells(scenario: Scenario, size: Floats, spacing: float) -> tuple[float, tuple[int, ...]]:
    coarsest = size[:2].min() / MIN_CELLS_ACROSS
    cell = (scenario.wind.cell or 0) * scenario.scale or min(spacing or coarsest, coarsest)
    while True:
        counts = tuple(max(1, math.ceil(side / cell - 1e-6)) for side in size)
        if math.prod(counts) <= MAX_CELLS:
            return float(cell), counts
        cell *= 1.1
