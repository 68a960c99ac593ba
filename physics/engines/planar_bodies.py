"""How the planar engine's debris and balls slide, and settle against walls and each other."""

import math

from mrtable.mr_core.geometry.hulls import Hull
from mrtable.mr_core.geometry.walls import Layout, edge_gap, wall_gap, walls_within
from mrtable.mr_core.kernels import inline, outlined
from mrtable.mr_core.records import Rows
from mrtable.mr_core.world.entities import Body
from mrtable.physics.engines import contact as surfaces
from mrtable.physics.engines.planar_contacts import (
    SLOP,
    Piece,
    disc_contact,
    give_way,
    hull_contact,
    mobility,
    normal_speed,
    respond,
    shift,
)

_BRAKING = surfaces.FLOOR_FRICTION * surfaces.GRAVITY
_BALL_DRAG = surfaces.BALL_DRAG_PER_S
_BALL_OFF_WALL, _BALL_OFF_DEBRIS = surfaces.BOUNCE_OFF_WALL, surfaces.BOUNCE_OFF_DEBRIS
_RESTING_BALL = 1e-4
BORDERS = 4
"""The table's edges are the last hulls among the walls'."""


@inline
def top_speed(body: Body) -> float:
    """Of any point of it."""
    return abs(body.vx) + abs(body.vy) + abs(body.spin) * body.reach


@outlined
def coast(bodies: Rows[Body], pieces: Rows[Piece], dt: float) -> None:
    """Debris is braked by Coulomb friction, and balls by drag."""
    for row, body in enumerate(bodies):
        if top_speed(body) > 0 and pieces[row].carrier == row:
            speed = math.sqrt(body.vx**2 + body.vy**2 + (body.spin * body.reach) ** 2 / 3)
            if body.hull.corners:
                left = max(0.0, 1 - _BRAKING * dt / speed)
            else:
                left = math.exp(-_BALL_DRAG * dt) if speed > _RESTING_BALL else 0.0
            seconds = dt * (1 + left) / 2
            shift(bodies, pieces, row, body.vx * seconds, body.vy * seconds, body.spin * seconds)
            body.vx, body.vy, body.spin = body.vx * left, body.vy * left, body.spin * left


@outlined
def relax(bodies: Rows[Body], pieces: Rows[Piece], layout: Layout, walls: Rows[Hull]) -> bool:
    """One pass over the bodies that were disturbed. Returns whether any overlapped something."""
    overlapped = False
    for row, piece in enumerate(pieces):
        if piece.disturbed:
            piece.disturbed = False
            for other in range(len(bodies)):
                if (
                    _may_touch(bodies[row], bodies[other])
                    and pieces[other].carrier != piece.carrier
                ):
                    _part(bodies, pieces, row, other)
            _leave_walls(bodies, pieces, row, layout, walls)
            overlapped |= piece.disturbed
    return overlapped


@inline
def _may_touch(body: Body, other: Body) -> bool:
    return (body.x - other.x) ** 2 + (body.y - other.y) ** 2 < (body.reach + other.reach) ** 2


@inline
def _part(bodies: Rows[Body], pieces: Rows[Piece], row: int, other_row: int) -> None:
    body, other = bodies[row], bodies[other_row]
    if other.hull.corners:
        contact = hull_contact(body, other.hull)
    else:
        contact = disc_contact(body, other.x, other.y, other.reach)
    if contact.depth > SLOP:
        balls = (body.hull.corners == 0) + (other.hull.corners == 0)
        bounce = (0.0, _BALL_OFF_DEBRIS, _BALL_OFF_WALL**2)[balls]
        row, other_row = pieces[row].carrier, pieces[other_row].carrier
        body, other = bodies[row], bodies[other_row]
        ease = mobility(body, pieces[row], contact) + mobility(other, pieces[other_row], contact)
        approach = max(0.0, normal_speed(other, contact) - normal_speed(body, contact))
        push, impulse = contact.depth / ease, (1 + bounce) * approach / ease
        respond(bodies, pieces, row, contact, push, impulse)
        respond(bodies, pieces, other_row, contact, -push, -impulse)


@inline
def _leave_walls(
    bodies: Rows[Body], pieces: Rows[Piece], row: int, layout: Layout, walls: Rows[Hull]
) -> None:
    body = bodies[row]
    for index in walls_within(layout, body.x, body.y, body.reach):
        if wall_gap(layout.walls[index], body.x, body.y)[0] < body.reach:
            _leave_wall(bodies, pieces, row, walls[index])
    if edge_gap(layout, body.x, body.y) < body.reach:
        for border in walls[len(walls) - BORDERS :]:
            _leave_wall(bodies, pieces, row, border)


@outlined
def _leave_wall(bodies: Rows[Body], pieces: Rows[Piece], row: int, wall: Hull) -> None:
    contact = hull_contact(bodies[row], wall)
    if contact.depth > SLOP:
        bounce = _BALL_OFF_DEBRIS if bodies[row].hull.corners else _BALL_OFF_WALL
        give_way(bodies, pieces, row, contact, 0.0, bounce)
