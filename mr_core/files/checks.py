"""What must hold between the parts of a scenario, beyond each key's own type and range."""

from collections.abc import Iterator, Sequence

import shapely

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.hazards.conditions import ZoneEntry
from mrtable.mr_core.files.hazards.sensors import Sensor
from mrtable.mr_core.files.profile import Profile
from mrtable.mr_core.files.rig import check_unique
from mrtable.mr_core.files.scenario import Scenario
from mrtable.mr_core.geometry.shapes import (
    FACADE_THICKNESS,
    debris_polygon,
    solid_polygons,
    table_polygon,
)

# Things may be typed as exactly touching.
_TOUCH = 1e-6


def check_scenario(scenario: Scenario, profiles: Sequence[Profile]) -> None:
    """`profiles` has one entry per robot. Raises InputError, starting with the key."""
    if not scenario.robots:
        raise InputError("robots: empty. Add a [[robots]] table with an id.")
    check_unique("robots", "id", [robot.id for robot in scenario.robots])
    check_unique("sensors", "name", [sensor.reading for sensor in scenario.sensors])
    _check_outlines(scenario)
    _check_ranges(scenario)
    _check_zones(scenario)
    _check_sensors(scenario)
    solids = solid_polygons(scenario)
    discs = dict(_discs(scenario, profiles))
    debris = {f"debris[{i}].at": debris_polygon(d) for i, d in enumerate(scenario.debris)}
    standing = _points(scenario, "victims", "refuges", "gas")
    anywhere = _points(scenario, "landmarks", "fires", "radiation", "lamps")
    _check_on_table(scenario, discs | debris | standing | anywhere)
    _check_apart(discs | debris | standing, solids)
    _check_apart(discs, discs | debris)


def zone_polygon(zone: ZoneEntry) -> shapely.Polygon:
    if zone.outline:
        return shapely.Polygon(zone.outline)
    return shapely.Point(zone.at).buffer(zone.radius)


def _points(scenario: Scenario, *sections: str) -> dict[str, shapely.Geometry]:
    return {
        f"{section}[{index}].at": shapely.Point(entry.at)
        for section in sections
        for index, entry in enumerate(getattr(scenario, section))
    }


def _discs(
    scenario: Scenario, profiles: Sequence[Profile]
) -> Iterator[tuple[str, shapely.Geometry]]:
    for index, (robot, profile) in enumerate(zip(scenario.robots, profiles, strict=True)):
        if robot.pose:
            yield f"robots[{index}].pose", shapely.Point(robot.pose[:2]).buffer(profile.radius)
    for index, ball in enumerate(scenario.balls):
        yield f"balls[{index}].at", shapely.Point(ball.at).buffer(ball.radius)


def _check_outlines(scenario: Scenario) -> None:
    for index, wall in enumerate(scenario.walls):
        if len(set(wall.points)) < 2:
            raise InputError(f"walls[{index}].points: all the same. Give two different points.")
    for section in ("buildings", "fuel"):
        for index, entry in enumerate(getattr(scenario, section)):
            polygon = shapely.Polygon(entry.outline)
            if not polygon.is_valid or polygon.buffer(-FACADE_THICKNESS).is_empty:
                raise InputError(
                    f"{section}[{index}].outline: crosses itself or is under "
                    f"{2000 * FACADE_THICKNESS:g} mm wide. List the corners in order round it."
                )


def _check_zones(scenario: Scenario) -> None:
    for index, zone in enumerate(scenario.zones):
        given = [key for key in ("outline", "at", "radius") if getattr(zone, key) is not None]
        if given not in (["outline"], ["at", "radius"]):
            raise InputError(
                f"zones[{index}]: has {' and '.join(given) or 'no shape'}. "
                "Give either an outline, or at and radius."
            )
        shape = zone_polygon(zone)
        if not shape.is_valid:
            raise InputError(
                f"zones[{index}].outline: crosses itself or has no area. "
                "List the corners in order round it."
            )
        if not shape.intersection(table_polygon(scenario)).area:
            raise InputError(f"zones[{index}].{given[0]}: at {_place(shape)} it is off the table.")


def _check_sensors(scenario: Scenario) -> None:
    usual, ceiling = Sensor("mox"), scenario.air.ceiling
    for index, sensor in enumerate(scenario.sensors):
        key = f"sensors[{index}]"
        if sensor.reading in ("temp", "gas", "rad", "dose") and sensor.reading != sensor.field:
            raise InputError(
                f'{key}.name: every robot has a "{sensor.reading}". Give another name.'
            )
        if sensor.kind != "mox" and sensor.model != usual.model:
            raise InputError(f'{key}.model: only a "mox" has one. Remove it.')
        if sensor.kind != "field" and sensor.field:
            raise InputError(f'{key}.field: only kind = "field" has one. Remove it.')
        if ceiling and sensor.height > ceiling:
            raise InputError(f"{key}.height: above air.ceiling. Give at most {ceiling:g}.")


def _check_ranges(scenario: Scenario) -> None:
    for index, sprinkler in enumerate(scenario.sprinklers):
        if sprinkler.stop <= sprinkler.start:
            raise InputError(f"sprinklers[{index}].stop: not after its start. Give a later time.")
    for key in scenario.randomise.__struct_fields__:
        bounds = getattr(scenario.randomise, key)
        if isinstance(bounds, tuple) and bounds[0] > bounds[1]:
            raise InputError(f"randomise.{key}: found {list(bounds)}. Put the lower bound first.")


def _place(shape: shapely.Geometry) -> str:
    return f"({round(shape.centroid.x, 4) + 0:g}, {round(shape.centroid.y, 4) + 0:g})"


def _check_on_table(scenario: Scenario, shapes: dict[str, shapely.Geometry]) -> None:
    table = table_polygon(scenario).buffer(_TOUCH)
    width, height = scenario.table.size
    for key, shape in shapes.items():
        if not table.contains(shape):
            raise InputError(
                f"{key}: at {_place(shape)} it is not wholly on the table. Keep it within "
                f"{width / 2:g} m of the centre in x and {height / 2:g} m in y."
            )


def _check_apart(shapes: dict[str, shapely.Geometry], others: dict[str, shapely.Geometry]) -> None:
    names = list(others)
    tree = shapely.STRtree([other.buffer(-_TOUCH) for other in others.values()])
    for key, shape in shapes.items():
        for index in sorted(tree.query(shape, "intersects")):
            if names[index] != key:
                other = names[index].partition(".")[0]
                raise InputError(f"{key}: at {_place(shape)} it is inside {other}. Move it clear.")
