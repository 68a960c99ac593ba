"""Colours, in the picture's own order of blue, green, red."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mrtable.mr_core.ports import Image

Colour = tuple[int, int, int]
Ramp = NDArray[np.uint32]
"""A premultiplied BGRA pixel for each of 256 levels."""


def rgb(code: int) -> Colour:
    return code & 0xFF, code >> 8 & 0xFF, code >> 16


def mix(first: Colour, second: Colour, share: float) -> Colour:
    blue, green, red = (round(a + (b - a) * share) for a, b in zip(first, second, strict=True))
    return blue, green, red


def shade(colour: Colour, light: float) -> Colour:
    blue, green, red = (min(255, round(channel * light)) for channel in colour)
    return blue, green, red


def premultiplied(colour: Colour, opacity: float) -> tuple[int, int, int, int]:
    return *shade(colour, opacity), round(255 * opacity)


def ramp(stops: Sequence[tuple[float, Colour, float]]) -> Ramp:
    """Runs through stops of level (0..255), colour and opacity."""
    levels = [level for level, _, _ in stops]
    channels = zip(*(premultiplied(colour, opacity) for _, colour, opacity in stops), strict=True)
    pixels = np.stack([np.interp(np.arange(256), levels, each) for each in channels], axis=1)
    return pixels.round().astype(np.uint8).view(np.uint32).ravel()


def colourise(levels: Image, colours: Ramp) -> Image:
    return colours.take(levels).view(np.uint8).reshape(*levels.shape, 4)
