"""Arranges all that moves, so that nothing which matters ends up under a physical robot."""

import math
from collections.abc import Iterator

from mrtable.display.layers.rescued import seated_tokens
from mrtable.display.layers.robots import (
    dim_radius,
    figure_sprites,
    id_sprite,
    mark_size,
    ring_radius,
    status_sprite,
)
from mrtable.display.layers.tokens import ball_sprite, token_radius_px, token_sprites
from mrtable.display.paint.projection import Projection
from mrtable.display.paint.sprites import Sprite
from mrtable.mr_core.pose import Point
from mrtable.mr_core.scene import RobotFigure, Scene, Token

BERTH_BEARINGS = tuple(map(math.radians, (180, 135, -135, 90, -90, 45, -45)))
"""Places round a robot for its badges and its passenger, the best first."""


def moving_sprites(scene: Scene, projection: Projection) -> list[Sprite]:
    below: list[Sprite] = []
    passengers: dict[int, list[Token]] = {}
    for token in seated_tokens(scene, projection):
        carrier = _carrier(token, scene.robots)
        if carrier is None:
            centre = projection.point(token.x, token.y)
            below += token_sprites(token, centre, scene.time_s, projection)
        else:
            passengers.setdefault(carrier.id, []).append(token)

    above = [ball_sprite(ball, projection) for ball in scene.balls]
    dimmed = [(each, dim_radius(each, projection)) for each in scene.robots if each.physical]
    for robot in scene.robots:
        below += figure_sprites(robot, projection)
        berths = _berths(robot, dimmed, projection)
        ring, mark = ring_radius(robot, projection), mark_size(robot, projection)
        for token in passengers.get(robot.id, ()):
            distance = ring + token_radius_px(projection) / projection.px_per_m
            centre = _beside(robot, next(berths), distance, projection)
            above += token_sprites(token, centre, scene.time_s, projection)
        if robot.physical:
            centre = _beside(robot, next(berths), ring + 0.85 * mark, projection)
        else:
            centre = projection.point(robot.x, robot.y)
        above.append(id_sprite(robot, centre, projection))
        if robot.status != "ok":
            centre = _beside(robot, next(berths), ring + 0.85 * mark, projection)
            above.append(status_sprite(robot, centre, projection))
    return below + above


def _carrier(token: Token, robots: tuple[RobotFigure, ...]) -> RobotFigure | None:
    if token.state != "carried" or not robots:
        return None
    nearest = min(robots, key=lambda robot: math.hypot(robot.x - token.x, robot.y - token.y))
    is_aboard = math.hypot(nearest.x - token.x, nearest.y - token.y) <= nearest.radius
    return nearest if is_aboard else None


def _berths(
    robot: RobotFigure, dimmed: list[tuple[RobotFigure, float]], projection: Projection
) -> Iterator[float]:
    """Directions without end: first those on the field and clear of other robots' dim discs."""
    mark = mark_size(robot, projection)
    distance = ring_radius(robot, projection) + mark
    half_width, half_height = projection.field_size[0] / 2, projection.field_size[1] / 2
    directions = [robot.heading + bearing for bearing in BERTH_BEARINGS]
    for direction in directions:
        x, y = robot.x + distance * math.cos(direction), robot.y + distance * math.sin(direction)
        is_on_field = abs(x) + mark < half_width and abs(y) + mark < half_height
        if is_on_field and all(
            other is robot or math.hypot(x - other.x, y - other.y) > radius + mark
            for other, radius in dimmed
        ):
            yield direction
    while True:
        yield from reversed(directions)


def _beside(robot: RobotFigure, direction: float, distance: float, projection: Projection) -> Point:
    return projection.point(
        robot.x + distance * math.cos(direction), robot.y + distance * math.sin(direction)
    )
