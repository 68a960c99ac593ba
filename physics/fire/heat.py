"""How hot a fire makes the air round it."""

import math

from mrtable.mr_core.geometry.walls import Layout, wall_cuts, walls_within
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.lanes import FAR, WIDTH, bits, choose, load, spread, total
from mrtable.mr_core.records import Floats, Mask, Rows, Singles
from mrtable.physics.fire.burning import FLAME, Flames
from mrtable.physics.fire.fuel import CELL, FuelCell
from mrtable.physics.fire.links import REACH, exposure

# The integral of `exposure` over the plane, in cells. In the middle of an endless fire,
# dividing by it makes a thermometer read the temperature of the flames.
_RATIO = (REACH / CELL) ** 2
_WHOLE_PLANE = math.pi * ((1 + 1 / _RATIO) * math.log(1 + _RATIO) - 1)
_X, _Y, _HEIGHT, _HEAT, _BUILDING = range(5)
SCRATCH_ROWS = 5


@kernel
def add_heat(
    cells: Rows[FuelCell],
    flames: Flames,
    layout: Layout,
    scratch: Singles,
    xs: Floats,
    ys: Floats,
    celsius: Floats,
    due: Mask,
) -> None:
    for w in range(len(due)):
        if due[w] and flames.alight[w]:
            for slot, k in enumerate(flames.burning[w, : flames.alight[w]]):
                cell = cells[k]
                scratch[_X, slot], scratch[_Y, slot] = cell.x, cell.y
                scratch[_HEIGHT, slot], scratch[_HEAT, slot] = cell.floor * CELL, flames.heat[w, k]
                # No wall belongs to this building, so all of them shade a fire on the ground.
                scratch[_BUILDING, slot] = cell.building if cell.building >= 0 else FAR
            scratch[_X, flames.alight[w] : flames.alight[w] + WIDTH] = FAR
            for p in range(xs.shape[1]):
                felt = _felt_at(scratch, flames.alight[w], layout, xs[w, p], ys[w, p])
                celsius[w, p] += min(felt / _WHOLE_PLANE, FLAME)


@inline
def _felt_at(flames: Singles, count: int, layout: Layout, x: float, y: float) -> float:
    """Flames come out of their own building, but through no other wall."""
    felt = spread(0.0)
    for first in range(0, count, WIDTH):
        run_x, run_y = load(flames[_X], first) - x, load(flames[_Y], first) - y
        height = load(flames[_HEIGHT], first)
        squared = run_x * run_x + run_y * run_y + height * height
        if bits(squared < REACH**2):
            shares, building = exposure(squared), load(flames[_BUILDING], first)
            for index in walls_within(layout, x, y, REACH):
                wall = layout.walls[index]
                shaded = wall_cuts(wall, x, y, run_x, run_y) & (building != wall.building)
                shares = choose(shaded, 0.0, shares)
            felt = felt + shares * load(flames[_HEAT], first)
    return total(felt)
