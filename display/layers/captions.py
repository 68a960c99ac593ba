"""The score, the status and the clock along the top edge, and the banner across the middle."""

import math
from functools import lru_cache

import numpy as np

from mrtable.display import palette
from mrtable.display.paint.colours import Colour, mix, shade
from mrtable.display.paint.lettering import text_width
from mrtable.display.paint.sketch import Sketch
from mrtable.display.paint.sprites import Sprite
from mrtable.mr_core.scene import Scene

LAST_SECONDS = 10
PALE = mix(palette.GREY, palette.WHITE, 0.6)


def caption_sprites(scene: Scene, size_px: tuple[int, int]) -> list[Sprite]:
    captions = [
        (f"{team} {round(points, 1) + 0:.10g}", _team_colour(team))
        for team, points in scene.score.items()
    ]
    if math.isfinite(scene.seconds_left):
        # Ticks add up to a hair over a whole second.
        seconds = max(0, math.ceil(scene.seconds_left - 1e-6))
        colour = palette.AMBER if seconds <= LAST_SECONDS else palette.WHITE
        captions.append((f"{seconds // 60}:{seconds % 60:02}", colour))
    if scene.status:
        captions.append((scene.status, PALE))

    height = max(12, round(min(size_px[0] / 64, size_px[1] / 36)))
    pills = [_pill(words, colour, height).surface for words, colour in captions]
    x = (size_px[0] - sum(pill.get_width() for pill in pills)) // 2
    sprites = []
    for pill in pills:
        sprites.append(Sprite(pill, (x, height // 6)))
        x += pill.get_width()
    if scene.banner:
        sprites.append(_banner(scene.banner, size_px))
    return sprites


def _team_colour(team: str) -> Colour:
    return mix(shade(palette.TEAMS.get(team, palette.GREY), 1.3), palette.WHITE, 0.3)


@lru_cache(maxsize=32)
def _pill(words: str, colour: Colour, height: int) -> Sprite:
    letters = 0.86 * height
    # Whole steps of width keep the row from shuffling as the digits change.
    width = math.ceil(text_width(words, letters) / height * 2 + 2.2) * height // 2
    spine = [(0.6 * height, height / 2), (width - 0.6 * height, height / 2)]
    sketch = Sketch((0, 0), (width, height))
    sketch.line(spine, height - 1, palette.KERB, 0.9)
    sketch.line(spine, height - 3, palette.INK, 0.8)
    sketch.text(words, (width / 2, 0.53 * height), letters, colour)
    return sketch.sprite()


@lru_cache(maxsize=4)
def _banner(words: str, size_px: tuple[int, int]) -> Sprite:
    """A dark band with muted letters: a bright one would outshine the tags."""
    width, height = size_px[0], max(16, size_px[1] // 11)
    top = (size_px[1] - height) // 2
    sketch = Sketch((0, top), (width, height))
    band = np.array([(0, top), (width, top), (width, top + height), (0, top + height)])
    sketch.polygon(band, palette.INK, 0.86)
    for edge in (band[:2], band[2:]):
        sketch.line(edge, height / 24, shade(palette.AMBER, 0.55))
    letters = 0.6 * height
    letters *= min(1.0, 0.92 * width / max(1.0, text_width(words, letters)))
    sketch.text(words, (width / 2, top + 0.52 * height), letters, shade(palette.AMBER, 0.8))
    return sketch.sprite()
