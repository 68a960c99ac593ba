"""Small things: victims, sources of hazard, landmarks, goals and balls."""

import math
from functools import lru_cache

import numpy as np

from mrtable.display import palette
from mrtable.display.paint.colours import Colour, mix
from mrtable.display.paint.lettering import text_width
from mrtable.display.paint.projection import Projection
from mrtable.display.paint.sketch import Sketch, arc
from mrtable.display.paint.sprites import Sprite, Stamp
from mrtable.mr_core.pose import Point
from mrtable.mr_core.scene import Ball, Token

TOKEN_RADIUS_M = 0.007
SMALLEST_TOKEN_PX = 4.0
HEALTH_STEPS = 24
CRITICAL_HEALTH = 0.35
BEACON_STEPS = 24
BEACON_PERIOD_S = 1.6
ORIGIN = (0.0, 0.0)


def token_radius_px(projection: Projection) -> float:
    return max(SMALLEST_TOKEN_PX, TOKEN_RADIUS_M * projection.px_per_m)


def token_sprites(
    token: Token, centre: Point, time_s: float, projection: Projection
) -> list[Sprite]:
    sprites = []
    if token.kind == "victim":
        health = math.ceil(min(1.0, max(0.0, token.level)) * HEALTH_STEPS)
        if token.state not in ("carried", "rescued", "dead"):
            # Each beacon keeps its own time, or the whole city would blink at once.
            phase = (time_s / BEACON_PERIOD_S + 7 * token.x + 11 * token.y) % 1
            beacon = _beacon(int(phase * BEACON_STEPS), projection)
            sprites.append(beacon.at((round(centre[0]), round(centre[1]))))
        sprites.append(_victim(token.state, health, projection).at(centre))
    elif token.kind != "blast":
        sprites.append(_symbol(token.kind, projection).at(centre))
    if token.label:
        label = _label(token.label, projection)
        x, y = label.top_left
        sprites.append(Sprite(label.surface, (x + round(centre[0]), y + round(centre[1]))))
    return sprites


def ball_sprite(ball: Ball, projection: Projection) -> Sprite:
    return _ball(ball.radius, projection).at(projection.point(ball.x, ball.y))


@lru_cache(maxsize=128)
def _victim(state: str, health: int, projection: Projection) -> Stamp:
    size = token_radius_px(projection)
    sketch = Sketch.centred(1.2 * size)
    if state == "rescued":
        sketch.disc(ORIGIN, 0.8 * size, palette.GREEN)
        tick = np.array([(-0.38, 0.02), (-0.1, 0.3), (0.38, -0.26)])
        sketch.line(tick * size, 0.19 * size, palette.INK)
    elif state == "dead":
        sketch.disc(ORIGIN, 0.8 * size, palette.INK, 0.85)
        sketch.ring(0.8 * size, 0.09 * size, palette.GREY, 0.7)
        for slope in (-0.3, 0.3):
            sketch.line(np.array([(-0.3, -slope), (0.3, slope)]) * size, 0.17 * size, palette.GREY)
    else:
        share = health / HEALTH_STEPS
        colour = palette.VERMILION if share < CRITICAL_HEALTH else palette.AMBER
        sketch.disc(ORIGIN, 1.15 * size, palette.INK, 0.92)
        sketch.ring(0.93 * size, 0.2 * size, mix(palette.INK, colour, 0.25))
        if health:
            left = arc(0.93 * size, math.pi / 2, math.pi / 2 - share * math.tau)
            sketch.line(left, 0.2 * size, colour)
        if state == "carried":
            sketch.disc(ORIGIN, 0.74 * size, palette.WHITE)
        _person(sketch, 0.62 * size, palette.INK if state == "carried" else palette.WHITE)
    return sketch.stamp(projection)


def _person(sketch: Sketch, size: float, colour: Colour) -> None:
    sketch.disc((0, -0.68 * size), 0.25 * size, colour)
    arms = [(-0.62, -0.5), (-0.25, -0.18), (0.25, -0.18), (0.62, -0.5)]
    legs = [(-0.33, 0.86), (0, 0.15), (0.33, 0.86)]
    for limbs, width in ((arms, 0.2), (legs, 0.23), ([(0, -0.12), (0, 0.2)], 0.38)):
        sketch.line(np.array(limbs) * size, width * size, colour)


