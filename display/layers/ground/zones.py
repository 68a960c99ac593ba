"""What is painted on the ground."""

import zlib
from functools import lru_cache

import numpy as np

from mrtable.display import palette
from mrtable.display.layers.ground.textures import TEXTURES, Patch
from mrtable.display.paint.colours import Colour, mix
from mrtable.display.paint.outlines import edge_lengths, following, girth, inset, long_axes
from mrtable.display.paint.projection import Points, Projection
from mrtable.display.paint.sketch import Sketch, arc
from mrtable.display.paint.sprites import Sprite
from mrtable.mr_core.scene import Outline, Zone

CORDONS = {
    "cold_zone": (palette.SKY, 0.0, 4.0),
    "warm_zone": (palette.AMBER, 6.0, 5.0),
    "hot_zone": (palette.VERMILION, 14.0, 3.0),
}
"""A colour, and the millimetres of each dash and gap: the more solid, the more dangerous."""
VENTS = {"inlet": palette.SKY, "outlet": mix(palette.GREY, palette.WHITE, 0.5)}
OVER_SOLIDS = ("unstable_structure", *CORDONS, *VENTS)
"""These mark walls and buildings, or run across them."""
LEVEL_STEPS = 10
"""A zone is redrawn only when its level has changed by a step."""
CLOSE_GIRTH_MM = 55
WIDEST_SPREAD = 3.0
SMALLEST_MM_PX = 0.6
"""Patterns are drawn no finer than this, or a wide table would need countless specks."""


def zone_colour(kind: str) -> Colour:
    if kind in TEXTURES:
        return TEXTURES[kind].colour
    return CORDONS[kind][0] if kind in CORDONS else VENTS.get(kind, palette.GREY)


def zone_sprite(zone: Zone, projection: Projection) -> Sprite:
    level = round(min(1.0, max(0.0, zone.level)) * LEVEL_STEPS) / LEVEL_STEPS
    return _zone_sprite(zone.kind, zone.outline, 0.35 + 0.65 * level, projection)


@lru_cache(maxsize=64)
def _zone_sprite(kind: str, corners: Outline, strength: float, projection: Projection) -> Sprite:
    outline = projection.points(corners)
    mm = projection.px_per_m / 1000
    pattern_mm = max(mm, SMALLEST_MM_PX)
    if kind in VENTS:
        return _vent(kind, outline, pattern_mm, strength, projection)
    sketch = Sketch.around(outline, 0, projection.size_px)
    if kind == "refuge":
        _refuge(sketch, outline, mm)
    elif kind == "fuel":
        _fuel(sketch, outline, mm)
    elif kind in CORDONS:
        _cordon(sketch, outline, pattern_mm, kind, strength)
    elif kind in TEXTURES:
        _textured(sketch, outline, pattern_mm, kind, strength, projection)
    else:
        sketch.polygon(outline, palette.GREY, 0.12 * strength)
        sketch.line(outline, 1.2 * mm, palette.GREY, 0.6 * strength, closed=True)
    sketch.trim_to(outline)
    return sketch.sprite()


def _refuge(sketch: Sketch, outline: Points, mm: float) -> None:
    green = palette.GREEN
    sketch.polygon(outline, green, 0.09)
    for depth in range(12, 0, -1):
        sketch.line(outline, 2 * depth * mm, green, 0.09 + 0.2 * 0.72**depth, closed=True)
    sketch.line(outline, 1.2 * mm, green, 0.75, closed=True)
    brackets = inset(outline, min(3.5 * mm, girth(outline) / 8))
    for start, end, length in zip(
        brackets, following(brackets), edge_lengths(brackets), strict=True
    ):
        arm = (end - start) * min(0.25, 9 * mm / length)
        sketch.line([start, start + arm], 1.1 * mm, green, 0.85)
        sketch.line([end, end - arm], 1.1 * mm, green, 0.85)

    centre, size = outline.mean(axis=0), min(16 * mm, 0.4 * girth(outline))
    sketch.line(arc(size) + centre, 0.07 * size, green, 0.5)
    bar = np.array([(-0.6, -0.19), (0.6, -0.19), (0.6, 0.19), (-0.6, 0.19)]) * size
    sketch.polygon(centre + bar, green, 0.5)
    sketch.polygon(centre + bar[:, ::-1], green, 0.5)
    sketch.text("R E F U G E", (centre[0], centre[1] + 1.45 * size), 0.55 * size, green)


