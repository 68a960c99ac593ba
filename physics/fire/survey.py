"""What can be told of a fire from outside: where it shows, and each building's state."""

import enum
from typing import NamedTuple

from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.records import Batch, Floats, Ints, Mask, Rows
from mrtable.mr_core.world.entities import Mark
from mrtable.physics.fire.burning import FLAME, Flames
from mrtable.physics.fire.fuel import FuelCell


class Fieryness(enum.IntEnum):
    """RoboCup Rescue's nine states. They measure the fuel used, not the heat."""

    UNBURNT = 0
    HEATING = 1
    BURNING = 2
    INFERNO = 3
    WATER_DAMAGE = 4
    MINOR_DAMAGE = 5
    MODERATE_DAMAGE = 6
    SEVERE_DAMAGE = 7
    BURNT_OUT = 8


class Survey(NamedTuple):
    """By world, and then by site or by building."""

    sites: Batch[Mark]
    power: Floats
    """In cells at full flame."""
    states: Ints
    sprayed: Mask
    burnt: Floats
    """By world alone: the share of all fuel that is gone."""


@kernel
def survey(cells: Rows[FuelCell], flames: Flames, out: Survey, fuel: Floats, due: Mask) -> None:
    """`fuel` is by site: what there was at first, and then scratch for what is left."""
    for w in range(len(due)):
        if due[w]:
            _find_flames(cells, flames, w, out.sites[w], out.power[w])
            fuel[1] = 0
            for k, cell in enumerate(cells):
                fuel[1, cell.site] += flames.fuel_left[w, k] * cell.fuel
            first = left = 0.0
            for site in range(fuel.shape[1]):
                first, left = first + fuel[0, site], left + fuel[1, site]
            out.burnt[w] = max(0.0, 1 - left / first) if first else 0.0
            for b in range(out.states.shape[1]):
                share = fuel[1, b] / fuel[0, b] if fuel[0, b] else 1.0
                out.states[w, b] = fieryness(share, out.sites[w, b].present, out.sprayed[w, b])


@inline
def _find_flames(
    cells: Rows[FuelCell], flames: Flames, w: int, sites: Rows[Mark], power: Floats
) -> None:
    """A site shows at its hottest cell."""
    power[:] = 0
    for site in sites:
        site.present, site.value = False, 0.0
    for k in flames.burning[w, : flames.alight[w]]:
        cell, strength = cells[k], flames.heat[w, k] / FLAME
        site = sites[cell.site]
        power[cell.site] += strength
        if strength > site.value:
            site.x, site.y, site.building = cell.x, cell.y, cell.building
            site.present, site.value = True, strength


@inline
def fieryness(fuel_left: float, alight: bool, sprayed: bool) -> int:
    if fuel_left == 0:
        return Fieryness.BURNT_OUT.value
    thirds_gone = (fuel_left < 0.66) + (fuel_left < 0.33)
    if alight:
        return Fieryness.HEATING.value + thirds_gone
    if fuel_left < 1 - 1e-9:
        return Fieryness.MINOR_DAMAGE.value + thirds_gone
    return Fieryness.WATER_DAMAGE.value if sprayed else Fieryness.UNBURNT.value
