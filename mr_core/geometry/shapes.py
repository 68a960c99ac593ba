"""The outlines of a scenario's walls, buildings and debris."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from mrtable.mr_core.files.scenario import Building, Debris, Material, Scenario, WallEntry
from mrtable.mr_core.geometry.walls import NO_BUILDING
from mrtable.mr_core.pose import Point
from mrtable.mr_core.records import Floats
from mrtable.mr_core.scene import Outline

FACADE_THICKNESS = 0.002
FLOOR_HEIGHT = 0.015
GROUND_FLOOR_HEIGHT = 0.03


class Stretch(NamedTuple):
    """A straight piece of wall, by its centre line."""

    start: Point
    end: Point
    thickness: float
    height: float
    material: Material
    building: int = NO_BUILDING

    def outline(self) -> Outline:
        line = shapely.LineString([self.start, self.end])
        return outline_of(line.buffer(self.thickness / 2, cap_style="flat"))


def outline_of(polygon: shapely.Polygon) -> Outline:
    return tuple(shapely.orient_polygons(polygon).exterior.coords[:-1])


def building_height(building: Building) -> float:
    return GROUND_FLOOR_HEIGHT + (building.floors - 1) * FLOOR_HEIGHT


def stretches(scenario: Scenario) -> list[Stretch]:
    found = [stretch for wall in scenario.walls for stretch in wall_stretches(wall)]
    for index, building in enumerate(scenario.buildings):
        # Facades stand inside the outline, so that a street is as wide as it is drawn.
        inner = shapely.Polygon(building.outline).buffer(-FACADE_THICKNESS / 2, join_style="mitre")
        for ring in shapely.get_rings(shapely.get_parts(inner)):
            found += [
                Stretch(
                    *ends, FACADE_THICKNESS, building_height(building), building.material, index
                )
                for ends in _joined(list(ring.coords), FACADE_THICKNESS)
            ]
    return found


def wall_stretches(wall: WallEntry) -> list[Stretch]:
    return [
        Stretch(*ends, wall.thickness, wall.height, wall.material)
        for ends in _joined(wall.points, wall.thickness)
    ]


def _joined(points: Sequence[Point], thickness: float) -> list[tuple[Point, Point]]:
    """The segments of a line, each lengthened at a bend just enough to close its outer corner."""
    corners = [complex(*point) for point, _ in itertools.groupby(points)]
    runs = [(b - a) / abs(b - a) for a, b in itertools.pairwise(corners)]
    closed = corners[0] == corners[-1]

    def overrun(before: int, after: int) -> float:
        if not closed and (before < 0 or after == len(runs)):
            return 0.0
        one, other = runs[before], runs[after % len(runs)]
        half_bend_tangent = abs(other - one) / max(abs(other + one), 1e-9)
        return thickness / 2 * min(1.0, half_bend_tangent)

    starts = [corners[k] - run * overrun(k - 1, k) for k, run in enumerate(runs)]
    ends = [corners[k + 1] + run * overrun(k, k + 1) for k, run in enumerate(runs)]
    return [((a.real, a.imag), (b.real, b.imag)) for a, b in zip(starts, ends, strict=True)]


def debris_section(debris: Debris) -> Floats:
    """Corners round its own centre: a box, or a regular polygon stretched to the size."""
    angles = (np.arange(debris.sides) + 0.5) * math.tau / debris.sides
    corners = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.asarray(corners * debris.size[:2] / np.ptp(corners, axis=0))


def placed(points: Floats, at: Point, angle: float) -> Floats:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.asarray(points @ np.array([[cos, sin], [-sin, cos]]) + at)


def debris_polygon(debris: Debris) -> shapely.Polygon:
    return shapely.Polygon(placed(debris_section(debris), debris.at, debris.angle))


def solid_polygons(scenario: Scenario) -> dict[str, shapely.Geometry]:
    """Each wall and whole building, under its key in the file."""
    walls = {
        f"walls[{index}]": shapely.union_all(
            [shapely.Polygon(stretch.outline()) for stretch in wall_stretches(wall)]
        )
        for index, wall in enumerate(scenario.walls)
    }
    return walls | {
        f"buildings[{index}]": shapely.Polygon(building.outline)
        for index, building in enumerate(scenario.buildings)
    }


def table_polygon(scenario: Scenario) -> shapely.Polygon:
    width, height = scenario.table.size
    return shapely.box(-width / 2, -height / 2, width / 2, height / 2)
