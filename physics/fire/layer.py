"""A cell fire: each cell heats up, ignites, burns its fuel and heats the cells that it can see.

Temperatures here are degrees above ambient, and times are disaster seconds.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from mrtable.mr_core.geometry.walls import NO_BUILDING, Layout
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.records import Batch, Floats, Ints, Mask, Rows, Singles
from mrtable.mr_core.world.entities import Mark, World
from mrtable.mr_core.world.layer import Layer, Sketch, Timer
from mrtable.mr_core.world.state import State
from mrtable.mr_core.world.streams import bell, between, branch, purpose
from mrtable.physics.common.picture import FieldPicture
from mrtable.physics.fire.fuel import (
    CELL,
    REACH,
    FuelCell,
    FuelMap,
    build_fuel_map,
    exposure,
    heat_passes,
)

PERIOD_S = 0.2
FLAME = 900.0
IGNITION = 280.0
"""Each cell's own threshold is within a quarter of this."""
GROWTH_S = 30.0
HEATING_S = 120.0
BURN_S = 900.0
"""How long one floor of wood lasts at full flame."""

# The integral of `exposure` over the plane, in cells. In the middle of an endless fire,
# dividing by it makes a thermometer read the temperature of the flames.
_RATIO = (REACH / CELL) ** 2
_WHOLE_PLANE = math.pi * ((1 + 1 / _RATIO) * math.log(1 + _RATIO) - 1)
_FIRE = purpose("fire")


class Flames(NamedTuple):
    """By world and cell."""

    heat: Singles
    fuel_left: Singles
    burning: Ints
    """The first `alight` are the cells that burn now."""
    alight: Ints


class Fire(Layer):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.fuel = build_fuel_map(state.scenario, state.layout)
        cells, worlds = self.fuel.cells, len(state.worlds)
        self.flames = Flames(
            state.keep("fire.heat", np.zeros((worlds, len(cells)), np.float32)),
            state.keep("fire.fuel", np.zeros((worlds, len(cells)), np.float32)),
            np.zeros((worlds, len(cells)), np.int16),
            np.zeros(worlds, np.int64),
        )
        self._received = np.zeros(len(cells))
        self._timer = Timer(state, PERIOD_S)
        self._sites = state.add_marks("fire", int(cells["site"].max(initial=0)) + 1)
        state.field("temp").parts.append(partial(_temperature, cells, self.flames, state.layout))
        self._fire_picture = FieldPicture(state, "fire", PERIOD_S)
        self._scorch_picture = FieldPicture(state, "scorch", period_s=1.0)

    def reset(self, fresh: Ints) -> None:
        self.flames.heat[fresh], self.flames.fuel_left[fresh] = 0, 1
        self.flames.alight[fresh] = self._sites[fresh] = 0
        self._burn(self._timer.only(fresh))

    def step(self) -> None:
        if self._timer.rings():
            self._burn(self._timer.due)

    def kindle(self, world: int, x: float, y: float, radius: float) -> None:
        """Set fire to whatever can burn within a circle."""
        cells, heat = self.fuel.cells, self.flames.heat[world]
        inside = np.hypot(cells["x"] - x, cells["y"] - y) <= radius
        heat[inside] = np.maximum(heat[inside], 2 * IGNITION)

    def draw(self, world: int, sketch: Sketch) -> None:
        def flames() -> Floats:
            burning = self.flames.burning[world, : self.flames.alight[world]]
            levels = np.zeros(len(self.fuel.cells))
            levels[burning] = self.flames.heat[world, burning] / FLAME
            return self._spread_out(levels)

        def scorch() -> Floats:
            return self._spread_out(3 * (1 - self.flames.fuel_left[world].astype(float)))

        sketch.fields.append(self._scorch_picture.field(world, scorch))
        sketch.fields.append(self._fire_picture.field(world, flames))

    def _burn(self, due: Mask) -> None:
        state, scenario, period_s = self.state, self.state.scenario, self._timer.period_s
        clock = _Clock(scenario.tick_s, period_s, period_s * scenario.disaster_s_per_s)
        _spread(state.worlds, self.fuel, self.flames, self._sites, clock, self._received, due)

    def _spread_out(self, levels: Floats) -> Floats:
        """From a value for each fuel cell to a value at each point of the picture."""
        half = np.array(self.state.scenario.table.size) / 2
        grid = np.zeros(np.ceil(2 * half / CELL).astype(int) + 1)

        def index(xs: Floats, ys: Floats) -> tuple[Ints, Ints]:
            return ((xs + half[0]) / CELL).astype(int), ((ys + half[1]) / CELL).astype(int)

        grid[index(self.fuel.cells["x"], self.fuel.cells["y"])] = levels
        return grid[index(self._fire_picture.xs, self._fire_picture.ys)]


