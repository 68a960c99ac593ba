"""Soot at street level: made by the flames, carried by the wind, and stopped by walls."""

import math
from typing import NamedTuple

import numpy as np

from mrtable.mr_core.geometry.layout import cell_centres
from mrtable.mr_core.geometry.walls import NO_BUILDING, Layout, wall_cuts, walls_within
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.records import Floats, Ints, Mask, Rows, Singles
from mrtable.mr_core.world.fields import new_grid
from mrtable.mr_core.world.layer import Layer, Sketch
from mrtable.physics.common.picture import FieldPicture
from mrtable.physics.fire.burning import BURN_S, FLAME, Flames
from mrtable.physics.fire.fuel import CELL, FuelCell
from mrtable.physics.fire.layer import Fire
from mrtable.physics.wind.flow import Flow, wind_at

SMOKE_CELL = 0.025
DIFFUSIVITY = 1.5e-4
"""Table square metres a second."""
LINGER_S = 120.0
"""Disaster seconds after which it has risen away, all but 1/e."""
SOOT_MG_M3 = 30 * 0.015 * 1e6 * 0.03 / 20
"""Over a floor that burns whole: 30 kg/m2 of wood, 1.5% as soot, 3% of that in the lowest 20 m."""

_FAINTEST = 0.02  # Milligrams per cubic metre, at which one sees for 17 km.
_MOST_STEPS = 30
_SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1))


class _Air(NamedTuple):
    soot: Singles
    xs: Floats
    ys: Floats
    passable: Singles
    """By row, column and side: 1 if smoke can leave that way."""
    outlet_of: Ints
    """By fuel cell, the flat index of the square into which it smokes."""
    after: Singles
    """Scratch, with a border that takes what leaves the table."""


class Smoke(Layer):
    """It follows the fire in a tick, and runs when the fire has."""

    def __init__(self, fire: Fire, flow: Flow) -> None:
        super().__init__(state := fire.state)
        self._fire, self._flow, size = fire, flow, state.scenario.table.size
        grid = new_grid(len(state.worlds), size, SMOKE_CELL)
        state.field("smoke").grids.append(grid)
        xs, ys = cell_centres(size, SMOKE_CELL)
        passable = np.ones((*xs.shape, 4), np.float32)
        _find_walls(state.layout, xs, ys, passable)
        if not state.scenario.wind.has_open_edges:
            passable[:, -1, 0] = passable[:, 0, 1] = passable[-1, :, 2] = passable[0, :, 3] = 0
        cells = fire.fuel.cells
        row = ((cells["air_y"] + size[1] / 2) / SMOKE_CELL).astype(int)
        column = ((cells["air_x"] + size[0] / 2) / SMOKE_CELL).astype(int)
        outlet_of = np.ravel_multi_index((row, column), xs.shape, mode="clip").astype(np.int64)
        after = np.zeros(np.add(xs.shape, 2), np.float32)
        self._air = _Air(state.keep("smoke", grid.values), xs, ys, passable, outlet_of, after)
        self._picture = FieldPicture(state, "smoke", fire.timer.period_s)

    def reset(self, fresh: Ints) -> None:
        self._air.soot[fresh] = 0

    def step(self) -> None:
        fire = self._fire
        if fire.has_run:
            times = (fire.beat.period_s, fire.beat.disaster_s)
            _smoke(fire.fuel.cells, fire.flames, self._air, self._flow, *times, fire.timer.due)

    def draw(self, world: int, sketch: Sketch) -> None:
        sketch.fields.append(self._picture.log_field(world, self.state.fields["smoke"], 4.0, 120.0))


@kernel
def _find_walls(layout: Layout, xs: Floats, ys: Floats, passable: Singles) -> None:
    """Smoke rolls over buildings."""
    for row in range(xs.shape[0]):
        for column in range(xs.shape[1]):
            x, y = xs[row, column], ys[row, column]
            for index in walls_within(layout, x, y, SMOKE_CELL):
                wall = layout.walls[index]
                for side, (right, up) in enumerate(_SIDES):
                    cut = wall_cuts(wall, x, y, right * SMOKE_CELL, up * SMOKE_CELL)
                    if cut and wall.building == NO_BUILDING:
                        passable[row, column, side] = 0


@kernel
def _smoke(
    cells: Rows[FuelCell],
    flames: Flames,
    air: _Air,
    flow: Flow,
    dt: float,
    disaster_s: float,
    due: Mask,
) -> None:
    per_degree = SOOT_MG_M3 * (CELL / SMOKE_CELL) ** 2 * disaster_s / (FLAME * BURN_S)
    for w in range(len(due)):
        if due[w]:
            soot, fastest = air.soot[w], 0.0
            for k in flames.burning[w, : flames.alight[w]]:
                row, column = divmod(air.outlet_of[k], soot.shape[1])
                soot[row, column] += per_degree * flames.heat[w, k]
                wind_x, wind_y, _ = wind_at(flow, w, cells[k].air_x, cells[k].air_y, 0.0)
                fastest = max(fastest, abs(wind_x) + abs(wind_y))
            steps = min(1 + int(fastest * dt / SMOKE_CELL), _MOST_STEPS)
            for _ in range(steps):
                _drift(air, flow, w, dt / steps, math.exp(-disaster_s / steps / LINGER_S))


@inline
def _drift(air: _Air, flow: Flow, w: int, dt: float, lingering: float) -> None:
    """Each square hands shares to its neighbours, so that no soot is made or lost on the way."""
    soot, after = air.soot[w], air.after
    mixing, per_speed = DIFFUSIVITY * dt / SMOKE_CELL**2, dt / SMOKE_CELL
    after[:] = 0
    for row in range(soot.shape[0]):
        for column in range(soot.shape[1]):
            if soot[row, column] > _FAINTEST:
                u, v, _ = wind_at(flow, w, air.xs[row, column], air.ys[row, column], 0.0)
                sides = air.passable[row, column]
                right = sides[0] * (mixing + max(u, 0.0) * per_speed)
                left = sides[1] * (mixing + max(-u, 0.0) * per_speed)
                up = sides[2] * (mixing + max(v, 0.0) * per_speed)
                down = sides[3] * (mixing + max(-v, 0.0) * per_speed)
                leaving = right + left + up + down
                amount = soot[row, column] * lingering / max(leaving, 1.0)
                after[row + 1, column + 2] += amount * right
                after[row + 1, column] += amount * left
                after[row + 2, column + 1] += amount * up
                after[row, column + 1] += amount * down
                after[row + 1, column + 1] += amount * max(1 - leaving, 0.0)
    for row in range(soot.shape[0]):
        for column in range(soot.shape[1]):
            soot[row, column] = after[row + 1, column + 1]
