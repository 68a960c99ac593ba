"""What stops a filament: walls, closed edges of the table, and outlets, which vent it."""

import math
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mrtable.mr_core.files.scenario import WallEntry
from mrtable.mr_core.geometry.layout import build_layout
from mrtable.mr_core.geometry.walls import Layout, Wall, wall_span, walls_within
from mrtable.mr_core.kernels import inline
from mrtable.mr_core.lanes import FAR, Flags, Lanes, bits, choose, largest, spread
from mrtable.mr_core.pose import Point
from mrtable.mr_core.records import Ints
from mrtable.mr_core.world.state import State

# A filament is set down this far from a wall: well above float32's rounding on the largest table,
# and well below half of the thinnest wall.
_SKIN = 1e-5
_OUTLET_THICKNESS = 0.001
_EDGE_THICKNESS = 0.01
_MOST_WALLS_A_MOVE = 4


class Barriers(NamedTuple):
    layout: Layout
    outlets: int
    """So many of the layout's walls, from the first, are outlets."""
    near: Ints
    """Scratch, with a place for each wall."""


class Move(NamedTuple):
    x: Lanes
    y: Lanes
    run_x: Lanes
    run_y: Lanes


def build_barriers(state: State) -> Barriers:
    scenario, wind = state.scenario, state.scenario.wind
    lines = [outlet.points for outlet in wind.outlets if outlet.points[0] != outlet.points[1]]
    added = [WallEntry(points, _outlet_thickness(state.layout, points)) for points in lines]
    if not wind.has_open_edges:
        x, y = ((side + _EDGE_THICKNESS) / 2 for side in scenario.table.size)
        added.append(WallEntry(((-x, -y), (x, -y), (x, y), (-x, y), (-x, -y)), _EDGE_THICKNESS))
    layout = state.layout
    if added:
        layout = build_layout(replace(scenario, walls=(*added, *scenario.walls)))
    return Barriers(layout, len(lines), np.zeros(len(layout.walls), np.int64))


def _outlet_thickness(layout: Layout, points: tuple[Point, Point]) -> float:
    """One that is drawn on a wall is a window, and must stand out of the wall's nearer face."""
    walls, middle = layout.walls, complex(*np.mean(points, axis=0))
    local = (middle - walls["x"] - 1j * walls["y"]) / (walls["along_x"] + 1j * walls["along_y"])
    depths = (walls["half_thickness"] - abs(local.imag))[abs(local.real) <= walls["half_length"]]
    return _OUTLET_THICKNESS + 2 * float(depths.max(initial=0))


@inline
def slide(barriers: Barriers, move: Move, kept: Flags, bounce: float) -> tuple[Lanes, Lanes]:
    """Where sixteen moves end, which is far off the table for those that meet an outlet.

    They go on along a wall. Up to `bounce` of the way into the wall comes back out, as a random
    walk's must, or still gas would gather on the walls.
    """
    near = barriers.near[: _list_near(barriers, move, kept)]
    x, y, run_x, run_y = move
    for _ in range(_MOST_WALLS_A_MOVE):
        share, away_x, away_y, push = _first_hit(barriers, near, Move(x, y, run_x, run_y))
        hit = kept & (share <= 1)
        if not bits(hit):
            return x + run_x, y + run_y
        share = min(share, 1.0)
        x, y = x + share * run_x + push * away_x, y + share * run_y + push * away_y
        run_x, run_y = (1 - share) * run_x, (1 - share) * run_y
        inward = max(0.0, -run_x * away_x - run_y * away_y)
        back = inward + min(inward, bounce)
        run_x, run_y = run_x + back * away_x, run_y + back * away_y
    # Deep in a sharp corner, the way out of one wall leads into the other. Those stay put.
    return choose(hit, move.x, x), choose(hit, move.y, y)


@inline
def _list_near(barriers: Barriers, move: Move, kept: Flags) -> int:
    """The walls that any of the moves could touch, whichever way it were turned."""
    layout, count = barriers.layout, 0
    length = math.sqrt(move.run_x * move.run_x + move.run_y * move.run_y)
    reach = choose(kept, length + _MOST_WALLS_A_MOVE * _SKIN, -FAR)
    # Filaments of nearly one age are near each other, so most walls miss a circle round them.
    middle_x, middle_y = _middle(move.x, kept), _middle(move.y, kept)
    off_x, off_y = move.x - middle_x, move.y - middle_y
    radius = largest(math.sqrt(off_x * off_x + off_y * off_y) + reach)
    for index in walls_within(layout, middle_x, middle_y, radius):
        wall = layout.walls[index]
        along, across = _on_wall(wall, move.x, move.y)
        gap = max(abs(along) - wall.half_length, abs(across) - wall.half_thickness)
        barriers.near[count] = index
        count += bits(gap <= reach) != 0
    return count


@inline
def _middle(values: Lanes, kept: Flags) -> float:
    return (largest(choose(kept, values, -FAR)) - largest(choose(kept, -values, -FAR))) / 2


@inline
def _on_wall(wall: Wall, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    x, y = x - wall.x, y - wall.y
    return x * wall.along_x + y * wall.along_y, y * wall.along_x - x * wall.along_y


@inline
def _first_hit(barriers: Barriers, near: Ints, move: Move) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The share of each move before it meets a wall, the way out of that wall, and how far."""
    share, away_x, away_y, push = spread(2.0), spread(0.0), spread(0.0), spread(0.0)
    for index in near:
        wall = barriers.layout.walls[index]
        enter, leave = wall_span(wall, move.x, move.y, move.run_x, move.run_y)
        first = (enter <= leave) & (enter < share)
        along, across = _on_wall(wall, move.x + enter * move.run_x, move.y + enter * move.run_y)
        past_end, past_face = abs(along) - wall.half_length, abs(across) - wall.half_thickness
        out_along = choose(past_end > past_face, math.copysign(1.0, along), 0)
        out_across = choose(past_end > past_face, 0, math.copysign(1.0, across))
        skin = FAR if index < barriers.outlets else _SKIN
        share = choose(first, enter, share)
        away_x = choose(first, out_along * wall.along_x - out_across * wall.along_y, away_x)
        away_y = choose(first, out_along * wall.along_y + out_across * wall.along_x, away_y)
        push = choose(first, skin - max(past_end, past_face), push)
    return share, away_x, away_y, push
