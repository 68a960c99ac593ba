"""The light of lamps and of explosions."""

import math
from functools import lru_cache

import numpy as np
import pygame

from mrtable.display import palette
from mrtable.display.paint.colours import Ramp, colourise, mix, ramp, rgb
from mrtable.display.paint.noise import TILE, clouds
from mrtable.display.paint.projection import Projection
from mrtable.display.paint.sprites import Sprite, as_surface, lay, resized
from mrtable.mr_core.scene import Token

LAMP_GLOW_M = 0.05
SMALLEST_BLAST_M = 0.02
BLAST_COLUMNS = 280
"""A blast is worked out on a grid of at most this width."""
FRONT = 230
"""The level of the shock ring, where a level is a distance from the centre."""


def light_sprites(tokens: tuple[Token, ...], projection: Projection) -> list[Sprite]:
    sprites = []
    for token in tokens:
        if token.kind == "lamp" and token.level > 0:
            glow = _lamp_glow(math.ceil(8 * min(1.0, token.level)), projection)
            centre = projection.point(token.x, token.y)
            sprites.append(Sprite(glow, glow.get_rect(center=centre).topleft))
        elif token.kind == "blast" and token.level > 0:
            sprites += _blast(token, projection)
    return sprites


@lru_cache(maxsize=16)
def _lamp_glow(eighths: int, projection: Projection) -> pygame.Surface:
    reach = min(LAMP_GLOW_M * projection.px_per_m, max(projection.size_px))
    line = np.linspace(-1, 1, 2 * math.ceil(reach))
    nearness = np.clip(1 - np.hypot(line, line[:, None]), 0, 1)
    colours = ramp([(0, palette.AMBER, 0.0), (255, palette.LAMPLIGHT, 0.6 * eighths / 8)])
    return as_surface(colourise((255 * nearness**2.6).astype(np.uint8), colours))


def _blast(blast: Token, projection: Projection) -> list[Sprite]:
    level = min(1.0, blast.level)
    # The front starts fast and slows, and the flash is there from the first frame.
    front = max(blast.radius, SMALLEST_BLAST_M) * projection.px_per_m * (1 - 0.75 * level**2)
    x, y = projection.point(blast.x, blast.y)
    reach = front * 255 / FRONT + 1
    box = pygame.Rect(x - reach, y - reach, 2 * reach, 2 * reach).clip(projection.field_box)
    if not box:
        return []
    shrink = math.ceil(max(box.size) / BLAST_COLUMNS)
    across, down = (
        (start - centre + (np.arange(count, dtype=np.float32) + 0.5) * side / count) / front
        for start, centre, side in ((box.left, x, box.width), (box.top, y, box.height))
        for count in [math.ceil(side / shrink)]
    )
    distance = np.sqrt(across**2 + down[:, None] ** 2) * FRONT
    billows = clouds(14, 9)[(down * 60).astype(int) % TILE][:, (across * 60).astype(int) % TILE]
    ragged = distance * (0.6 + billows * np.float32(0.8 / 255))
    image = colourise(np.minimum(distance, 255).astype(np.uint8), _shock_colours(level))
    fireball = colourise(np.clip(ragged, 0, 255).astype(np.uint8), _fireball_colours(level))
    lay(as_surface(image), [Sprite(as_surface(fireball), (0, 0))])
    return [Sprite(as_surface(resized(image, box.size)), box.topleft)]


def _shock_colours(level: float) -> Ramp:
    return ramp(
        [
            (0, palette.AMBER, 0.35 * level),
            (FRONT - 60, palette.AMBER, 0.1 * level),
            (FRONT - 9, palette.LAMPLIGHT, 0.35 * level),
            (FRONT - 2, palette.WHITE, 0.95 * level**0.6),
            (FRONT + 2, palette.LAMPLIGHT, 0.15 * level),
            (255, palette.AMBER, 0.0),
        ]
    )


def _fireball_colours(level: float) -> Ramp:
    ember = rgb(0xB82408)
    return ramp(
        [
            (25, mix(palette.AMBER, rgb(0xFFFDF0), level), min(1.0, 1.5 * level)),
            (65, mix(palette.VERMILION, rgb(0xFFE27A), level), min(1.0, 1.2 * level)),
            (100, mix(ember, rgb(0xFA7E14), level), 0.85 * level),
            (135, ember, 0.0),
        ]
    )
