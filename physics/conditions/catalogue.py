"""The built-in fields and what each does. docs/hazards/conditions.md gives the sources."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mrtable.mr_core.files.hazards.conditions import Effect
from mrtable.mr_core.records import Floats
from mrtable.mr_core.views.viewer import AMBIENT_C, BACKGROUND_SV_H

DAYLIGHT_LUX = 10_000.0
DUSK_LUX = 20.0
"""Below this, things are seen from less far."""
STRONG_WIND = 0.15
"""Table metres a second: 15 m/s at the default scale."""

Combine = Callable[[Floats, float], Floats]


def _add_decibels(below: Floats, level: float) -> Floats:
    nepers = math.log(10) / 10
    return np.asarray(np.logaddexp(below * nepers, level * nepers) / nepers)


def _narrowest(below: Floats, width: float) -> Floats:
    return np.where(below > 0, np.minimum(below, width), width)


class Kind(NamedTuple):
    severe: float = 1.0
    """A zone's value if it gives none, at which it is also drawn in full."""
    typical: float = 1.0
    """For its reading."""
    calm: float = 0.0
    least: float = 0.0
    most: float = np.inf
    weather: str | None = None
    """The key of `[weather]` that sets its base."""
    hangs_in_air: bool = False
    """It is drawn as a map rather than as outlines."""
    combine: Combine = np.add


USERS_KIND = Kind(least=-np.inf)
_LEVEL = Kind(most=1.0)
_VELOCITY = Kind(severe=0.3, typical=0.1, least=-np.inf)

KINDS = {
    "temp": Kind(300.0, 50.0, AMBIENT_C, least=-273.0, weather="temperature"),
    "humidity": Kind(50.0, 50.0, 50.0, most=100.0, weather="humidity"),
    "light": Kind(-DAYLIGHT_LUX, 10.0, DAYLIGHT_LUX, weather="daylight"),
    "noise": Kind(100.0, 50.0, 30.0, most=200.0, weather="noise", combine=_add_decibels),
    "rain": Kind(50.0, 10.0, weather="rain", hangs_in_air=True),
    "snow": Kind(10.0, 2.0, weather="snow", hangs_in_air=True),
    "fog": Kind(2.0, 0.5, weather="fog", hangs_in_air=True),
    "dust": Kind(1000.0, 100.0, weather="dust", hangs_in_air=True),
    "smoke": Kind(100.0, 10.0, weather="smoke", hangs_in_air=True),
    "interference": Kind(most=1.0, weather="interference"),
    "ice": Kind(most=1.0, weather="ice"),
    "flood": Kind(0.3, 0.1),
    "narrow": Kind(0.028, 0.03, combine=_narrowest),
    "gas": Kind(1000.0),
    "rad": Kind(10.0, 1e-5, BACKGROUND_SV_H),
    **dict.fromkeys(("unstable_ground", "unstable_structure", "trash"), _LEVEL),
    **dict.fromkeys(("cold_zone", "warm_zone", "hot_zone"), _LEVEL),
    **dict.fromkeys(("wind_x", "wind_y", "current_x", "current_y"), _VELOCITY),
}

# The laws for water are per km, of grams in a m3: mm/h over 3.6 times the speed of falling.
_RAIN_EXTINCTION = 2.24e-3 / (3.6 * 6.0) ** 0.75
_SNOW_EXTINCTION = 10.36e-3 / (3.6 * 1.0) ** 0.7776

EFFECTS = (
    Effect("temp", "heat", start=150.0, full=600.0, damage=0.2),
    Effect("temp", "cold", start=-20.0, full=-60.0, damage=0.05, speed=0.5),
    Effect("humidity", start=80.0, full=100.0, damage=0.002),
    Effect("light", start=DUSK_LUX, full=0.0, shows=0.15),
    Effect(
        "rain",
        full=50.0,
        grip=0.7,
        damage=0.002,
        noise=65.0,
        sight=0.6,
        extinction=_RAIN_EXTINCTION,
        exponent=0.75,
    ),
    Effect("snow", full=10.0, grip=0.4, sight=0.5, extinction=_SNOW_EXTINCTION, exponent=0.7776),
    Effect("fog", extinction=144.7e-3, exponent=0.88),
    Effect("dust", full=1000.0, radio_loss=0.2, extinction=283e-6),
    Effect("smoke", extinction=8700e-6),
    Effect("interference", radio_loss=1.0),
    Effect("ice", grip=0.15),
    Effect("flood", "wading", full=0.3, speed=0.3),
    Effect("flood", "ingress", start=0.3, full=1.0, damage=0.5),
    Effect("narrow", "squeeze", by_size=True, start=0.6, full=1.0, speed=0.3),
    Effect("narrow", "wedge", by_size=True, start=1.0, full=1.0, trap=1000.0),
    Effect("unstable_ground", speed=0.7, trap=0.5, hold=5.0),
    Effect("unstable_structure", trap=0.3),
    Effect("trash", speed=0.7, shows=0.0),
    Effect("wind", start=STRONG_WIND, full=2 * STRONG_WIND, drift=0.25, noise=85.0),
    Effect("current", start=0.0, full=0.0, drift=0.5),
    Effect("cold_zone", damage=-0.05),
    Effect("warm_zone", speed=0.6),
    Effect("hot_zone", damage=0.005, tally=True),
)


def kind_of(field: str) -> Kind:
    return KINDS.get(field, USERS_KIND)