def _fuel(sketch: Sketch, outline: Points, mm: float) -> None:
    sketch.polygon(outline, palette.AMBER, 0.06)
    (left, top), (right, bottom) = outline.min(axis=0), outline.max(axis=0)
    for x in np.arange(left - (bottom - top), right, 8 * mm):
        sketch.line([(x, bottom), (x + bottom - top, top)], 2 * mm, palette.AMBER, 0.16)
    sketch.line(outline, 1.2 * mm, palette.AMBER, 0.4, closed=True)


def _textured(
    sketch: Sketch, outline: Points, mm: float, kind: str, strength: float, projection: Projection
) -> None:
    colour, wash, cover, is_ground = TEXTURES[kind]
    # Weather covers the whole table, where close symbols would drown the game.
    spread = (
        1.0 if is_ground else min(WIDEST_SPREAD, max(1.0, girth(outline) / (CLOSE_GIRTH_MM * mm)))
    )
    low, high = np.clip([outline.min(axis=0), outline.max(axis=0)], 0, projection.size_px)
    random = np.random.default_rng(zlib.crc32(kind.encode()))
    sketch.polygon(outline, colour, wash * strength / spread)
    cover(Patch(sketch, low, high, mm, colour, strength / spread**0.4, spread, random))
    sketch.line(outline, 1.2 * mm, colour, 0.65 * strength, closed=True)


def _cordon(sketch: Sketch, outline: Points, mm: float, kind: str, strength: float) -> None:
    colour, dash, gap = CORDONS[kind]
    for depth in range(8, 0, -1):
        sketch.line(outline, 2 * depth * mm, colour, 0.26 * 0.68**depth * strength, closed=True)
    ring = np.concatenate([outline, outline[:1]])
    distances = np.concatenate([[0], edge_lengths(outline).cumsum()])
    for start in np.arange(0, distances[-1], (dash + gap) * mm):
        along = start + np.linspace(0, dash * mm, 8)
        points = np.stack([np.interp(along, distances, each) for each in ring.T], axis=1)
        sketch.line(points, 2.6 * mm, colour, 0.9 * strength)


def _vent(kind: str, outline: Points, mm: float, strength: float, projection: Projection) -> Sprite:
    """Arrowheads on the side that faces the table's middle: inwards for an inlet."""
    sketch = Sketch.around(outline, 14 * mm, projection.size_px)
    along, across = long_axes(outline)
    centre = outline.mean(axis=0)
    inwards = across if across @ (np.divide(projection.size_px, 2) - centre) >= 0 else -across
    length, thickness = np.ptp(outline @ along), np.ptp(outline @ across)
    head = np.array([-along - inwards, 0 * along, along - inwards]) * 2.6 * mm
    count = max(1, round(length / (16 * mm)))
    for share in (np.arange(count) + 0.5) / count - 0.5:
        for depth, opacity in ((6, 0.8), (10, 0.4)):
            tip = centre + share * length * along + (thickness / 2 + depth * mm) * inwards
            points = tip + head if kind == "inlet" else tip - head - 2.6 * mm * inwards
            sketch.line(points, 0.9 * mm, VENTS[kind], opacity * strength)
    sketch.polygon(outline, VENTS[kind], 0.3 * strength)
    sketch.line(outline, 0.9 * mm, VENTS[kind], 0.9 * strength, closed=True)
    return sketch.sprite()
