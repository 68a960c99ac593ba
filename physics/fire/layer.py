"""A scenario's fire, and what others may do to it: light it, and put water on it."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mrtable.mr_core.lanes import WIDTH, aligned, padded
from mrtable.mr_core.records import Floats, Ints, Mask, Rows
from mrtable.mr_core.world.layer import Layer, Sketch, Timer
from mrtable.mr_core.world.state import State
from mrtable.physics.common.picture import FieldPicture
from mrtable.physics.fire.burning import FLAME, KINDLED, MOST_WATER_MM, Beat, Flames, burn
from mrtable.physics.fire.fuel import CELL, FuelCell, fuel_cells
from mrtable.physics.fire.heat import SCRATCH_ROWS, add_heat
from mrtable.physics.fire.links import Links, build_links
from mrtable.physics.fire.survey import Survey, survey
from mrtable.physics.wind.flow import Flow

PERIOD_S = 0.5


class Fuel(NamedTuple):
    cells: Rows[FuelCell]
    links: Links


class Fire(Layer):
    def __init__(self, state: State, flow: Flow) -> None:
        super().__init__(state)
        scenario, worlds = state.scenario, len(state.worlds)
        cells = fuel_cells(scenario)
        self.fuel, self._flow = Fuel(cells, build_links(cells, state.layout)), flow
        self.timer = Timer(state, PERIOD_S)
        self.has_run = False
        """Whether it advanced in this tick, in the worlds that its timer marks as due."""
        period_s = self.timer.period_s
        self.beat = Beat(scenario.tick_s, period_s, period_s * scenario.disaster_s_per_s)
        heat, fuel_left, water = (
            state.keep(f"fire.{name}", np.zeros((worlds, len(cells)), np.float32))
            for name in ("heat", "fuel", "water")
        )
        burning = np.zeros((worlds, len(cells) + 1), np.uint16)
        self.flames = Flames(heat, fuel_left, water, burning, np.zeros(worlds, np.int64))
        buildings = len(scenario.buildings)
        sites = max(buildings, int(cells["site"].max(initial=0)) + 1)
        self.survey = Survey(
            state.add_marks("fire", sites),
            np.zeros((worlds, sites)),
            state.keep("fire.states", np.zeros((worlds, buildings), np.int64)),
            state.keep("fire.sprayed", np.zeros((worlds, buildings), np.bool_)),
            state.add_outcome("burnt"),
        )
        self._site_fuel = np.array([np.bincount(cells["site"], cells["fuel"], sites)] * 2, float)
        self._felt = np.zeros(len(cells))
        scratch = aligned((SCRATCH_ROWS, padded(len(cells)) + WIDTH))
        state.field("temp").parts.append(
            partial(add_heat, cells, self.flames, state.layout, scratch)
        )
        self._fire_picture = FieldPicture(state, "fire", PERIOD_S)
        self._scorch_picture = FieldPicture(state, "scorch", period_s=1.0)

    def reset(self, fresh: Ints) -> None:
        flames = self.flames
        flames.heat[fresh] = flames.water[fresh] = flames.alight[fresh] = 0
        flames.fuel_left[fresh] = 1
        self.survey.sites[fresh] = self.survey.sprayed[fresh] = 0
        self._burn(self.timer.only(fresh))

    def step(self) -> None:
        self.has_run = self.timer.rings()
        if self.has_run:
            self._burn(self.timer.due)

    def cells_within(self, x: float, y: float, radius: float) -> Ints:
        """On every floor. However small the circle, it has the cell that it is in."""
        cells = self.fuel.cells
        return np.flatnonzero(np.hypot(cells["x"] - x, cells["y"] - y) <= max(radius, 0.71 * CELL))

    def kindle(self, world: int, x: float, y: float, radius: float) -> None:
        """Set fire to whatever can burn within a circle."""
        inside, heat = self.cells_within(x, y, radius), self.flames.heat[world]
        heat[inside] = np.maximum(heat[inside], KINDLED)

    def douse(self, worlds: ArrayLike, cells: Ints, millimetres: float) -> None:
        """Put water on these cells in these worlds. A millimetre is a litre on a square metre."""
        rows = np.reshape(worlds, (-1, 1))
        wetter = self.flames.water[rows, cells] + millimetres
        self.flames.water[rows, cells] = np.minimum(wetter, MOST_WATER_MM)
        buildings = self.fuel.cells["building"][cells]
        self.survey.sprayed[rows, np.unique(buildings[buildings >= 0])] = True

    def draw(self, world: int, sketch: Sketch) -> None:
        def flames() -> Floats:
            burning = self.flames.burning[world, : self.flames.alight[world]]
            levels = np.zeros(len(self.fuel.cells))
            levels[burning] = self.flames.heat[world, burning] / FLAME
            return self._from_above(levels)

        def scorch() -> Floats:
            return self._from_above(3 * (1 - self.flames.fuel_left[world].astype(float)))

        sketch.fields.append(self._scorch_picture.field(world, scorch))
        sketch.fields.append(self._fire_picture.field(world, flames))

    def _burn(self, due: Mask) -> None:
        cells, links = self.fuel
        burn(self.state.worlds, cells, links, self.flames, self._flow, self.beat, self._felt, due)
        survey(cells, self.flames, self.survey, self._site_fuel, due)

    def _from_above(self, levels: Floats) -> Floats:
        """From a value for each cell to the largest under each point of the picture."""
        half = np.array(self.state.scenario.table.size) / 2
        grid = np.zeros(np.ceil(2 * half / CELL).astype(int) + 1)

        def index(xs: Floats, ys: Floats) -> tuple[Ints, Ints]:
            return ((xs + half[0]) / CELL).astype(int), ((ys + half[1]) / CELL).astype(int)

        np.maximum.at(grid, index(self.fuel.cells["x"], self.fuel.cells["y"]), levels)
        return grid[index(self._fire_picture.xs, self._fire_picture.ys)]
