"""Finished pieces of picture, all in premultiplied BGRA."""

import math
from typing import NamedTuple

import cv2
import numpy as np
import pygame

from mrtable.display.paint.colours import Colour, colourise, ramp
from mrtable.display.paint.projection import Projection
from mrtable.mr_core.ports import Image
from mrtable.mr_core.pose import Point

STAMP_SAMPLES = 2
PHASES = 4
"""A stamp is placed to the nearest quarter of a pixel."""


class Sprite(NamedTuple):
    surface: pygame.Surface
    top_left: tuple[int, int]


def as_surface(image: Image) -> pygame.Surface:
    """Shares the memory of a C-contiguous image."""
    return pygame.image.frombuffer(image.data, (image.shape[1], image.shape[0]), "BGRA")


def lay(target: pygame.Surface, sprites: list[Sprite]) -> None:
    target.fblits(sprites, pygame.BLEND_PREMULTIPLIED)


def resized(image: Image, size: tuple[int, int], method: int = cv2.INTER_LINEAR) -> Image:
    return np.asarray(cv2.resize(image, size, interpolation=method), np.uint8)


def blurred(image: Image, sigma: float) -> Image:
    return np.asarray(cv2.GaussianBlur(image, (0, 0), sigma), np.uint8)


def with_halo(
    image: Image, colour: Colour, opacity: float, sigma: float, offset: tuple[int, int] = (0, 0)
) -> Image:
    """The image over a blurred copy of its own shape: a glow or a shadow."""
    shape = blurred(np.ascontiguousarray(image[..., 3]), sigma)
    halo = colourise(shape, ramp([(0, colour, 0.0), (255, colour, opacity)]))
    both = np.zeros_like(image)
    lay(as_surface(both), [Sprite(as_surface(halo), offset), Sprite(as_surface(image), (0, 0))])
    return both


class Stamp:
    """A figure that is drawn once, then placed anywhere to a fraction of a pixel.

    The master is a square round the figure's centre, with `STAMP_SAMPLES` samples to a pixel.
    """

    def __init__(self, master: Image, projection: Projection) -> None:
        self._master = master
        self._x_stretch = projection.x_px_per_m / projection.px_per_m
        self._y_stretch = projection.y_px_per_m / projection.px_per_m
        stretch = max(self._x_stretch, self._y_stretch)
        self._reach = math.ceil(len(master) / 2 / STAMP_SAMPLES * stretch)
        self._upright: dict[tuple[int, int], pygame.Surface] = {}

    def at(self, centre: Point) -> Sprite:
        x, x_phase = divmod(round(centre[0] * PHASES), PHASES)
        y, y_phase = divmod(round(centre[1] * PHASES), PHASES)
        surface = self._upright.get((x_phase, y_phase))
        if surface is None:
            surface = self._warp(x_phase / PHASES, y_phase / PHASES, 0.0)
            self._upright[x_phase, y_phase] = surface
        return Sprite(surface, (x - self._reach, y - self._reach))

    def turned(self, centre: Point, angle: float) -> Sprite:
        """Turned anticlockwise, as the table is seen."""
        x, y = math.floor(centre[0]), math.floor(centre[1])
        surface = self._warp(centre[0] - x, centre[1] - y, angle)
        return Sprite(surface, (x - self._reach, y - self._reach))

    def _warp(self, x_shift: float, y_shift: float, angle: float) -> pygame.Surface:
        cos, sin = math.cos(angle) / STAMP_SAMPLES, math.sin(angle) / STAMP_SAMPLES
        xx, xy = cos * self._x_stretch, sin * self._x_stretch
        yx, yy = -sin * self._y_stretch, cos * self._y_stretch
        # OpenCV counts from the centre of the first pixel.
        middle = (len(self._master) - 1) / 2
        x = self._reach + x_shift - 0.5 - (xx + xy) * middle
        y = self._reach + y_shift - 0.5 - (yx + yy) * middle
        side = 2 * self._reach + 1
        warped = cv2.warpAffine(self._master, np.array([[xx, xy, x], [yx, yy, y]]), (side, side))
        return as_surface(np.asarray(warped, np.uint8))
