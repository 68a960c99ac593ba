"""Flames and embers: the fire field's heat, torn by turbulence that streams downwind."""

import math
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
import pygame
from numpy.typing import NDArray

from mrtable.display.layers.air.haze import cells
from mrtable.display.paint.colours import colourise, ramp, rgb
from mrtable.display.paint.noise import TILE, clouds, tiled
from mrtable.display.paint.projection import Projection
from mrtable.display.paint.sketch import Sketch
from mrtable.display.paint.sprites import Sprite, as_surface, blurred, resized
from mrtable.mr_core.ports import Image
from mrtable.mr_core.pose import Point
from mrtable.mr_core.scene import Field

FLAME_COLUMNS = 960
"""Flames are worked out on a grid of about this width. Lengths below are in its cells."""
TONGUE = 20
MARGIN = 30
EMBER_FLIGHT = 100
EMBER_SHARE = 0.9
MOST_EMBERS = 120
EMBER_AGES = 6
COLOURS = ramp(
    [
        (14, rgb(0x801000), 0.0),
        (38, rgb(0xB82408), 0.5),
        (70, rgb(0xE8480C), 0.86),
        (115, rgb(0xFA7E14), 0.95),
        (165, rgb(0xFFB630), 1.0),
        (215, rgb(0xFFE27A), 1.0),
        (255, rgb(0xFFF7D0), 1.0),
    ]
)


class Blaze(NamedTuple):
    """A rectangle of the flame grid that holds one fire, or several that are close."""

    box: pygame.Rect
    heat: Image
    grid: NDArray[np.float32]
    """Each cell's own column, and its own row."""


