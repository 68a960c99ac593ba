"""Rain and snow. A field's level is the share of its drops or flakes that are shown."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from mrtable.display import palette
from mrtable.display.layers.air.haze import cells
from mrtable.display.paint.colours import rgb
from mrtable.display.paint.projection import Projection
from mrtable.display.paint.sketch import Sketch
from mrtable.display.paint.sprites import Sprite
from mrtable.mr_core.pose import Point
from mrtable.mr_core.scene import Field

WATER = rgb(0xA4C8F0)
DROPS = 420
FLAKES = 620
LUCK = np.random.default_rng(22).random((7, FLAKES))
FALLING_SHARE = 0.6
"""Of a drop's life. For the rest it is a ripple."""
DEPTHS = 3
AGES = 5
LEAN_STEP_RAD = math.radians(3)
HALF_LEAN_M_PER_S = 0.25
"""The side wind in which things fall at 45 degrees."""

Values = NDArray[np.float64]


def rain_sprites(rain: Field, wind: Point, time_s: float, projection: Projection) -> list[Sprite]:
    unit = _unit(projection)
    x, y, age, depth = _landings(rain, DROPS, time_s / 0.55, projection)
    lean = round(_lean(wind) / LEAN_STEP_RAD)
    height = np.maximum(0, 1 - age / FALLING_SHARE) * (70 + 25 * depth) * unit
    x -= height * math.sin(lean * LEAN_STEP_RAD)
    y -= height * math.cos(lean * LEAN_STEP_RAD)
    ripple = DEPTHS + (age - FALLING_SHARE) / (1 - FALLING_SHARE) * AGES
    shapes = np.where(age < FALLING_SHARE, depth, ripple)
    return _placed(_streaks(lean, unit) + _ripples(unit), shapes, x, y)


def snow_sprites(snow: Field, wind: Point, time_s: float, projection: Projection) -> list[Sprite]:
    unit = _unit(projection)
    x, y, age, depth = _landings(snow, FLAKES, time_s / 3.2, projection)
    lean = _lean(wind)
    height = (0.5 - age) * (36 + 18 * depth) * unit / max(0.4, math.cos(lean))
    x += 4 * unit * np.sin(7 * age + y) - height * math.sin(lean)
    y -= height * math.cos(lean)
    brightness = np.minimum(AGES - 1, 4 * AGES * np.minimum(age, 1 - age))
    return _placed(_flakes(unit), depth * AGES + brightness, x, y)


def _unit(projection: Projection) -> float:
    """In pixels: about a millimetre on a 42-inch screen."""
    return max(0.7, max(projection.field_box[2:]) / 960)


def _lean(wind: Point) -> float:
    """From straight down the picture, towards its right."""
    return math.atan2(wind[0], HALF_LEAN_M_PER_S - 0.4 * max(-0.5, min(0.5, wind[1])))


def _landings(
    field: Field, count: int, lives: float, projection: Projection
) -> tuple[Values, Values, Values, Values]:
    """Where each shown particle lands, its age from 0 to 1, and how near the eye it is."""
    across, down, hop_across, hop_down, phase, rank, depth = LUCK[:, :count]
    life, age = np.divmod(lives + phase, 1)
    across, down = (across + life * hop_across) % 1, (down + life * hop_down) % 1
    levels = cells(field)[(down * field.rows).astype(int), (across * field.columns).astype(int)]
    shown = levels > 255 * rank
    left, top, width, height = projection.field_box
    x, y = left + across[shown] * width, top + down[shown] * height
    return x, y, age[shown], np.floor(depth[shown] ** 1.5 * DEPTHS)


def _placed(shapes: list[Sprite], choices: Values, x: Values, y: Values) -> list[Sprite]:
    chosen = choices.astype(int)
    corners = np.array([shape.top_left for shape in shapes])[chosen]
    surfaces = [shapes[each].surface for each in chosen.tolist()]
    columns, rows = (corners + np.stack([x, y], axis=1)).astype(int).T.tolist()
    return list(map(Sprite, surfaces, zip(columns, rows, strict=True)))


@lru_cache(maxsize=64)
def _streaks(lean: int, unit: float) -> list[Sprite]:
    """From the farthest to the nearest, with their heads at (0, 0)."""
    streaks = []
    for depth in range(DEPTHS):
        angle, length = lean * LEAN_STEP_RAD, (15 + 7 * depth) * unit
        x, y = -length * math.sin(angle), -length * math.cos(angle)
        corner = math.floor(min(x, 0)) - 2, math.floor(y) - 2
        sketch = Sketch(corner, (math.ceil(abs(x)) + 5, math.ceil(-y) + 5))
        for share in np.linspace(1, 0.1, 10).tolist():
            opacity = (1.1 - share) * (0.36 + 0.14 * depth)
            sketch.line(
                [(share * x, share * y), (0, 0)], (0.6 + 0.15 * depth) * unit, WATER, opacity
            )
        streaks.append(sketch.sprite())
    return streaks


@lru_cache(maxsize=4)
def _ripples(unit: float) -> list[Sprite]:
    """From the youngest to the oldest."""
    ripples = []
    for age in np.linspace(0, 0.85, AGES).tolist():
        radius = (1 + 4 * age) * unit
        sketch = Sketch.centred(radius + unit)
        sketch.ring(radius, 0.5 * unit, WATER, 0.36 * (1 - age))
        ripples.append(sketch.sprite())
    return ripples


@lru_cache(maxsize=4)
def _flakes(unit: float) -> list[Sprite]:
    """For each depth, from the faintest to the brightest."""
    flakes = []
    for depth in range(DEPTHS):
        radius = (0.9 + 0.5 * depth) * unit
        for opacity in np.linspace(0.1, 0.55 + 0.17 * depth, AGES).tolist():
            sketch = Sketch.centred(1.7 * radius)
            for size, share in ((1.7, 0.1), (1.2, 0.35), (0.8, 1.0)):
                sketch.disc((0, 0), size * radius, palette.WHITE, share * opacity)
            flakes.append(sketch.sprite())
    return flakes
