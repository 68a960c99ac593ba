"""Each cell heats up, ignites, burns its fuel and heats others, unless water cools it.

Temperatures here are degrees above ambient, and times are disaster seconds.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.records import Floats, Ints, Mask, Rows, Singles
from mrtable.mr_core.world.entities import World
from mrtable.mr_core.world.streams import bell, between, branch, purpose
from mrtable.physics.fire.fuel import FuelCell
from mrtable.physics.fire.links import SHARE, TO_X, TO_Y, Links
from mrtable.physics.wind.flow import Flow, wind_at

FLAME = 900.0
IGNITION = 280.0
"""Each cell's own threshold is within a quarter of this."""
KINDLED = 2 * IGNITION
GROWTH_S = 30.0
HEATING_S = 60.0
BURN_S = 900.0
"""How long one floor of wood lasts at full flame."""
BOILING = 80.0
COOLING_PER_MM = 130.0
"""Of wood: a litre takes 2.6 MJ to boil away, from 20 kJ per square metre and degree."""
MOST_WATER_MM = 10.0

_LEANING_WIND = 0.1  # Table metres a second at which a cell downwind feels 2.25 times the heat.
_FIRE = purpose("fire")


class Flames(NamedTuple):
    """By world and cell."""

    heat: Singles
    fuel_left: Singles
    water: Singles
    """Millimetres lying on it."""
    burning: NDArray[np.uint16]
    """The first `alight` are the cells that burn now."""
    alight: Ints


class Beat(NamedTuple):
    tick_s: float
    period_s: float
    disaster_s: float


@kernel
def burn(
    worlds: Rows[World],
    cells: Rows[FuelCell],
    links: Links,
    flames: Flames,
    flow: Flow,
    beat: Beat,
    felt: Floats,
    due: Mask,
) -> None:
    """`felt` is scratch, by cell."""
    for w, world in enumerate(worlds):
        if due[w]:
            felt[:] = 0
            for k in flames.burning[w, : flames.alight[w]]:
                wind_x, wind_y, _ = wind_at(flow, w, cells[k].air_x, cells[k].air_y, 0.0)
                _radiate(links, k, flames.heat[w, k], wind_x, wind_y, felt)
            _advance(world, cells, flames, w, beat, felt)


@inline
def _radiate(links: Links, k: int, heat: float, wind_x: float, wind_y: float, felt: Floats) -> None:
    for link in range(links.first[k], links.first[k + 1]):
        terms = links.terms[link]
        downwind = (terms[TO_X] * wind_x + terms[TO_Y] * wind_y) / _LEANING_WIND
        felt[links.heated[link]] += (
            terms[SHARE] * heat * (1 + min(max(downwind, -1.0), 2.0) / 2) ** 2
        )


@inline
def _advance(
    world: World, cells: Rows[FuelCell], flames: Flames, w: int, beat: Beat, felt: Floats
) -> None:
    key = branch(world.key, _FIRE)
    thresholds, flicker = branch(key, 0), branch(branch(key, 1), world.tick)
    # Half a tick on, so that rounding cannot light a fire twice or never.
    now_s = (world.tick + 0.5) * beat.tick_s
    growth = 1 - math.exp(-beat.disaster_s / GROWTH_S)
    heats, fuel_left, alight = flames.heat[w], flames.fuel_left[w], 0
    for k, cell in enumerate(cells):
        if now_s - beat.period_s < cell.lit_at_s <= now_s:
            heats[k] = max(heats[k], KINDLED)
        elif heats[k] < 0.01 and felt[k] == 0:
            continue
        threshold = IGNITION * between(thresholds, k, 0.75, 1.25)
        if fuel_left[k] > 0 and heats[k] >= threshold:
            # The flames sink over the last fifth of the fuel.
            heat = heats[k] + (FLAME * min(1.0, 0.5 + 2.5 * fuel_left[k]) - heats[k]) * growth
            used = heat / FLAME * beat.disaster_s / (BURN_S * cell.fuel)
            fuel_left[k] = max(0.0, fuel_left[k] - used * (1 + 0.13 * bell(flicker, k)))
        else:
            steps = beat.disaster_s / (HEATING_S * cell.heat_capacity)
            heat = min(FLAME, heats[k] + (felt[k] - heats[k]) * steps / (1 + steps))
        heats[k] = _quench(heat, cell, flames.water[w], k)
        flames.burning[w, alight] = k
        alight += fuel_left[k] > 0 and heats[k] >= threshold
    flames.alight[w] = alight


@inline
def _quench(heat: float, cell: FuelCell, water: Singles, k: int) -> float:
    """Water boils away until the cell is down to boiling. The rest stays, and keeps it there."""
    if water[k] == 0 or heat <= BOILING:
        return heat
    boiled = min(water[k], (heat - BOILING) * cell.heat_capacity / COOLING_PER_MM)
    water[k] -= boiled
    return float(heat - boiled * COOLING_PER_MM / cell.heat_capacity)
