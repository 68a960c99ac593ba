"""Firelight on the ground, with the shadows of walls and of other buildings."""

import numpy as np

from mrtable.mr_core.geometry.layout import cell_centres
from mrtable.mr_core.geometry.walls import Layout, in_sight
from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.records import Floats, Ints, Mask, Rows, Singles
from mrtable.mr_core.world.fields import new_grid
from mrtable.mr_core.world.layer import Layer
from mrtable.physics.fire.fuel import CELL, FuelCell
from mrtable.physics.fire.layer import Fire

CANDELA_PER_M2 = 50.0
"""Of floor at full flame: a game's figure."""
LIGHT_CELL = 0.025

_MOST_SQUARES = 3000


class Firelight(Layer):
    """Each site's light has a fixed shape, which its power scales."""

    def __init__(self, fire: Fire) -> None:
        super().__init__(state := fire.state)
        size = state.scenario.table.size
        cell = max(LIGHT_CELL, (size[0] * size[1] / _MOST_SQUARES) ** 0.5)
        grid = new_grid(len(state.worlds), size, cell)
        state.field("light").grids.append(grid)
        xs, ys = (centres.ravel() for centres in cell_centres(size, cell))
        self._fire = fire
        self._lux = state.keep("firelight", grid.values).reshape(len(state.worlds), -1)
        self._shapes = np.zeros((fire.survey.power.shape[1], len(xs)), np.float32)
        cells = fire.fuel.cells
        for site in np.unique(cells["site"]):
            members = np.flatnonzero(cells["site"] == site)
            x, y = cells["x"][members], cells["y"][members]
            squared = (x - x.mean()) ** 2 + (y - y.mean()) ** 2
            middle, size_squared = members[squared.argmin()], squared.mean() + CELL**2
            _shine(cells, middle, size_squared, state.layout, xs, ys, self._shapes[site])

    def reset(self, fresh: Ints) -> None:
        self._light()

    def step(self) -> None:
        if self._fire.has_run:
            self._light()

    def _light(self) -> None:
        _add_up(self._fire.survey.power, self._shapes, self._lux, self._fire.timer.due)


@kernel
def _shine(
    cells: Rows[FuelCell],
    middle: int,
    size_squared: float,
    layout: Layout,
    xs: Floats,
    ys: Floats,
    lux: Singles,
) -> None:
    """Inverse square, softened within the site's own size."""
    cell = cells[middle]
    for k in range(len(xs)):
        if in_sight(layout, xs[k], ys[k], cell.x, cell.y, cell.building):
            squared = (xs[k] - cell.x) ** 2 + (ys[k] - cell.y) ** 2
            lux[k] = CANDELA_PER_M2 * CELL**2 / (squared + size_squared)


@kernel
def _add_up(power: Floats, shapes: Singles, lux: Singles, due: Mask) -> None:
    for w in range(len(due)):
        if due[w]:
            lux[w] = 0
            for site in range(len(shapes)):
                if power[w, site] > 0:
                    strength = np.float32(power[w, site])
                    for k in range(lux.shape[1]):
                        lux[w, k] += strength * shapes[site, k]
