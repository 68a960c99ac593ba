"""Emulated robots, as someone who leans over the table sees them. They are not on the screen."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mrtable.display import palette
from mrtable.display.paint.colours import mix, rgb
from mrtable.display.paint.projection import Projection
from mrtable.display.paint.sketch import Sketch, arc
from mrtable.display.paint.sprites import STAMP_SAMPLES, Sprite, Stamp, blurred
from mrtable.mr_core.pose import Pose

SHELL = rgb(0x2F6FB5)
TYRE = rgb(0x20242C)
ORIGIN = (0.0, 0.0)
SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])

Pattern = tuple[bytes, ...]
"""A square tag's rows from its top edge, which faces forwards. A black cell is 0."""


class Body(NamedTuple):
    """A robot that stands on the screen. Lengths are metres of glass."""

    pose: Pose
    radius: float
    tag_side: float
    """Across the whole pattern, with its white margin."""
    pattern: Pattern


def body_sprites(bodies: Sequence[Body], glass: Projection) -> list[Sprite]:
    shadows, tops = [], []
    for (x, y, heading), radius, tag_side, pattern in bodies:
        # A tag may overhang its robot, which would leave nothing else to see.
        shell = max(radius, 0.6 * tag_side)
        centre = glass.point(x, y)
        shadows.append(_shadow(shell, glass).at((round(centre[0]), round(centre[1]))))
        tops.append(_top(shell, tag_side, pattern, glass).turned(centre, heading))
    return shadows + tops


@lru_cache(maxsize=8)
def _shadow(radius_m: float, glass: Projection) -> Stamp:
    radius = radius_m * glass.px_per_m
    x, y = palette.TOWARDS_MOON
    sketch = Sketch.centred(1.45 * radius)
    sketch.disc((-0.25 * radius * x, -0.25 * radius * y), 1.05 * radius, palette.BLACK, 0.8)
    return Stamp(blurred(sketch.image(STAMP_SAMPLES), 0.08 * radius * STAMP_SAMPLES), glass)


@lru_cache(maxsize=1024)
def _top(radius_m: float, tag_side_m: float, pattern: Pattern, glass: Projection) -> Stamp:
    """Faces right."""
    radius = radius_m * glass.px_per_m
    sketch = Sketch.centred(1.2 * radius)
    sketch.disc(ORIGIN, 1.04 * radius, mix(SHELL, palette.WHITE, 0.4))
    sketch.disc(ORIGIN, 0.98 * radius, SHELL)
    sketch.line(arc(0.98 * radius, -0.3, 0.3, 8), 0.13 * radius, palette.LAMPLIGHT)
    for side in (-1, 1):
        wheel = (SQUARE * (0.4, 0.11) + (0, 0.96 * side)) * radius
        sketch.polygon(wheel, TYRE)
        sketch.line(wheel, 0.05 * radius, palette.GREY, closed=True)
        for along in (-0.24, -0.08, 0.08, 0.24):
            tread = np.array([(along, 0.85 * side), (along, 1.07 * side)]) * radius
            sketch.line(tread, 0.03 * radius, mix(TYRE, palette.GREY, 0.6))
    _tag(sketch, tag_side_m * glass.px_per_m, pattern)
    return sketch.stamp(glass)


def _tag(sketch: Sketch, side: float, pattern: Pattern) -> None:
    cell, middle = side / len(pattern), (len(pattern) - 1) / 2
    # Rounded corners keep the margin within the sketch, however the robot turns.
    corners = [
        arc(cell, turn * math.pi / 2, (turn + 1) * math.pi / 2, 6) + corner * (side / 2 - cell)
        for turn, corner in enumerate(SQUARE[[1, 0, 3, 2]])
    ]
    sketch.polygon(np.concatenate(corners), palette.WHITE)
    for row, cells in enumerate(pattern):
        for column, level in enumerate(cells):
            if not level:
                sketch.polygon((SQUARE / 2 + (middle - row, column - middle)) * cell, palette.INK)
