"""A scene: a small, serialisable picture of one world. It is all that the display knows.

Lengths are in the table frame. Outlines run anticlockwise and do not repeat their first point.
"""

from msgspec import Struct

from mrtable.mr_core.pose import Point

Outline = tuple[Point, ...]


class Solid(Struct, frozen=True):
    """A wall, a building or a piece of debris, seen from above."""

    outline: Outline
    material: str
    top: float
    """Height of its highest point above the table."""


class Zone(Struct, frozen=True):
    """Something painted on the ground, of one of these kinds or of a user's own.

    Places: "refuge", "fuel", "inlet", "outlet", "cold_zone", "warm_zone", "hot_zone".
    Ground: "ice", "flood", "unstable_ground", "unstable_structure", "narrow", "trash".
    Unseen things: "noise", "interference", "humidity", "heat", "cold".
    """

    kind: str
    outline: Outline
    level: float = 1.0
    """0..1: how strong it is."""


class Backdrop(Struct, frozen=True):
    """What seldom changes. Scenes share one object until it does, so it can be drawn once."""

    size: tuple[float, float]
    walls: tuple[Solid, ...] = ()
    buildings: tuple[Solid, ...] = ()
    zones: tuple[Zone, ...] = ()


class Field(Struct, frozen=True):
    """A coarse map over the whole table, with one of these names or a user's own.

    "fire", "scorch", "gas", "radiation", "smoke", "fog", "dust", "rain", "snow" and "darkness";
    and "wind_x" and "wind_y", for which 128 is still and 0 and 255 are `Scene.wind_range` each way.
    Scenes share one object until it changes, which is at most ten times a second.
    """

    name: str
    columns: int
    rows: int
    levels: bytes
    """0 (nothing) to 255 (as strong as it is drawn) per cell, by rows from the top left."""


class RobotFigure(Struct, frozen=True):
    id: int
    x: float
    y: float
    heading: float
    radius: float
    team: str
    role: str
    """One of "ambulance", "brigade", "police" and "any"."""
    physical: bool
    """A real robot stands here, so only its surroundings are drawn."""
    status: str = "ok"
    """One of "ok", "lost" (by the camera), "down" (shut down), "trapped" and "error" (its agent
    failed).
    """


class Ball(Struct, frozen=True):
    x: float
    y: float
    radius: float


class Token(Struct, frozen=True):
    """A small thing: "victim", "landmark", "goal", "gas_source", "radiation_source",
    "lamp", "blast" (an explosion, whose level falls from 1 to 0 in a second) or other.
    """

    kind: str
    x: float
    y: float
    state: str = ""
    """For a victim: "waiting", "carried", "rescued" or "dead"."""
    level: float = 1.0
    """0..1; a victim's health."""
    label: str = ""
    radius: float = 0.0
    """How far a blast reaches."""


class Scene(Struct, frozen=True):
    time_s: float
    seconds_left: float
    backdrop: Backdrop
    fields: tuple[Field, ...] = ()
    debris: tuple[Solid, ...] = ()
    balls: tuple[Ball, ...] = ()
    tokens: tuple[Token, ...] = ()
    robots: tuple[RobotFigure, ...] = ()
    wind: Point = (0.0, 0.0)
    """Its mean. Where it differs from place to place there are fields for it too."""
    wind_range: float = 0.0
    score: dict[str, float] = {}
    status: str = ""
    """A few words beside the score, such as "3 of 8 rescued"."""
    banner: str = ""
    """A notice on the table, such as why the robots have stopped."""
