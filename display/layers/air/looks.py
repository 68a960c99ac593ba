"""How each field looks as haze."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mrtable.display import palette
from mrtable.display.paint.colours import Ramp, mix, ramp, rgb


class Look(NamedTuple):
    depth: int
    """Low ones lie under high ones."""
    colours: Ramp
    blur_cells: float
    roughness: float = 0.0
    feature_px: float = 8.0
    drifts: bool = False


def _radiation_colours() -> Ramp:
    """A glow with faint contours, which tell it from gas without the help of hue."""
    levels = np.arange(256)
    contours = np.exp(-(((levels % 48 - 40) / 5) ** 2))
    opacities = 0.5 * (levels / 255) ** 1.5 + 0.09 * contours
    return ramp([(level, rgb(0x9B5CF6), each) for level, each in enumerate(opacities.tolist())])


def _veil(thin: int, thick: int, middle_opacity: float, full_opacity: float) -> Ramp:
    return ramp([(0, SOOT, 0.0), (90, rgb(thin), middle_opacity), (255, rgb(thick), full_opacity)])


SOOT = rgb(0x0A0808)
NIGHT = rgb(0x01030C)
NIGHT_OPACITY = 0.62
"""The streets are dark already. Any more, and a television shows no town at all."""


@lru_cache(maxsize=8)
def night_colours(usual_level: int) -> Ramp:
    """Where it is less dark than is usual on this table, a lamp or a fire is shining."""
    stops = []
    for level in range(0, 256, 15):
        dark = NIGHT_OPACITY * level / 255
        light = 0.2 * (max(0, usual_level - level) / 255) ** 1.5
        colour = mix(NIGHT, rgb(0xFFC070), light / max(dark + light, 1e-9))
        stops.append((level, colour, dark + light))
    return ramp(stops)


# What glows or can kill lies above the darkness, and weather below it.
LOOKS = {
    "scorch": Look(0, ramp([(0, SOOT, 0.0), (110, SOOT, 0.55), (255, SOOT, 0.9)]), 0.7, 0.8, 4),
    "snow": Look(2, _veil(0xB8CCE8, 0xDCE8F8, 0.03, 0.1), 1.0, 0.3, 20),
    "rain": Look(3, _veil(0x24487C, 0x24487C, 0.05, 0.14), 1.0),
    "fog": Look(4, _veil(0x9CB0C8, 0xC0CEDE, 0.15, 0.44), 1.5, 0.55, 42, drifts=True),
    "dust": Look(5, _veil(0xA87C44, 0xD0A868, 0.2, 0.55), 1.0, 0.55, 7, drifts=True),
    "smoke": Look(6, _veil(0x48444A, 0x2C292C, 0.38, 0.8), 1.0, 0.9, 13, drifts=True),
    "darkness": Look(7, night_colours(0), 0.8),
    "radiation": Look(8, _radiation_colours(), 0.8),
    "fire": Look(
        9, ramp([(0, SOOT, 0.0), (50, rgb(0xE8501A), 0.17), (255, rgb(0xC8380C), 0.5)]), 2.4
    ),
    "gas": Look(10, _veil(0x58B890, 0xB8F0B0, 0.24, 0.58), 0.8, 0.7, 15),
}
PLAIN = Look(1, ramp([(0, palette.GREY, 0.0), (255, palette.GREY, 0.5)]), 0.5)
SMOKE_CRESTS = _veil(0x8C8890, 0xA8A4A8, 0.2, 0.45)
FIRELIT_SMOKE = _veil(0xD8501A, 0xFF9838, 0.3, 0.62)
