"""The names of zones."""

import math
from functools import lru_cache

import numpy as np
import pygame

from mrtable.display import palette
from mrtable.display.layers.ground.zones import zone_colour
from mrtable.display.paint.colours import Colour, mix
from mrtable.display.paint.lettering import text_width
from mrtable.display.paint.outlines import following
from mrtable.display.paint.projection import Points, Projection
from mrtable.display.paint.sketch import Sketch
from mrtable.display.paint.sprites import Sprite
from mrtable.mr_core.scene import Zone

UNSIGNED = ("refuge", "fuel")
SIGN_HEIGHT_M = 0.0095
SMALLEST_SIGN_PX = 9
CAPTION_SHARE = 0.04
"""Of the picture's height, along the top, where the score would cover a sign."""


def sign_sprites(zones: tuple[Zone, ...], projection: Projection) -> list[Sprite]:
    """Each hangs on its zone's top edge, since zones that lie within others share a centre."""
    height = max(SMALLEST_SIGN_PX, round(SIGN_HEIGHT_M * projection.px_per_m))
    table = pygame.Rect(projection.field_box)
    picture_width, picture_height = projection.size_px
    captions = pygame.Rect(picture_width / 3, 0, picture_width / 3, CAPTION_SHARE * picture_height)
    taken, sprites = [captions], []
    for zone in zones:
        outline = projection.points(zone.outline)
        low, high = outline.min(axis=0), outline.max(axis=0)
        if zone.kind in UNSIGNED or not table.inflate(4, 4).colliderect(*low, *(high - low + 1)):
            continue
        sign = _sign(zone.kind.replace("_", " "), zone_colour(zone.kind), height)
        box = sign.get_rect(center=_top_of(outline).tolist()).clamp(table)
        while (covered := box.collidelist(taken)) >= 0:
            box.top = taken[covered].bottom + 1
        taken.append(box)
        sprites.append(Sprite(sign, box.topleft))
    return sprites


def _top_of(outline: Points) -> Points:
    middles = (outline + following(outline)) / 2
    top: Points = middles[np.argmin(middles[:, 1])]
    return top


@lru_cache(maxsize=64)
def _sign(words: str, colour: Colour, height: int) -> pygame.Surface:
    letters = 0.92 * height
    width = math.ceil(text_width(words, letters)) + height
    spine = [(height / 2, height / 2), (width - height / 2, height / 2)]
    sketch = Sketch((0, 0), (width, height))
    sketch.line(spine, height - 1, colour, 0.7)
    sketch.line(spine, 0.88 * height - 1, palette.INK, 0.92)
    sketch.text(words, (width / 2, 0.51 * height), letters, mix(colour, palette.WHITE, 0.5))
    return sketch.sprite().surface