def flame_sprites(fire: Field, wind: Point, time_s: float, projection: Projection) -> list[Sprite]:
    left, top, width, height = projection.field_box
    zoom = max(1, round(max(width, height) / FLAME_COLUMNS))
    size = max(1, width // zoom), max(1, height // zoom)
    unit = max(size) / FLAME_COLUMNS
    speed = math.hypot(*wind)
    downwind = (wind[0] / speed, -wind[1] / speed) if speed > 1e-6 else (0.0, -1.0)
    sprites = []
    for blaze in _blazes(fire, size):
        flames = colourise(_temperature(blaze, downwind, time_s, unit), COLOURS)
        flames = resized(flames, (blaze.box.width * zoom, blaze.box.height * zoom))
        corner = left + blaze.box.left * zoom, top + blaze.box.top * zoom
        sprites.append(Sprite(as_surface(flames), corner))
    return sprites + _embers(fire, downwind, time_s, projection)


@lru_cache(maxsize=4)
def _blazes(fire: Field, size: tuple[int, int]) -> list[Blaze]:
    levels = blurred(cells(fire), 0.75)
    heat = resized(levels, size, cv2.INTER_CUBIC)
    x_cell, y_cell = size[0] / fire.columns, size[1] / fire.rows
    margin = 2 * math.ceil(MARGIN * max(size) / FLAME_COLUMNS)
    boxes: list[pygame.Rect] = []
    for contour in cv2.findContours(cells(fire), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, columns, rows = cv2.boundingRect(contour)
        box = pygame.Rect(x * x_cell, y * y_cell, columns * x_cell, rows * y_cell)
        box = box.inflate(margin + 2 * x_cell, margin + 2 * y_cell).clip((0, 0), size)
        while (touched := box.collidelist(boxes)) >= 0:
            box.union_ip(boxes.pop(touched))
        boxes.append(box)
    return [
        Blaze(
            box,
            heat[box.top : box.bottom, box.left : box.right],
            np.indices((box.height, box.width), np.float32)[::-1],
        )
        for box in boxes
    ]


def _temperature(blaze: Blaze, downwind: Point, time_s: float, unit: float) -> Image:
    # Two textures that slide at different speeds churn, where one would only drift.
    gusts = _turbulence(_texture(11, 14), blaze.box, downwind, 34 * time_s, unit, 0.6)
    licks = _turbulence(_texture(12, 9), blaze.box, downwind, 61 * time_s, unit, 0.65)
    reach = (gusts.astype(np.float32) - 100) * np.float32(TONGUE * unit / 128)
    heat = cv2.remap(
        blaze.heat,
        cv2.scaleAdd(reach, -downwind[0], blaze.grid[0]),
        cv2.scaleAdd(reach, -downwind[1], blaze.grid[1]),
        cv2.INTER_NEAREST,
    )
    churn = cv2.addWeighted(gusts, 0.7, licks, 0.85, -70)
    return np.asarray(cv2.multiply(heat, churn, scale=1 / 175), np.uint8)


def _turbulence(
    texture: Image, box: pygame.Rect, downwind: Point, travel: float, unit: float, squash: float
) -> Image:
    """The texture, drawn out along the wind and carried `travel` of its own pixels down it."""
    x, y = downwind[0] / unit, downwind[1] / unit
    to_texture = np.array([[x * squash, y * squash, 0.0], [-y, x, 0.0]])
    start = to_texture[:, :2] @ box.topleft - (travel, 0.07 * travel)
    least = np.minimum(to_texture[:, :2] * box.size, 0).sum(axis=1)
    to_texture[:, 2] = (start + least) % TILE - least
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    moved = cv2.warpAffine(texture, to_texture, box.size, flags=flags)
    return np.asarray(moved, np.uint8)


@lru_cache(maxsize=2)
def _texture(seed: int, feature: float) -> Image:
    """Covers the grid at any angle, since OpenCV is many times slower when it has to wrap."""
    side = math.ceil(math.sqrt(2) * FLAME_COLUMNS) + TILE + 2
    return tiled(clouds(seed, feature), (side, side))


def _embers(fire: Field, downwind: Point, time_s: float, projection: Projection) -> list[Sprite]:
    """A cell's ember depends on that cell alone, so it flies on when the fire spreads."""
    left, top, width, height = projection.field_box
    luck = _luck(fire.rows * fire.columns)
    hot = np.flatnonzero(cells(fire).ravel() * EMBER_SHARE > luck[0] * 255)
    hot = hot[np.argsort(luck[0, hot])[:MOST_EMBERS]]
    _, phase, pace, veer = luck[:, hot]
    flight, age = np.divmod(time_s * (0.35 + 0.4 * pace) + phase, 1)
    angle = math.atan2(downwind[1], downwind[0]) + 0.8 * np.sin(
        40 * veer + 2.4 * flight + 1.5 * age
    )
    distance = age * (0.5 + pace) * EMBER_FLIGHT * width / FLAME_COLUMNS
    x = left + (hot % fire.columns + 0.5) * width / fire.columns + distance * np.cos(angle)
    y = top + (hot // fire.columns + 0.5) * height / fire.rows + distance * np.sin(angle)
    sparks = _sparks(width)
    return [
        Sprite(sparks[int(each * EMBER_AGES)], (int(column), int(row)))
        for each, column, row in zip(age.tolist(), x.tolist(), y.tolist(), strict=True)
    ]


@lru_cache(maxsize=2)
def _luck(count: int) -> NDArray[np.float64]:
    return np.random.default_rng(13).random((4, count))


@lru_cache(maxsize=4)
def _sparks(field_width_px: int) -> list[pygame.Surface]:
    """From the youngest to the oldest."""
    radius = field_width_px / 1100
    sparks = []
    for youth in np.linspace(1, 0.3, EMBER_AGES).tolist():
        sketch = Sketch.centred(2.6 * radius)
        sketch.disc((0, 0), 2.4 * radius, rgb(0xFF6A14), 0.14 * youth)
        sketch.disc((0, 0), 1.4 * radius, rgb(0xFF8A20), 0.5 * youth)
        sketch.disc((0, 0), 0.8 * radius, rgb(0xFFD880), youth)
        sparks.append(sketch.sprite().surface)
    return sparks
