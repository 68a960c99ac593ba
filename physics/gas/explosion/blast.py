"""What one blast does to the robots, the loose bodies and the fuel that it can see."""

import math

from mrtable.mr_core.geometry.walls import NO_BUILDING, Layout, in_sight
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.records import Floats, Mask, Record, Rows
from mrtable.mr_core.world.entities import Body, Robot

_TNT_JOULES_A_KILOGRAM = 4.184e6
_TNT_YIELD = 0.1
_REACH_M = 10.0  # Of one kilogram of TNT. It grows as the cube root of the charge.
_FIREBALL = 0.5  # As a share of the reach.
_TOP_SPEED = 1.2  # Table metres a second, which slide debris about 0.15 m.
_LIGHT_KG = 0.005  # Anything heavier is thrown with the same energy, and so more slowly.


class Blast(Record):
    x: float
    y: float
    reach: float
    tick: int


def reach_of(joules: float) -> float:
    """In full-size metres."""
    return _REACH_M * math.cbrt(_TNT_YIELD * joules / _TNT_JOULES_A_KILOGRAM)


@kernel
def strike(
    blast: Blast,
    layout: Layout,
    robots: Rows[Robot],
    bodies: Rows[Body],
    fuel: Floats,
    lit: Mask,
) -> None:
    """Also marks which of the places in `fuel` are `lit`."""
    fireball = _FIREBALL * blast.reach
    for robot in robots:
        if _reaches(blast, layout, robot.x, robot.y, fireball + robot.radius):
            robot.active = False
    for body in bodies:
        if _reaches(blast, layout, body.x, body.y, blast.reach):
            run_x, run_y = body.x - blast.x, body.y - blast.y
            distance = max(math.sqrt(run_x**2 + run_y**2), 1e-9)
            speed = _TOP_SPEED * math.sqrt(
                max(0.0, 1 - distance / blast.reach) * min(1.0, _LIGHT_KG / body.mass)
            )
            body.vx += speed * run_x / distance
            body.vy += speed * run_y / distance
    for k in range(len(fuel)):
        lit[k] = _reaches(blast, layout, fuel[k, 0], fuel[k, 1], fireball)


@inline
def _reaches(blast: Blast, layout: Layout, x: float, y: float, reach: float) -> bool:
    near = (x - blast.x) ** 2 + (y - blast.y) ** 2 < reach**2
    return near and in_sight(layout, blast.x, blast.y, x, y, NO_BUILDING)