@lru_cache(maxsize=4 * BEACON_STEPS)
def _beacon(step: int, projection: Projection) -> Stamp:
    size, age = token_radius_px(projection), step / BEACON_STEPS
    radius = (1.1 + 1.2 * age) * size
    sketch = Sketch.centred(radius + 0.1 * size)
    sketch.disc(ORIGIN, radius, palette.AMBER, 0.2 * (1 - age))
    sketch.ring(radius, 0.09 * size, palette.AMBER, 0.65 * (1 - age))
    return sketch.stamp(projection)


@lru_cache(maxsize=32)
def _symbol(kind: str, projection: Projection) -> Stamp:
    size = token_radius_px(projection)
    sketch = Sketch.centred(1.3 * size)
    if kind == "radiation_source":
        sketch.disc(ORIGIN, 1.1 * size, palette.INK, 0.9)
        sketch.ring(1.05 * size, 0.1 * size, palette.VIOLET)
        for start in np.radians([0, 120, 240]).tolist():
            blade = arc(size, start, start + math.pi / 3)
            sketch.polygon(np.concatenate([0.84 * blade, 0.27 * blade[::-1]]), palette.VIOLET)
        sketch.disc(ORIGIN, 0.15 * size, palette.VIOLET)
    elif kind == "gas_source":
        diamond, colour = arc(1.2 * size, steps=4), mix(palette.GREEN, palette.WHITE, 0.5)
        sketch.polygon(diamond, palette.INK, 0.9)
        sketch.line(diamond, 0.1 * size, colour)
        for x, y, radius in (
            (-0.32, 0.1, 0.23),
            (0, -0.1, 0.32),
            (0.33, 0.1, 0.23),
            (0, 0.13, 0.2),
        ):
            sketch.disc((x * size, y * size), radius * size, colour)
    elif kind == "lamp":
        for ray in arc(size, steps=8):
            sketch.line([0.7 * ray, ray], 0.11 * size, palette.LAMPLIGHT)
        sketch.disc(ORIGIN, 0.48 * size, palette.LAMPLIGHT)
        sketch.disc(ORIGIN, 0.34 * size, palette.WHITE)
    elif kind == "goal":
        sketch.disc(ORIGIN, 1.1 * size, palette.GREEN, 0.18)
        sketch.ring(1.1 * size, 0.12 * size, palette.GREEN)
        sketch.ring(0.65 * size, 0.12 * size, palette.GREEN)
        sketch.disc(ORIGIN, 0.24 * size, palette.GREEN)
    elif kind == "landmark":
        sketch.polygon(arc(0.8 * size, steps=4), palette.SKY)
        sketch.disc(ORIGIN, 0.22 * size, palette.INK)
    else:
        sketch.disc(ORIGIN, 0.7 * size, palette.INK, 0.85)
        sketch.disc(ORIGIN, 0.55 * size, palette.GREY)
    return sketch.stamp(projection)


@lru_cache(maxsize=128)
def _label(words: str, projection: Projection) -> Sprite:
    """Hangs below a token at (0, 0)."""
    size = token_radius_px(projection)
    height, y = 1.2 * size, 1.95 * size
    half = text_width(words, height) / 2
    sketch = Sketch(
        (-math.ceil(half + size), round(size)), (2 * math.ceil(half + size), 2 * math.ceil(size))
    )
    sketch.line([(-half, y), (half, y)], 1.1 * size, palette.INK, 0.7)
    sketch.text(words, (0, y), height, mix(palette.GREY, palette.WHITE, 0.6))
    return sketch.sprite()


@lru_cache(maxsize=8)
def _ball(radius_m: float, projection: Projection) -> Stamp:
    radius = radius_m * projection.px_per_m
    sketch = Sketch.centred(1.4 * radius)
    x, y = palette.TOWARDS_MOON
    sketch.disc((-0.3 * radius * x, -0.3 * radius * y), radius, palette.BLACK, 0.4)
    for share in np.linspace(0, 0.9, 12).tolist():
        colour = mix(palette.VERMILION, palette.LAMPLIGHT, share)
        sketch.disc(
            (0.45 * share * radius * x, 0.45 * share * radius * y), (1 - share) * radius, colour
        )
    return sketch.stamp(projection)
