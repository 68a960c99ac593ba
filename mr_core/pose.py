"""Places on the table: metres from its centre, x right, y up, angles anticlockwise from +x."""

from typing import NamedTuple

Point = tuple[float, float]


class Pose(NamedTuple):
    x: float
    y: float
    heading: float


def fit_scale(field_size: Point, glass_size: Point) -> float:
    """Metres of glass per table metre, when the field is centred on the glass and fills it."""
    return min(glass_size[0] / field_size[0], glass_size[1] / field_size[1])
