"""Smooth shapes at exact positions: drawn several times too large, then averaged down."""

import math
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from mrtable.display.paint.colours import Colour, premultiplied
from mrtable.display.paint.lettering import lettering
from mrtable.display.paint.projection import Points, Projection
from mrtable.display.paint.sprites import (
    STAMP_SAMPLES,
    Sprite,
    Stamp,
    as_surface,
    lay,
    resized,
)
from mrtable.mr_core.ports import Image
from mrtable.mr_core.pose import Point

FRACTION_BITS = 4
LARGE_AREA_PX = 150_000
"""Above this, a sketch takes fewer samples so as not to hold up a frame."""


class Sketch:
    """A clear sheet over part of the picture. Paint replaces what is under it, even if thin."""

    def __init__(self, top_left: tuple[int, int], size: tuple[int, int]) -> None:
        self.top_left = top_left
        self._size = size
        self._samples = 4 if size[0] * size[1] < LARGE_AREA_PX else 2
        self._sheet = np.zeros((size[1] * self._samples, size[0] * self._samples, 4), np.uint8)

    @classmethod
    def around(cls, points: Points, margin: float, size_px: tuple[int, int]) -> Self:
        """Covers as much of the points as lies on a picture of `size_px`."""
        left, top = np.clip(points.min(axis=0), 0, size_px) - margin - 1
        right, bottom = np.clip(points.max(axis=0), 0, size_px) + margin + 1
        left, top = math.floor(left), math.floor(top)
        return cls((left, top), (math.ceil(right) - left, math.ceil(bottom) - top))

    @classmethod
    def centred(cls, reach: float) -> Self:
        """A square round (0, 0), for a stamp."""
        half = math.ceil(reach) + 1
        return cls((-half, -half), (2 * half, 2 * half))

    def polygon(self, points: ArrayLike, colour: Colour, opacity: float = 1.0) -> None:
        paint = premultiplied(colour, opacity)
        cv2.fillPoly(self._sheet, [self._fixed(points)], paint, shift=FRACTION_BITS)

    def line(
        self,
        points: ArrayLike,
        width: float,
        colour: Colour,
        opacity: float = 1.0,
        *,
        closed: bool = False,
    ) -> None:
        paint = premultiplied(colour, opacity)
        thickness = max(1, round(width * self._samples) - 1)
        cv2.polylines(
            self._sheet, [self._fixed(points)], closed, paint, thickness, shift=FRACTION_BITS
        )

    def disc(self, centre: Point, radius: float, colour: Colour, opacity: float = 1.0) -> None:
        self.polygon(arc(radius) + centre, colour, opacity)

    def ring(self, radius: float, width: float, colour: Colour, opacity: float = 1.0) -> None:
        """Round (0, 0)."""
        self.line(arc(radius), width, colour, opacity)

    def text(self, words: str, centre: Point, height: float, colour: Colour) -> None:
        letters = lettering(words, height * self._samples, colour)
        x = (centre[0] - self.top_left[0]) * self._samples - letters.get_width() / 2
        y = (centre[1] - self.top_left[1]) * self._samples - letters.get_height() / 2
        lay(as_surface(self._sheet), [Sprite(letters, (round(x), round(y)))])

    def trim_to(self, outline: Points) -> None:
        """Wipe off all that lies outside the outline."""
        inside = np.zeros(self._sheet.shape[:2], np.uint8)
        cv2.fillPoly(inside, [self._fixed(outline)], 1, shift=FRACTION_BITS)
        pixels = self._sheet.view(np.uint32)[..., 0]
        pixels *= inside

    def image(self, samples: int = 1) -> Image:
        image = self._sheet
        # OpenCV halves far faster than it divides by four.
        while len(image) > self._size[1] * samples:
            image = resized(image, (image.shape[1] // 2, image.shape[0] // 2), cv2.INTER_AREA)
        return image

    def sprite(self) -> Sprite:
        return Sprite(as_surface(self.image()), self.top_left)

    def stamp(self, projection: Projection) -> Stamp:
        return Stamp(self.image(STAMP_SAMPLES), projection)

    def _fixed(self, points: ArrayLike) -> NDArray[np.int32]:
        return fixed_point(np.subtract(points, self.top_left) * self._samples)


def fixed_point(points: Points) -> NDArray[np.int32]:
    """For OpenCV, which counts from the first pixel's centre, with `FRACTION_BITS`."""
    fixed: NDArray[np.int32] = np.rint((points - 0.5) * 2**FRACTION_BITS).astype(np.int32)
    return fixed


def arc(radius: float, start: float = 0.0, end: float = math.tau, steps: int = 72) -> Points:
    """Points round (0, 0), anticlockwise as the table is seen."""
    angles = np.linspace(start, end, steps + 1)
    points: Points = np.stack([np.cos(angles), -np.sin(angles)], axis=1) * radius
    return points
