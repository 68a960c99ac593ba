"""A vector in a robot's own frame, and a sighting, which is one."""

import math

from msgspec import Struct


class Vector(Struct, frozen=True):
    """Metres ahead of the robot and to its left. Bearings are positive to the left.

    Vectors add, subtract and scale: `(ball + opponent) / 2` is the point between the two.
    """

    ahead: float
    left: float

    @staticmethod
    def polar(distance: float, bearing: float) -> "Vector":
        return Vector(distance * math.cos(bearing), distance * math.sin(bearing))

    @property
    def distance(self) -> float:
        return math.hypot(self.ahead, self.left)

    @property
    def bearing(self) -> float:
        """Radians, -pi..pi; 0 is straight ahead."""
        return math.atan2(self.left, self.ahead)

    @property
    def bearing_deg(self) -> float:
        return math.degrees(self.bearing)

    def unit(self) -> "Vector":
        """One metre long in the same direction; zero stays zero."""
        return self / (self.distance or 1.0)

    def turned(self, angle: float) -> "Vector":
        """Turned to the left by `angle` radians."""
        return Vector.polar(self.distance, self.bearing + angle)

    def __add__(self, other: "Vector") -> "Vector":
        return Vector(self.ahead + other.ahead, self.left + other.left)

    def __sub__(self, other: "Vector") -> "Vector":
        return Vector(self.ahead - other.ahead, self.left - other.left)

    def __mul__(self, factor: float) -> "Vector":
        return Vector(self.ahead * factor, self.left * factor)

    __rmul__ = __mul__

    def __truediv__(self, divisor: float) -> "Vector":
        return Vector(self.ahead / divisor, self.left / divisor)

    def __neg__(self) -> "Vector":
        return self * -1


class Sighting(Vector, frozen=True):
    """Where something is, seen from the robot."""

    kind: str
    id: int
    """A robot's id; for anything else, its place among its kind in the scenario, from 0."""
    value: float = 0.0
    """0..1: a victim's health, a fire's strength, how heavy debris is, 1 for a team-mate."""
    name: str = ""
    """A landmark's name, or a robot's team."""
