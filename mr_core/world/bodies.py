"""Debris and balls as an episode starts with them."""

import math
from typing import NamedTuple, cast

import shapely

from mrtable.mr_core.files.scenario import MATERIALS, Debris, Scenario
from mrtable.mr_core.geometry.hulls import Hull, set_hull
from mrtable.mr_core.geometry.shapes import debris_polygon, debris_section, placed
from mrtable.mr_core.records import Rows, new_rows, values_of
from mrtable.mr_core.scene import Outline
from mrtable.mr_core.world.entities import ON_THE_TABLE, Body

DENSITY_KG_M3 = {"concrete": 2300, "steel": 7870, "lead": 11350, "water": 1000, "wood": 600}
BALL_MASS = 0.002


class Support(NamedTuple):
    piece: int
    height: float


def overlaps(scenario: Scenario) -> list[list[int]]:
    """For each piece of debris, the earlier ones that it overlaps, and therefore lies above."""
    polygons = [debris_polygon(debris).buffer(-1e-6) for debris in scenario.debris]
    tree = shapely.STRtree(polygons)
    return [
        sorted(other for other in tree.query(polygon, "intersects").tolist() if other < index)
        for index, polygon in enumerate(polygons)
    ]


def supports(scenario: Scenario) -> list[Support]:
    """What each piece of debris lies on: the highest of those that it overlaps."""
    found: list[Support] = []
    for others in overlaps(scenario):
        below = [Support(k, found[k].height + scenario.debris[k].size[2]) for k in others]
        found.append(max(below, key=lambda s: s.height, default=Support(ON_THE_TABLE, 0.0)))
    return found


def debris_mass(debris: Debris) -> float:
    volume: float = debris_polygon(debris).area * debris.size[2]
    return debris.mass or volume * DENSITY_KG_M3[debris.material]


def starting_bodies(scenario: Scenario) -> Rows[Body]:
    """Debris in the scenario's order, then balls."""
    bodies = new_rows(Body, len(scenario.debris) + len(scenario.balls))
    for row, (debris, support) in enumerate(zip(scenario.debris, supports(scenario), strict=True)):
        section = debris_section(debris)
        bodies["x"][row], bodies["y"][row] = debris.at
        bodies["reach"][row] = max(math.hypot(*corner) for corner in section)
        bodies["mass"][row] = debris_mass(debris)
        bodies["top"][row] = support.height + debris.size[2]
        bodies["material"][row] = MATERIALS.index(debris.material)
        set_hull(hulls_of(bodies), row, placed(section, debris.at, debris.angle))
    for row, ball in enumerate(scenario.balls, len(scenario.debris)):
        bodies["x"][row], bodies["y"][row] = ball.at
        bodies["vx"][row], bodies["vy"][row] = ball.velocity
        bodies["reach"][row] = ball.radius
        bodies["mass"][row] = BALL_MASS
        bodies["top"][row] = 2 * ball.radius
    return bodies


def corners_of(bodies: Rows[Body]) -> list[Outline]:
    return [
        tuple(zip(xs[:count], ys[:count], strict=True))
        for count, xs, ys in values_of(hulls_of(bodies), "corners", "x", "y")
    ]


def hulls_of(bodies: Rows[Body]) -> Rows[Hull]:
    return cast(Rows[Hull], bodies["hull"])
