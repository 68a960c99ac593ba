"""What an agent answers."""

import math

from msgspec import Struct, structs

from mrtable.mr_core.vector import Vector

# Wheel command per radian of bearing. On a micro robot this turns at 5 rad/s per radian,
# which does not overshoot with a tenth of a second between camera and motors.
_STEERING = 0.18
_ARRIVAL_S_AT_TOP_SPEED = 0.1


class Command(Struct, frozen=True, omit_defaults=True):
    """Wheel speeds, each -1..1 of the robot's top speed, and at most one action."""

    left: float = 0.0
    right: float = 0.0
    action: str | None = None
    aim: Vector | None = None

    def __post_init__(self) -> None:
        # Fails here, in the agent's own line, on what is not a number or a name.
        structs.force_setattr(self, "left", float(self.left))
        structs.force_setattr(self, "right", float(self.right))
        if not isinstance(self.action, str | None):
            raise TypeError(f"an action is a name such as 'load', not {self.action!r}")
        if self.aim is not None:
            structs.force_setattr(self, "aim", Vector(float(self.aim.ahead), float(self.aim.left)))

    @staticmethod
    def wheels(left: float, right: float) -> "Command":
        return Command(left, right)

    @staticmethod
    def stop() -> "Command":
        return Command()

    @staticmethod
    def toward(target: Vector, speed: float = 0.6) -> "Command":
        """Turn to a sighting or any vector, drive once facing it, and slow down on arriving."""
        if target.distance == 0:
            return Command()
        facing = max(0.0, math.cos(target.bearing)) ** 4
        forward = min(speed, target.distance / _ARRIVAL_S_AT_TOP_SPEED) * facing
        turn = _STEERING * target.bearing
        forward = min(forward, 1 - abs(turn))
        return Command(forward - turn, forward + turn)

    def doing(self, action: str, aim: Vector | None = None) -> "Command":
        """The same wheels with one of the game's actions, such as "load"."""
        return Command(self.left, self.right, action, aim)
