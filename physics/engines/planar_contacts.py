"""The planar engine's contacts: overlaps are undone by moving, and approaches by an impulse."""

import math
from typing import NamedTuple

from mrtable.mr_core.geometry.hulls import Hull, beyond_edge, hull_gap
from mrtable.mr_core.kernels import inline
from mrtable.mr_core.records import Record, Rows
from mrtable.mr_core.world.entities import Body
from mrtable.physics.engines.contact import body_gap

NOTHING = -1
SLOP = 2e-5
"""An overlap this small is left alone, so that resting bodies cost nothing."""


class Piece(Record):
    """What the engine knows of a body that the state does not."""

    per_mass: float
    per_inertia: float
    carrier: int
    """A stack moves as one, round its first piece. A lone piece is its own carrier."""
    next_rider: int
    disturbed: bool


class Contact(NamedTuple):
    """The normal points at the body that is named first."""

    depth: float
    x: float
    y: float
    normal_x: float
    normal_y: float


@inline
def shift(
    bodies: Rows[Body], pieces: Rows[Piece], row: int, dx: float, dy: float, turn: float
) -> None:
    """Move a body, and all that rides on it."""
    pivot_x, pivot_y = bodies[row].x, bodies[row].y
    # A rational rotation: exactly of unit length, and of nearly this angle for small ones.
    cos, sin = (4 - turn**2) / (4 + turn**2), 4 * turn / (4 + turn**2)
    to_x = pivot_x + dx - (cos * pivot_x - sin * pivot_y)
    to_y = pivot_y + dy - (sin * pivot_x + cos * pivot_y)
    while row != NOTHING:
        body, pieces[row].disturbed = bodies[row], True
        body.x, body.y = to_x + cos * body.x - sin * body.y, to_y + sin * body.x + cos * body.y
        move_hull(body.hull, cos, sin, to_x, to_y)
        row = pieces[row].next_rider


@inline
def move_hull(hull: Hull, cos: float, sin: float, dx: float, dy: float) -> None:
    for k in range(hull.corners):
        x, y, normal_x, normal_y = hull.x[k], hull.y[k], hull.normal_x[k], hull.normal_y[k]
        hull.x[k], hull.y[k] = dx + cos * x - sin * y, dy + sin * x + cos * y
        hull.normal_x[k] = cos * normal_x - sin * normal_y
        hull.normal_y[k] = sin * normal_x + cos * normal_y


@inline
def disc_contact(body: Body, x: float, y: float, radius: float) -> Contact:
    gap, away_x, away_y = body_gap(body, x, y)
    return Contact(radius - gap, x - away_x * gap, y - away_y * gap, -away_x, -away_y)


@inline
def hull_contact(body: Body, other: Hull) -> Contact:
    if body.hull.corners == 0:
        gap, away_x, away_y = hull_gap(other, body.x, body.y)
        return Contact(
            body.reach - gap, body.x - away_x * gap, body.y - away_y * gap, away_x, away_y
        )
    gap, edge = _widest_gap(other, body.hull)
    own_gap, own_edge = _widest_gap(body.hull, other)
    if max(gap, own_gap) > -SLOP:
        return Contact(0.0, 0.0, 0.0, 1.0, 0.0)
    flip = own_gap > gap + SLOP
    face, edge, intruder = (body.hull, own_edge, other) if flip else (other, edge, body.hull)
    depth, x, y = _deepest_place(face, edge, intruder)
    sign = -1.0 if flip else 1.0
    return Contact(depth, x, y, sign * face.normal_x[edge], sign * face.normal_y[edge])


@inline
def _widest_gap(hull: Hull, other: Hull) -> tuple[float, int]:
    """The edge of `hull` that best separates it from `other`."""
    widest, edge = -math.inf, 0
    for k in range(hull.corners):
        gap = math.inf
        for corner in range(other.corners):
            gap = min(gap, beyond_edge(hull, k, other.x[corner], other.y[corner]))
        if gap > widest:
            widest, edge = gap, k
    return widest, edge


@inline
def _deepest_place(face: Hull, edge: int, intruder: Hull) -> tuple[float, float, float]:
    """Between the two ends of the facing edge, by their depths: faces lying flush do not turn."""
    normal_x, normal_y = face.normal_x[edge], face.normal_y[edge]
    first, most_opposed = 0, math.inf
    for k in range(intruder.corners):
        alignment = intruder.normal_x[k] * normal_x + intruder.normal_y[k] * normal_y
        if alignment < most_opposed:
            first, most_opposed = k, alignment
    second = first + 1 if first + 1 < intruder.corners else 0
    x1, y1 = _within_face(face, edge, intruder, first, second)
    x2, y2 = _within_face(face, edge, intruder, second, first)
    depth1 = max(-beyond_edge(face, edge, x1, y1), 1e-12)
    depth2 = max(-beyond_edge(face, edge, x2, y2), 1e-12)
    share = depth2 / (depth1 + depth2)
    return depth1 + share * (depth2 - depth1), x1 + share * (x2 - x1), y1 + share * (y2 - y1)


@inline
def _within_face(
    face: Hull, edge: int, hull: Hull, corner: int, toward: int
) -> tuple[float, float]:
    """A corner, slid along its own edge until it is between the ends of the face."""
    along_x, along_y = -face.normal_y[edge], face.normal_x[edge]
    after = edge + 1 if edge + 1 < face.corners else 0
    x, y = hull.x[corner], hull.y[corner]
    run_x, run_y = hull.x[toward] - x, hull.y[toward] - y
    short = (face.x[edge] - x) * along_x + (face.y[edge] - y) * along_y
    over = (face.x[after] - x) * along_x + (face.y[after] - y) * along_y
    needed = max(short, 0.0) + min(over, 0.0)
    share = min(abs(needed) / (abs(run_x * along_x + run_y * along_y) + 1e-12), 1.0)
    return x + share * run_x, y + share * run_y


@inline
def _lever(body: Body, contact: Contact) -> float:
    return (contact.x - body.x) * contact.normal_y - (contact.y - body.y) * contact.normal_x


@inline
def mobility(body: Body, piece: Piece, contact: Contact) -> float:
    return piece.per_mass + piece.per_inertia * _lever(body, contact) ** 2


@inline
def normal_speed(body: Body, contact: Contact) -> float:
    along = body.vx * contact.normal_x + body.vy * contact.normal_y
    return along + body.spin * _lever(body, contact)


@inline
def respond(
    bodies: Rows[Body], pieces: Rows[Piece], row: int, contact: Contact, push: float, impulse: float
) -> None:
    """`push` is to position what `impulse` is to velocity."""
    body, piece = bodies[row], pieces[row]
    slide_x, slide_y = contact.normal_x * piece.per_mass, contact.normal_y * piece.per_mass
    turn = _lever(body, contact) * piece.per_inertia
    body.vx, body.vy = body.vx + impulse * slide_x, body.vy + impulse * slide_y
    body.spin += impulse * turn
    shift(bodies, pieces, row, push * slide_x, push * slide_y, push * turn)


@inline
def give_way(
    bodies: Rows[Body], pieces: Rows[Piece], row: int, contact: Contact, speed: float, bounce: float
) -> None:
    """To something that does not yield, and that moves along the normal at `speed`."""
    row = pieces[row].carrier
    ease = mobility(bodies[row], pieces[row], contact)
    approach = max(0.0, speed - normal_speed(bodies[row], contact))
    respond(bodies, pieces, row, contact, contact.depth / ease, (1 + bounce) * approach / ease)
