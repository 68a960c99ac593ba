"""Whether a scenario's leaks are strong enough for explosions to be worth looking for."""

import math

import numpy as np
import shapely

from mrtable.mr_core.files.scenario import Scenario
from mrtable.mr_core.geometry.shapes import solid_polygons, table_polygon
from mrtable.physics.gas.cloud import Cloud
from mrtable.physics.gas.species import PPM_A_PERCENT, SPECIES


def may_explode(scenario: Scenario, cloud: Cloud) -> bool:
    """Takes the worst of still air, with all filaments on their leaks, and a room's walls."""
    if scenario.air.explosions is not None:
        return scenario.air.explosions
    share_of_limit = 0.0
    for s, entry in enumerate(scenario.gas):
        ages = (np.arange(cloud.leaks["capacity"][s]) + 0.5) / entry.filaments_per_s
        variances = entry.width**2 + entry.growth * ages
        area, gap = _room_round(scenario, entry.at)
        over_ground = np.maximum(
            (1 + np.exp(-2 * gap**2 / variances)) ** 2 / variances, math.tau / area
        )
        upright = np.maximum(
            (1 + np.exp(-2 * entry.height**2 / variances)) / np.sqrt(variances),
            math.sqrt(math.tau) / cloud.ceiling,
        )
        ppm = cloud.leaks["ppm_volume"][s] * (over_ground * upright).sum()
        share_of_limit += ppm / (PPM_A_PERCENT * SPECIES[entry.gas].lower_percent)
    return share_of_limit >= 1


def _room_round(scenario: Scenario, at: tuple[float, float]) -> tuple[float, float]:
    """The area of the open ground that a leak is on, and its distance from that ground's edge."""
    solids = shapely.union_all(list(solid_polygons(scenario).values()))
    rooms, point = shapely.get_parts(table_polygon(scenario).difference(solids)), shapely.Point(at)
    if scenario.randomise.sources:
        return float(shapely.area(rooms).max()), 0.0
    room = min(rooms, key=point.distance)
    return room.area, room.boundary.distance(point)
