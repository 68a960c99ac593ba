"""The filaments of all leaks: Gaussian puffs, each of which holds a fixed amount of gas."""

import math
from typing import NamedTuple

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.hazards.gas import GasLeak
from mrtable.mr_core.files.scenario import Scenario
from mrtable.mr_core.lanes import FAR, aligned, padded
from mrtable.mr_core.records import Batch, Record, Rows, Singles, new_batch, new_rows
from mrtable.mr_core.world.state import State
from mrtable.physics.gas.species import (
    AIR_GRAMS_PER_MOLE,
    CUBIC_METRES_PER_MOLE,
    PURE_PPM,
    SPECIES,
)

X, Y, Z, VARIANCE = range(4)
"""The rows of a plume's filaments."""
MAX_FILAMENTS = 20_000

_GRAVITY = 9.81


class Leak(Record):
    filaments_per_s: float
    height: float
    variance: float
    growth: float
    diffusivity: float
    moles: float
    """In one filament, at full size."""
    ppm_volume: float
    """A filament's centre concentration times its width cubed."""
    lift: float
    """A filament's upward speed times its width."""
    faint_variance: float
    capacity: int


class Plume(Record):
    """Counts of one leak's filaments: released = live + vented + retired + burnt."""

    released: int
    live: int
    vented: int
    retired: int
    burnt: int
    steps: int
    owed: float
    """The part of a filament that is due but not yet released."""


class Cloud(NamedTuple):
    leaks: Rows[Leak]
    plumes: Batch[Plume]
    filaments: Singles
    """By world, leak, row and filament. The oldest come first, and spare places hold zeros."""
    ceiling: float
    max_rise: float
    cut: float
    """How many of its widths a puff reaches."""


def new_cloud(state: State) -> Cloud:
    scenario, air, worlds = state.scenario, state.scenario.air, len(state.worlds)
    leaks = new_rows(Leak, len(scenario.gas))
    for index, leak in enumerate(scenario.gas):
        if air.ceiling and leak.height > air.ceiling:
            raise InputError(
                f"gas[{index}].height: found {leak.height:g}, which is above air.ceiling. "
                f"Give at most {air.ceiling:g}."
            )
        for name, value in _describe(leak, scenario).items():
            leaks[name][index] = value
    filaments = aligned((worlds, len(leaks), 4, padded(int(leaks["capacity"].max()))))
    return Cloud(
        leaks,
        state.keep("gas.plumes", new_batch(Plume, worlds, len(leaks))),
        state.keep("gas.filaments", filaments),
        float(air.ceiling or FAR),
        float(air.max_rise),
        float(air.cut),
    )


def _describe(leak: GasLeak, scenario: Scenario) -> dict[str, float]:
    air, grams_per_mole = scenario.air, SPECIES[leak.gas].grams_per_mole
    moles = leak.grams_per_s * scenario.disaster_s_per_s / leak.filaments_per_s / grams_per_mole
    # The share of gas at a puff's centre, times its width cubed.
    volume = moles * CUBIC_METRES_PER_MOLE / scenario.scale**3 / math.tau**1.5
    gravity = _GRAVITY * scenario.disaster_s_per_s**2 / scenario.scale
    lightness = 1 - grams_per_mole / AIR_GRAMS_PER_MOLE
    faint_width = math.cbrt(PURE_PPM * volume / air.faint_ppm) if air.faint_ppm else FAR
    return {
        "filaments_per_s": leak.filaments_per_s,
        "height": leak.height,
        "variance": leak.width**2,
        "growth": leak.growth,
        "diffusivity": leak.diffusivity,
        "moles": moles,
        "ppm_volume": PURE_PPM * volume,
        # A thermal rises at about the root of its reduced gravity times its size.
        "lift": math.copysign(math.sqrt(gravity * abs(lightness) * volume), lightness),
        "faint_variance": min(faint_width, FAR) ** 2,
        "capacity": min(MAX_FILAMENTS, math.ceil(leak.filaments_per_s * air.lifetime)),
    }
