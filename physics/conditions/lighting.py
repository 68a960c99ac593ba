"""The sun's round, and lamps."""

import math

from mrtable.mr_core.files.hazards.conditions import Lamp
from mrtable.mr_core.geometry.layout import cell_centres
from mrtable.mr_core.geometry.walls import NO_BUILDING, Layout, in_sight
from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.records import Floats, Ints, Mask, Rows, Singles
from mrtable.mr_core.world.entities import World
from mrtable.mr_core.world.fields import Grid, new_grid
from mrtable.mr_core.world.layer import Layer, Timer
from mrtable.mr_core.world.state import State
from mrtable.physics.conditions.painting import cell_of

PERIOD_S = 0.2
NIGHT_SHARE = 1e-5
"""Of the light at noon: 0.1 lux by default, as under a bright moon."""
FAINTEST_LUX = 0.05


class Sun(Layer):
    """Rises at 6 and sets at 18. The light changes by a steady factor, so dusk takes its time."""

    def __init__(self, state: State, day_s: float) -> None:
        super().__init__(state)
        scenario, light = state.scenario, state.field("light")
        grid = new_grid(len(state.worlds), scenario.table.size, max(scenario.table.size))
        self._lux = state.keep("daylight", grid.values)
        self._round = (light.base, scenario.weather.hour / 24, scenario.tick_s / day_s)
        light.base = 0.0
        light.grids.append(grid)
        self._timer = Timer(state, PERIOD_S)

    def reset(self, fresh: Ints) -> None:
        _shine(self.state.worlds, *self._round, self._lux, self._timer.only(fresh))

    def step(self) -> None:
        if self._timer.rings():
            _shine(self.state.worlds, *self._round, self._lux, self._timer.due)


def lamplight(state: State, lamps: tuple[Lamp, ...]) -> Grid:
    size, cell = state.scenario.table.size, cell_of(state.scenario)
    grid, (xs, ys) = new_grid(1, size, cell), cell_centres(size, cell)
    for lamp in lamps:
        _light(state.layout, *lamp.at, lamp.height, lamp.lux, xs, ys, grid.values[0])
    return grid


@kernel
def _shine(
    worlds: Rows[World], noon: float, first: float, days_per_tick: float, lux: Singles, due: Mask
) -> None:
    for w in range(len(worlds)):
        if due[w]:
            depth = (1 + math.cos(math.tau * (first + worlds[w].tick * days_per_tick))) / 2
            lux[w, 0, 0] = noon * NIGHT_SHARE**depth


@kernel
def _light(
    layout: Layout,
    x: float,
    y: float,
    height: float,
    below: float,
    xs: Floats,
    ys: Floats,
    lux: Singles,
) -> None:
    """A point source over level ground: the inverse square, times the cosine of the slant."""
    for row in range(lux.shape[0]):
        for column in range(lux.shape[1]):
            to_x, to_y = xs[row, column], ys[row, column]
            cosine = height / math.sqrt(height**2 + (to_x - x) ** 2 + (to_y - y) ** 2)
            here = below * cosine**3
            if here > FAINTEST_LUX and in_sight(layout, x, y, to_x, to_y, NO_BUILDING):
                lux[row, column] += here
