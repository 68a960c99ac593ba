"""Puts the weather and the zones into their fields."""

import math

import numpy as np
import shapely

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.checks import zone_polygon
from mrtable.mr_core.files.hazards.conditions import Weather, ZoneEntry
from mrtable.mr_core.files.scenario import Scenario
from mrtable.mr_core.geometry.layout import cell_centres
from mrtable.mr_core.records import Floats
from mrtable.mr_core.world.fields import Grid, new_grid
from mrtable.mr_core.world.state import State
from mrtable.physics.conditions.catalogue import KINDS, STRONG_WIND, kind_of

CELL = 0.002
MAX_CELLS = 2_000_000


class Painted(Grid):
    """A grid of zones, which all worlds share and which never changes."""


def cell_of(scenario: Scenario) -> float:
    return max(CELL, math.sqrt(math.prod(scenario.table.size) / MAX_CELLS))


def base_of(scenario: Scenario, name: str) -> float:
    kind = kind_of(name)
    given = getattr(scenario.weather, kind.weather) if kind.weather else None
    return kind.calm if given is None else float(given)


def value_of(scenario: Scenario, zone: ZoneEntry) -> float:
    if zone.value is not None:
        return zone.value
    return -base_of(scenario, "light") if zone.field == "light" else kind_of(zone.field).severe


def set_by_scenario(scenario: Scenario) -> list[str]:
    """The fields that the scenario's weather, zones and lamps speak of."""
    weather, wind = scenario.weather, scenario.wind
    names = [n for n, k in KINDS.items() if k.weather and getattr(weather, k.weather) is not None]
    names += [zone.field for zone in scenario.zones]
    if scenario.lamps or weather.day_length:
        names.append("light")
    velocities = (wind.velocity, *(inlet.velocity for inlet in wind.inlets))
    if any(math.hypot(*velocity) > STRONG_WIND for velocity in velocities):
        names.append("noise")
    return list(dict.fromkeys(names))


def paint(state: State) -> None:
    scenario = state.scenario
    _check_values(scenario)
    for name in set_by_scenario(scenario):
        state.field(name)
    for name, field in state.fields.items():
        field.base = base_of(scenario, name) or field.base
        if zones := [zone for zone in scenario.zones if zone.field == name]:
            field.grids.append(_painted(scenario, name, field.base, zones))


def settle_late_fields(state: State) -> None:
    """A built-in field that only a game writes starts from its calm value too."""
    for name in state.fields.keys() - set_by_scenario(state.scenario):
        state.fields[name].base = state.fields[name].base or kind_of(name).calm


def still_values(state: State, name: str) -> Floats:
    """A field's base plus its zones, by row and column; one cell if it has no zones."""
    field = state.fields[name]
    grids = (grid.values[0] for grid in field.grids if isinstance(grid, Painted))
    return sum(grids, np.full((1, 1), field.base))


def _painted(scenario: Scenario, name: str, base: float, zones: list[ZoneEntry]) -> Grid:
    kind, cell = kind_of(name), cell_of(scenario)
    xs, ys = cell_centres(scenario.table.size, cell)
    values = np.full(xs.shape, base)
    for zone in zones:
        shape = zone_polygon(zone)
        left, bottom, right, top = shape.bounds
        box = np.s_[
            slice(*np.searchsorted(ys[:, 0], (bottom, top))),
            slice(*np.searchsorted(xs[0], (left, right))),
        ]
        inside = shapely.intersects_xy(shape, xs[box], ys[box])
        values[box][inside] = kind.combine(values[box][inside], value_of(scenario, zone))
    grid = Painted(*new_grid(1, scenario.table.size, cell))
    grid.values[0] = np.clip(values, kind.least, kind.most) - base
    return grid


def _check_values(scenario: Scenario) -> None:
    if scenario.weather.hour != Weather().hour and not scenario.weather.day_length:
        raise InputError(
            "weather.hour: needs weather.day_length. For a night that lasts, set weather.daylight."
        )
    for index, zone in enumerate(scenario.zones):
        value = value_of(scenario, zone)
        if zone.field == "narrow" and value <= 0:
            raise InputError(f"zones[{index}].value: found {value:g}. Give the gap in metres.")
        if zone.field == "light" and value < 0 and scenario.weather.day_length:
            raise InputError(
                f"zones[{index}].value: a zone takes away a fixed amount of light, which does not "
                "suit a daylight that changes. Remove the zone or weather.day_length."
            )
