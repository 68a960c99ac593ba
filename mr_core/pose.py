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