class _Clock(NamedTuple):
    tick_s: float
    period_s: float
    disaster_s: float


@kernel
def _spread(
    worlds: Rows[World],
    fuel: FuelMap,
    flames: Flames,
    sites: Batch[Mark],
    clock: _Clock,
    received: Floats,
    due: Mask,
) -> None:
    for w, world in enumerate(worlds):
        if due[w]:
            _radiate(fuel, flames, w, received)
            _warm_and_burn(world, fuel.cells, flames, w, clock, received)
            _mark_sites(fuel.cells, flames, w, sites[w])


@inline
def _radiate(fuel: FuelMap, flames: Flames, w: int, received: Floats) -> None:
    received[:] = 0
    for k in flames.burning[w, : flames.alight[w]]:
        for link in range(fuel.first_link[k], fuel.first_link[k + 1]):
            received[fuel.heated[link]] += fuel.shares[link] * flames.heat[w, k]


@inline
def _warm_and_burn(
    world: World, cells: Rows[FuelCell], flames: Flames, w: int, clock: _Clock, received: Floats
) -> None:
    key = branch(world.key, _FIRE)
    thresholds, flicker = branch(key, 0), branch(branch(key, 1), world.tick)
    # Half a tick on, so that rounding cannot light a fire twice or never.
    now_s = (world.tick + 0.5) * clock.tick_s
    growth = 1 - math.exp(-clock.disaster_s / GROWTH_S)
    flames.alight[w] = 0
    for k, cell in enumerate(cells):
        heat, left = flames.heat[w, k], flames.fuel_left[w, k]
        if now_s - clock.period_s < cell.lit_at_s <= now_s:
            heat = max(heat, 2 * IGNITION)
        elif heat < 0.01 and received[k] == 0:
            continue
        if left > 0 and heat >= IGNITION * between(thresholds, k, 0.75, 1.25):
            # The flames sink over the last fifth of the fuel.
            heat += (FLAME * min(1.0, 0.5 + 2.5 * left) - heat) * growth
            used = heat / FLAME * clock.disaster_s / (BURN_S * cell.fuel)
            flames.fuel_left[w, k] = max(0.0, left - used * (1 + 0.13 * bell(flicker, k)))
            flames.burning[w, flames.alight[w]] = k
            flames.alight[w] += 1
        else:
            steps = clock.disaster_s / (HEATING_S * cell.heat_capacity)
            heat = min(FLAME, heat + (received[k] - heat) * steps / (1 + steps))
        flames.heat[w, k] = heat


@inline
def _mark_sites(cells: Rows[FuelCell], flames: Flames, w: int, sites: Rows[Mark]) -> None:
    """A site shows at its hottest cell."""
    for site in sites:
        site.present, site.value = False, 0.0
    for k in flames.burning[w, : flames.alight[w]]:
        cell, strength = cells[k], flames.heat[w, k] / FLAME
        site = sites[cell.site]
        if strength > site.value:
            site.x, site.y, site.building = cell.x, cell.y, cell.building
            site.present, site.value = True, strength


@kernel
def _temperature(
    cells: Rows[FuelCell],
    flames: Flames,
    layout: Layout,
    xs: Floats,
    ys: Floats,
    celsius: Floats,
    due: Mask,
) -> None:
    for w in range(len(due)):
        if due[w]:
            for p in range(xs.shape[1]):
                x, y, total = xs[w, p], ys[w, p], 0.0
                for k in flames.burning[w, : flames.alight[w]]:
                    cell = cells[k]
                    squared = (cell.x - x) ** 2 + (cell.y - y) ** 2
                    if squared < REACH**2 and heat_passes(layout, cell, x, y, NO_BUILDING):
                        total += exposure(squared) * flames.heat[w, k]
                celsius[w, p] += total / _WHOLE_PLANE
