"""From the table frame to the picture."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mrtable.mr_core.pose import Point, fit_scale

Points = NDArray[np.float64]


class Projection(NamedTuple):
    """Picture positions run from its top left corner, so the first pixel's centre is (0.5, 0.5)."""

    size_px: tuple[int, int]
    field_size: Point
    x_px_per_m: float
    y_px_per_m: float
    glass_per_table: float

    @classmethod
    def fit(cls, field_size: Point, glass_size: Point, size_px: tuple[int, int]) -> Self:
        scale = fit_scale(field_size, glass_size)
        x_px_per_m = scale * size_px[0] / glass_size[0]
        y_px_per_m = scale * size_px[1] / glass_size[1]
        return cls(size_px, field_size, x_px_per_m, y_px_per_m, scale)

    @property
    def px_per_m(self) -> float:
        """For decoration, which need not tell x from y."""
        return math.sqrt(self.x_px_per_m * self.y_px_per_m)

    @property
    def field_box(self) -> tuple[int, int, int, int]:
        """Left, top, width and height of the field, in whole pixels."""
        left, top = self.point(-self.field_size[0] / 2, self.field_size[1] / 2)
        left, top = round(left), round(top)
        return left, top, max(1, self.size_px[0] - 2 * left), max(1, self.size_px[1] - 2 * top)

    def point(self, x: float, y: float) -> Point:
        return self.size_px[0] / 2 + x * self.x_px_per_m, self.size_px[1] / 2 - y * self.y_px_per_m

    def points(self, table_points: ArrayLike) -> Points:
        scaled = np.asarray(table_points, np.float64) * (self.x_px_per_m, -self.y_px_per_m)
        picture_points: Points = scaled + np.divide(self.size_px, 2)
        return picture_points
