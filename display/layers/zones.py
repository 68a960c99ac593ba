"""What is painted on the ground."""

from functools import lru_cache

import numpy as np

from mrtable.display import palette
from mrtable.display.paint.lettering import text_width
from mrtable.display.paint.outlines import edge_lengths, following, girth, inset
from mrtable.display.paint.projection import Points, Projection
from mrtable.display.paint.sketch import Sketch, arc
from mrtable.display.paint.sprites import Sprite
from mrtable.mr_core.scene import Zone


@lru_cache(maxsize=64)
def zone_sprite(zone: Zone, projection: Projection) -> Sprite:
    outline = projection.points(zone.outline)
    mm = projection.px_per_m / 1000
    sketch = Sketch.around(outline, 0, projection.size_px)
    if zone.kind == "refuge":
        _refuge(sketch, outline, mm)
    elif zone.kind == "fuel":
        _fuel(sketch, outline, mm)
    else:
        _plain(sketch, outline, mm, zone.kind)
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


def _plain(sketch: Sketch, outline: Points, mm: float, name: str) -> None:
    sketch.polygon(outline, palette.GREY, 0.12)
    sketch.line(outline, 1.2 * mm, palette.GREY, 0.6, closed=True)
    if text_width(name, 8 * mm) < np.ptp(outline[:, 0]):
        x, y = outline.mean(axis=0)
        sketch.text(name, (x, y), 8 * mm, palette.GREY)
