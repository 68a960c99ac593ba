"""The score, the status and the clock along the top edge, and the banner near the middle."""

import math
from functools import lru_cache

from mrtable.display import palette
from mrtable.display.layers.robots import dim_radius
from mrtable.display.paint.colours import Colour, mix, shade
from mrtable.display.paint.lettering import text_width
from mrtable.display.paint.projection import Projection
from mrtable.display.paint.sketch import Sketch
from mrtable.display.paint.sprites import Sprite
from mrtable.mr_core.scene import Scene

LAST_SECONDS = 10
PALE = mix(palette.GREY, palette.WHITE, 0.6)
BANNER_PLACES = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9)
"""Shares of the way down the picture, the best first."""


def caption_sprites(scene: Scene, projection: Projection) -> list[Sprite]:
    size_px = projection.size_px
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
        sprites.append(_banner(scene, projection))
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


def _banner(scene: Scene, projection: Projection) -> Sprite:
    """As near the middle as it can be without lying under physical robots, which dim it."""
    width, height = projection.size_px
    pill = _banner_pill(scene.banner, projection.size_px).surface
    discs = [
        (*projection.point(robot.x, robot.y), dim_radius(robot, projection) * projection.px_per_m)
        for robot in scene.robots
        if robot.physical
    ]

    def robots_over(middle: float) -> int:
        return sum(
            abs(x - width / 2) < radius + pill.get_width() / 2
            and abs(y - middle) < radius + pill.get_height() / 2
            for x, y, radius in discs
        )

    middle = min((share * height for share in BANNER_PLACES), key=robots_over)
    return Sprite(pill, pill.get_rect(center=(width // 2, round(middle))).topleft)


@lru_cache(maxsize=4)
def _banner_pill(words: str, size_px: tuple[int, int]) -> Sprite:
    """Dark, with muted letters: a bright one would outshine the tags."""
    height = max(16, size_px[1] // 18)
    letters = 0.7 * height
    letters *= min(1.0, max(1.0, 0.96 * size_px[0] - height) / max(1.0, text_width(words, letters)))
    width = math.ceil(text_width(words, letters)) + height
    spine = [(height / 2, height / 2), (width - height / 2, height / 2)]
    sketch = Sketch((0, 0), (width, height))
    sketch.line(spine, height - 1, shade(palette.AMBER, 0.65))
    sketch.line(spine, 0.92 * height - 1, palette.INK, 0.9)
    sketch.text(words, (width / 2, 0.52 * height), letters, shade(palette.AMBER, 0.8))
    return sketch.sprite()
