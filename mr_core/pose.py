"""Places on the table: metres from its centre, x right, y up, angles anticlockwise from +x."""

import math
from typing import NamedTuple

Point = tuple[float, float]


class Pose(NamedTuple):
    x: float
    y: float
    heading: float


def wrap_angle(angle: float) -> float:
    """The same direction within -pi..pi."""
    return math.remainder(angle, math.tau)


def fit_scale(field_size: Point, glass_size: Point) -> float:
    """Metres of glass per table metre, when the field is centred on the glass and fills it."""
    return min(glass_size[0] / field_size[0], glass_size[1] / field_size[1])
