"""Robots: a ring in the colour of the role, a pointer, a team badge with the id, and a status."""

import math
from functools import lru_cache

import numpy as np

from mrtable.display import palette
from mrtable.display.paint.colours import Colour, mix, rgb, shade
from mrtable.display.paint.lettering import text_width
from mrtable.display.paint.projection import Projection
from mrtable.display.paint.sketch import Sketch, arc
from mrtable.display.paint.sprites import STAMP_SAMPLES, Sprite, Stamp, with_halo
from mrtable.mr_core.pose import Point
from mrtable.mr_core.scene import RobotFigure

PARALLAX_GLASS_M = 0.013
"""How far from its robot the camera may see a tag that is 25 mm above the glass."""
DIM_COLOUR = rgb(0x0A0F1A)
DIM_OPACITY = 0.76
"""Lets pushed debris show faintly, yet holds pure white below a paper tag's grey level of 90."""
SMALLEST_MARK_PX = 4.0
STATUS_BADGES = {
    "lost": ("?", palette.AMBER),
    "down": ("off", palette.GREY),
    "trapped": ("SOS", palette.AMBER),
}
OTHER_STATUS_BADGE = ("!", palette.YELLOW)
ORIGIN = (0.0, 0.0)


def dim_radius(robot: RobotFigure, projection: Projection) -> float:
    """Reaches the corners of a square tag as wide as the robot, wherever parallax puts it."""
    return math.sqrt(2) * robot.radius + PARALLAX_GLASS_M / projection.glass_per_table


def ring_radius(robot: RobotFigure, projection: Projection) -> float:
    if robot.physical:
        return dim_radius(robot, projection) + 0.1 * robot.radius
    return 1.3 * robot.radius


def mark_size(robot: RobotFigure, projection: Projection) -> float:
    """The radius of a badge, in table metres."""
    return max(0.42 * robot.radius, SMALLEST_MARK_PX / projection.px_per_m)


def figure_sprites(robot: RobotFigure, projection: Projection) -> list[Sprite]:
    centre = projection.point(robot.x, robot.y)
    colour = palette.ROLES.get(robot.role, palette.ANY_ROLE)
    if robot.status == "down":
        colour = shade(palette.GREY, 0.7)
    radius, mark = ring_radius(robot, projection), mark_size(robot, projection)
    nose = projection.point(
        robot.x + radius * math.cos(robot.heading), robot.y + radius * math.sin(robot.heading)
    )
    sprites = [
        _ring(radius, mark, colour, robot.status, projection).at(centre),
        _pointer(mark, colour, projection).turned(nose, robot.heading),
    ]
    if not robot.physical:
        sprites.append(_body(robot.radius, colour, projection).turned(centre, robot.heading))
    return sprites


def dim_sprite(robot: RobotFigure, projection: Projection) -> Sprite:
    disc = _dim_disc(dim_radius(robot, projection), robot.radius, projection)
    return disc.at(projection.point(robot.x, robot.y))


def id_sprite(robot: RobotFigure, centre: Point, projection: Projection) -> Sprite:
    """Red is round and blue is square."""
    colour = palette.TEAMS.get(robot.team, palette.OTHER_TEAM)
    size = mark_size(robot, projection) * (1.0 if robot.physical else 1.2)
    badge = _badge(str(robot.id), palette.WHITE, colour, robot.team == "blue", size, projection)
    return badge.at(centre)


def status_sprite(robot: RobotFigure, centre: Point, projection: Projection) -> Sprite:
    sign, colour = STATUS_BADGES.get(robot.status, OTHER_STATUS_BADGE)
    size = mark_size(robot, projection)
    return _badge(sign, palette.INK, colour, False, size, projection).at(centre)


@lru_cache(maxsize=32)
def _ring(
    radius_m: float, mark_m: float, colour: Colour, status: str, projection: Projection
) -> Stamp:
    radius, width = radius_m * projection.px_per_m, 0.26 * mark_m * projection.px_per_m
    sketch = Sketch.centred(radius + (7 if status == "trapped" else 4) * width)
    if status == "lost":
        for start in np.radians(np.arange(0, 360, 30)).tolist():
            sketch.line(arc(radius, start, start + 0.28, 6), width, colour)
    else:
        sketch.ring(radius, width, colour)
    if status == "trapped":
        tape = radius + 1.8 * width
        sketch.ring(tape, 2.4 * width, palette.INK)
        for start in np.radians(np.arange(0, 360, 24)).tolist():
            inner = arc(tape - width, start, start + 0.21, 4)
            outer = arc(tape + width, start + 0.29, start + 0.08, 4)
            sketch.polygon(np.concatenate([inner, outer]), palette.AMBER)
    glow = with_halo(sketch.image(STAMP_SAMPLES), colour, 1.0, 1.5 * width * STAMP_SAMPLES)
    return Stamp(glow, projection)


@lru_cache(maxsize=32)
def _pointer(mark_m: float, colour: Colour, projection: Projection) -> Stamp:
    size = mark_m * projection.px_per_m
    sketch = Sketch.centred(1.1 * size)
    sketch.polygon(np.array([(1.05, 0), (-0.05, 0.75), (-0.05, -0.75)]) * size, colour)
    return sketch.stamp(projection)


@lru_cache(maxsize=32)
def _body(radius_m: float, colour: Colour, projection: Projection) -> Stamp:
    radius = radius_m * projection.px_per_m
    shell = rgb(0x39445C)
    sketch = Sketch.centred(radius)
    sketch.disc(ORIGIN, radius, mix(shell, palette.WHITE, 0.3))
    sketch.disc(ORIGIN, 0.92 * radius, shell)
    for side in (-0.72, 0.72):
        wheel = np.array([(-0.3, side), (0.3, side)]) * radius
        sketch.line(wheel, 0.24 * radius, palette.INK)
    sketch.line(arc(0.75 * radius, -0.55, 0.55, 12), 0.15 * radius, colour)
    return sketch.stamp(projection)


@lru_cache(maxsize=8)
def _dim_disc(radius_m: float, body_m: float, projection: Projection) -> Stamp:
    radius = radius_m * projection.px_per_m
    sketch = Sketch.centred(radius + 1)
    # The extra pixel puts the smoothed edge outside the radius.
    sketch.disc(ORIGIN, radius + 1, DIM_COLOUR, DIM_OPACITY)
    sketch.disc(ORIGIN, body_m * projection.px_per_m, palette.PAVEMENT)
    return sketch.stamp(projection)


@lru_cache(maxsize=128)
def _badge(
    words: str, ink: Colour, colour: Colour, is_square: bool, size_m: float, projection: Projection
) -> Stamp:
    size = size_m * projection.px_per_m
    sketch = Sketch.centred(1.15 * size)
    if is_square:
        corners = arc(size, math.pi / 4, math.pi / 4 + math.tau, 4)
        sketch.line(corners * 0.9, 0.8 * size, palette.INK)
        sketch.line(corners * 0.9, 0.55 * size, colour)
        sketch.polygon(corners * 0.9, colour)
    else:
        sketch.disc(ORIGIN, 1.13 * size, palette.INK)
        sketch.disc(ORIGIN, size, colour)
    height = 2 * size * min(1.0, 1.5 * size / text_width(words, 2 * size))
    sketch.text(words, (0, 0.04 * height), height, ink)
    return sketch.stamp(projection)
