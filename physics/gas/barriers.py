"""What stops a filament: walls, closed edges of the table, and outlets, which vent it."""

import math
from typing import NamedTuple

from msgspec.structs import replace

from mrtable.mr_core.files.scenario import WallEntry
from mrtable.mr_core.geometry.layout import build_layout
from mrtable.mr_core.geometry.walls import Layout, wall_gap, wall_span, walls_within
from mrtable.mr_core.kernels import inline
from mrtable.mr_core.lanes import FAR
from mrtable.mr_core.world.state import State

# A filament is set down this far from a wall: well above float32's rounding on the largest table,
# and well below half of the thinnest wall.
_SKIN = 5e-6
_OUTLET_THICKNESS = 0.001
_EDGE_THICKNESS = 0.01
_MOST_WALLS_A_MOVE = 3


class Barriers(NamedTuple):
    layout: Layout
    outlets: int
    """So many of the layout's walls, from the first, are outlets."""


def build_barriers(state: State) -> Barriers:
    scenario, wind = state.scenario, state.scenario.wind
    lines = [outlet.points for outlet in wind.outlets if outlet.points[0] != outlet.points[1]]
    added = [WallEntry(points, _OUTLET_THICKNESS) for points in lines]
    if not wind.has_open_edges:
        x, y = ((side + _EDGE_THICKNESS) / 2 for side in scenario.table.size)
        added.append(WallEntry(((-x, -y), (x, -y), (x, y), (-x, y), (-x, -y)), _EDGE_THICKNESS))
    if not added:
        return Barriers(state.layout, 0)
    return Barriers(build_layout(replace(scenario, walls=(*added, *scenario.walls))), len(lines))


@inline
def slide(
    barriers: Barriers, x: float, y: float, run_x: float, run_y: float, bounce: float
) -> tuple[float, float]:
    """Where a move ends, which is far off the table if it meets an outlet.

    It goes on along a wall. Up to `bounce` of its way into the wall comes back out, as a random
    walk's must, or still gas would gather on the walls.
    """
    layout = barriers.layout
    near = walls_within(layout, x, y, math.sqrt(run_x**2 + run_y**2) + _MOST_WALLS_A_MOVE * _SKIN)
    for _ in range(_MOST_WALLS_A_MOVE):
        hit, share = -1, 2.0
        for index in near:
            enter, leave = wall_span(layout.walls[index], x, y, run_x, run_y)
            if (enter <= leave) & (enter < share):
                hit, share = index, enter
        if hit < 0:
            return x + run_x, y + run_y
        if hit < barriers.outlets:
            return FAR, FAR
        x, y = x + share * run_x, y + share * run_y
        gap, away_x, away_y = wall_gap(layout.walls[hit], x, y)
        x, y = x + (_SKIN - gap) * away_x, y + (_SKIN - gap) * away_y
        run_x, run_y = (1 - share) * run_x, (1 - share) * run_y
        inward = max(0.0, -run_x * away_x - run_y * away_y)
        back = inward + min(inward, bounce)
        run_x, run_y = run_x + back * away_x, run_y + back * away_y
    return x, y
