"""Walls and debris."""

from functools import lru_cache

import numpy as np

from mrtable.display import palette
from mrtable.display.paint.colours import Colour, mix, shade
from mrtable.display.paint.outlines import following, girth, inset, outward_normals
from mrtable.display.paint.projection import Points, Projection
from mrtable.display.paint.sketch import Sketch
from mrtable.display.paint.sprites import Sprite
from mrtable.mr_core.scene import Field, Solid

STEPS_PER_PX = 4
"""Debris is redrawn only when it has moved by a step: an engine's resting bodies tremble."""
NIGHT_STEPS = 4
NIGHT_DIMMING = 0.5


@lru_cache(maxsize=512)
def wall_sprite(wall: Solid, projection: Projection) -> Sprite:
    foot = projection.points(wall.outline)
    colour = shade(palette.MATERIALS.get(wall.material, palette.OTHER_MATERIAL), 1.45)
    sketch = Sketch.around(foot, 0, projection.size_px)
    crown = inset(foot, min(0.24 * girth(foot), 0.0015 * projection.px_per_m))
    _facets(sketch, foot, crown, colour)
    sketch.trim_to(foot)
    return sketch.sprite()


def debris_sprites(
    debris: tuple[Solid, ...], darkness: Field | None, projection: Projection
) -> list[Sprite]:
    """The lowest first, so that a pile looks like one."""
    step = 1 / (STEPS_PER_PX * projection.px_per_m)
    return [
        _debris_sprite(
            tuple([(round(x / step), round(y / step)) for x, y in piece.outline]),
            piece.material,
            round(piece.top * 1000),
            _light_on(piece, darkness, projection) if darkness else 1.0,
            projection,
        )
        for piece in sorted(debris, key=lambda piece: piece.top)
    ]


def _light_on(piece: Solid, darkness: Field, projection: Projection) -> float:
    """Debris moves, so it is drawn over the night and has to be dimmed by itself."""
    (x, y), (width, height) = piece.outline[0], projection.field_size
    column = min(darkness.columns - 1, max(0, int((0.5 + x / width) * darkness.columns)))
    row = min(darkness.rows - 1, max(0, int((0.5 - y / height) * darkness.rows)))
    level = darkness.levels[row * darkness.columns + column]
    return 1 - NIGHT_DIMMING * round(level / 255 * NIGHT_STEPS) / NIGHT_STEPS


@lru_cache(maxsize=512)
def _debris_sprite(
    steps: tuple[tuple[int, int], ...],
    material: str,
    top_mm: int,
    light: float,
    projection: Projection,
) -> Sprite:
    foot = projection.points(np.divide(steps, STEPS_PER_PX * projection.px_per_m))
    colour = palette.MATERIALS.get(material, palette.OTHER_MATERIAL)
    colour = shade(mix(colour, palette.GREY, 0.15), light * (1.1 + min(top_mm, 30) / 100))
    shadow = (1 + 0.2 * min(max(top_mm, 0), 30)) * projection.px_per_m / 1000
    away = np.multiply(palette.TOWARDS_MOON, -shadow)
    sketch = Sketch.around(np.concatenate([foot, foot + away]), 0, projection.size_px)
    for length, opacity in ((1.0, 0.18), (0.7, 0.35), (0.4, 0.55)):
        sketch.polygon(foot + length * away, palette.BLACK, opacity)
    # The crown leans to the first corner, so that it turns with the piece.
    peak = 0.75 * foot.mean(axis=0) + 0.25 * foot[0]
    _facets(sketch, foot, peak + 0.58 * (foot - peak), colour)
    return sketch.sprite()


def _facets(sketch: Sketch, foot: Points, crown: Points, colour: Colour) -> None:
    faces = np.stack([foot, following(foot), following(crown), crown], axis=1)
    lights = 0.86 + 0.42 * (outward_normals(foot) @ palette.TOWARDS_MOON)
    for face, light in zip(faces, lights.tolist(), strict=True):
        sketch.polygon(face, shade(colour, light))
    sketch.polygon(crown, colour)
