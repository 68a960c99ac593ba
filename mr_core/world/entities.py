"""The records that a world is made of. Lengths, speeds and times are the table's."""

from mrtable.mr_core.geometry.hulls import Hull
from mrtable.mr_core.records import Record

VIRTUAL, TRACKED = range(2)
SOURCES = ("virtual", "tracked")
NO_ACTION = 0
ON_THE_TABLE = -1


class World(Record):
    seed: int
    episode: int
    key: int
    """The root of this episode's random streams."""
    tick: int
    over: bool
    """Set by a rule to end the game before its time."""
    stop_all: bool


class Robot(Record):
    x: float
    y: float
    heading: float
    forward_x: float
    forward_y: float
    """The heading as a unit vector, kept so that no tick needs a sine."""

    radius: float
    berth: float
    """The radius that other robots keep out of."""
    wheel_base: float
    top_speed: float
    dead_band: float
    lag: float
    lag_left_per_tick: float
    delay: float
    slip: float
    gain_left: float
    gain_right: float
    push_mass: float

    wheel_left: float
    wheel_right: float
    """What the switch last let through, -1..1."""
    speed_left: float
    speed_right: float
    """The speeds that those commands build up to on accurate motors, before any delay."""

    proxy_x: float
    proxy_y: float
    """Its disc in the contact engine, which a virtual robot never leaves."""
    elbow_room: float
    """The gap between its berth and the nearest other robot's, or less."""
    rest_x: float
    rest_y: float
    """Roughly where it would come to rest if it were told to stop now."""
    rest_room: float
    """Its elbow room once every robot had done so."""
    body_room: float
    """From its centre to the nearest debris or ball, or less."""
    pose_age: float
    """How long before now a tracked robot was where (x, y) says."""
    unseen_s: float

    id: int
    team: int
    source: int
    active: bool
    """False once it has shut down."""
    lost: bool
    ghost: bool
    """Its proxy touches nothing."""
    jammed: bool
    """Its proxy is being held back."""


class Order(Record):
    """What a robot's agent asks for. It holds until it is replaced."""

    left: float
    right: float
    action: int
    aim_ahead: float
    aim_left: float
    """The action's argument: metres in the robot's frame."""


class Footing(Record):
    """What the conditions round a robot do to its commands. Hazards write it for the switch."""

    speed: float
    """The share of a command that is left."""
    slide: float
    """The share of the last tick's command that lingers."""
    wander: float
    """The share that the right wheel gains and the left one loses."""
    drift_x: float
    drift_y: float
    trapped: bool
    cut_off: bool
    """Its agent's commands are not getting through."""


class Body(Record):
    """A piece of debris, or a ball if its hull has no corners."""

    x: float
    y: float
    reach: float
    """No part of it is further than this from (x, y)."""
    vx: float
    vy: float
    spin: float
    mass: float
    top: float
    material: int
    hull: Hull


class Mark(Record):
    """Something that robots can see, such as a victim, a fire or a landmark."""

    x: float
    y: float
    value: float
    """0..1, reported with each sighting: a victim's health, a fire's strength."""
    building: int
    """It shows on the outside of this building, whose walls therefore do not hide it."""
    present: bool
