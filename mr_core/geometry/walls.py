"""What kernels ask of the fixed walls: how near, what lies between, and how thick."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mrtable.mr_core.kernels import inline, inline_slice
from mrtable.mr_core.lanes import Lanes, bits, load
from mrtable.mr_core.records import Floats, Record, Rows, Singles

NO_BUILDING = -1

_FEW_BLOCKS = 4


class Wall(Record):
    """One straight stretch: a rectangle round (x, y)."""

    x: float
    y: float
    along_x: float
    along_y: float
    half_length: float
    half_thickness: float
    height: float
    material: int
    building: int


class WallLanes(NamedTuple):
    """Sixteen walls, which any helper without branches takes for one."""

    x: Lanes
    y: Lanes
    along_x: Lanes
    along_y: Lanes
    half_length: Lanes
    half_thickness: Lanes
    building: Lanes
    material: Lanes


AnyWall = Wall | WallLanes


class Layout(NamedTuple):
    """The fixed geometry, which all worlds of a batch share.

    Each cell of a grid lists every wall, nearest first, with a lower bound on its distance from
    the cell. A query of any reach stops at the first wall that is too far.
    """

    walls: Rows[Wall]
    nearest: NDArray[np.uint16]
    gaps: Singles
    """Ends with infinity, so a scan needs no other stop."""
    blocks: Singles
    """The walls again, sixteen neighbours to a block: [block, field of `WallLanes`, lane]."""
    block_bounds: Floats
    """By block: the centre of a circle round it, and its radius."""
    half_width: float
    half_height: float
    cells_per_metre: float
    columns: int
    rows: int


@inline
def cell_at(layout: Layout, x: float, y: float) -> int:
    if len(layout.walls) == 0:
        return 0
    column = min(max((x + layout.half_width) * layout.cells_per_metre, 0.0), layout.columns - 1.0)
    row = min(max((y + layout.half_height) * layout.cells_per_metre, 0.0), layout.rows - 1.0)
    return int(row) * layout.columns + int(column)


@inline_slice
def walls_within(layout: Layout, x: float, y: float, reach: float) -> NDArray[np.uint16]:
    """Indices of all walls that may come within `reach` of a point, nearest first."""
    cell, count = cell_at(layout, x, y), 0
    while layout.gaps[cell, count] <= reach:
        count += 1
    return layout.nearest[cell, :count]


@inline
def edge_gap(layout: Layout, x: float, y: float) -> float:
    return min(layout.half_width - abs(x), layout.half_height - abs(y))


@inline
def onto_table(layout: Layout, x: float, y: float, margin: float) -> tuple[float, float]:
    most_x, most_y = layout.half_width - margin, layout.half_height - margin
    return min(max(x, -most_x), most_x), min(max(y, -most_y), most_y)


@inline
def _in_wall_frame(wall: AnyWall, x: float, y: float) -> tuple[float, float]:
    return x * wall.along_x + y * wall.along_y, y * wall.along_x - x * wall.along_y


@inline
def wall_gap(wall: Wall, x: float, y: float) -> tuple[float, float, float]:
    """A point's distance from the wall (negative inside), and the direction away from it."""
    along, across = _in_wall_frame(wall, x - wall.x, y - wall.y)
    past_end, past_face = abs(along) - wall.half_length, abs(across) - wall.half_thickness
    if past_end > 0 and past_face > 0:
        gap = math.sqrt(past_end**2 + past_face**2)
        out_along, out_across = past_end / gap, past_face / gap
    elif past_end > past_face:
        gap, out_along, out_across = past_end, 1.0, 0.0
    else:
        gap, out_along, out_across = past_face, 0.0, 1.0
    out_along, out_across = math.copysign(out_along, along), math.copysign(out_across, across)
    return (
        gap,
        out_along * wall.along_x - out_across * wall.along_y,
        out_along * wall.along_y + out_across * wall.along_x,
    )


@inline
def clearance(layout: Layout, x: float, y: float, reach: float) -> float:
    """Distance to the nearest wall or edge of the table, or `reach` if that is less."""
    gap = min(reach, edge_gap(layout, x, y))
    if len(layout.walls):
        for index in walls_within(layout, x, y, reach):
            gap = min(gap, wall_gap(layout.walls[index], x, y)[0])
    return gap


@inline
def wall_span(wall: AnyWall, x: float, y: float, run_x: float, run_y: float) -> tuple[float, float]:
    """The part of 0..1 for which point + t * run is inside; empty if the first is the larger."""
    along, across = _in_wall_frame(wall, x - wall.x, y - wall.y)
    run_along, run_across = _in_wall_frame(wall, run_x, run_y)
    enter_end, leave_end = _slab_span(along, run_along, wall.half_length)
    enter_face, leave_face = _slab_span(across, run_across, wall.half_thickness)
    return max(max(enter_end, enter_face), 0.0), min(min(leave_end, leave_face), 1.0)


@inline
def _slab_span(start: float, run: float, half_width: float) -> tuple[float, float]:
    per_run = 1.0 / math.copysign(max(abs(run), 1e-20), run)
    one, other = (-half_width - start) * per_run, (half_width - start) * per_run
    return min(one, other), max(one, other)


@inline
def wall_cuts(wall: AnyWall, x: float, y: float, run_x: float, run_y: float) -> bool:
    """Whether the line from a point along `run` touches the wall: three separating axes."""
    along, across = _in_wall_frame(wall, x + run_x / 2 - wall.x, y + run_y / 2 - wall.y)
    run_along, run_across = _in_wall_frame(wall, run_x / 2, run_y / 2)
    beside = wall.half_length * abs(run_across) + wall.half_thickness * abs(run_along)
    return (
        (abs(across) <= wall.half_thickness + abs(run_across))
        & (abs(along) <= wall.half_length + abs(run_along))
        & (abs(along * run_across - across * run_along) <= beside)
    )


@inline
def wall_block(layout: Layout, block: int) -> WallLanes:
    rows = layout.blocks[block]
    place = load(rows[0], 0), load(rows[1], 0), load(rows[2], 0), load(rows[3], 0)
    return WallLanes(*place, load(rows[4], 0), load(rows[5], 0), load(rows[6], 0), load(rows[7], 0))


@inline
def block_is_near(
    layout: Layout, block: int, x: float, y: float, run_x: float, run_y: float
) -> bool:
    """Whether a line may touch a wall of this block. With few blocks, asking is not worth it."""
    if len(layout.blocks) <= _FEW_BLOCKS:
        return True
    bounds = layout.block_bounds[block]
    centre_x, centre_y, radius = bounds[0], bounds[1], bounds[2]
    squared = (x + run_x / 2 - centre_x) ** 2 + (y + run_y / 2 - centre_y) ** 2
    return bool(squared <= (radius + math.sqrt(run_x**2 + run_y**2) / 2) ** 2)


@inline
def in_sight(layout: Layout, x: float, y: float, to_x: float, to_y: float, building: int) -> bool:
    """Whether no wall lies between two points, apart from the walls of `building`."""
    run_x, run_y, cuts = to_x - x, to_y - y, 0
    ignored = building if building != NO_BUILDING else NO_BUILDING - 1
    for block in range(len(layout.blocks)):
        if block_is_near(layout, block, x, y, run_x, run_y):
            walls = wall_block(layout, block)
            cuts |= bits(wall_cuts(walls, x, y, run_x, run_y) & (walls.building != ignored))
    return cuts == 0
