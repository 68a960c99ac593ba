"""Thin translucent curves, many at once. OpenCV's lines are opaque, and sprites cannot bend."""

import math

import numpy as np
from numpy.typing import NDArray

from mrtable.display.paint.colours import Colour
from mrtable.mr_core.ports import Image

Samples = NDArray[np.float32]
"""A row for each curve, with a value for each of its points."""


def draw_threads(
    pixels: Image, x: Samples, y: Samples, opacity: Samples, width: float, colour: Colour
) -> None:
    """Points must be at most a pixel apart. The paint is mixed with each pixel only once."""
    rows, columns = pixels.shape[:2]
    reach = math.ceil(width / 2 + 0.5)
    is_steep = np.abs(y[:, -1:] - y[:, :1]) > np.abs(x[:, -1:] - x[:, :1])
    seen = (opacity > 0.01) & (np.minimum(x, y) > reach)
    seen &= (x < columns - reach - 1) & (y < rows - reach - 1)
    steep = np.broadcast_to(is_steep, x.shape)[seen]
    x, y = x[seen], y[seen]

    steps = np.arange(1 - reach, reach, dtype=np.int32)[:, None]
    off_centre = np.where(steep, x - np.floor(x), y - np.floor(y)) - 0.5
    cover = np.clip(width / 2 + 0.5 - np.abs(steps.astype(np.float32) - off_centre), 0, 1)
    share = (cover * (256 * opacity[seen])).astype(np.uint32)
    places = y.astype(np.intp) * columns + x.astype(np.intp) + steps * np.where(steep, 1, columns)

    # Blue and red are far enough apart in a pixel's 32 bits to be mixed by one multiplication.
    flat = pixels.view(np.uint32).reshape(-1)
    under, rest = flat[places], 256 - share
    blue_red = (under & 0xFF00FF) * rest + (colour[0] | colour[2] << 16) * share
    green = (under & 0xFF00) * rest + (colour[1] << 8) * share
    flat[places] = (blue_red & 0xFF00FF00 | green & 0xFF0000) >> 8 | 0xFF000000
