"""What an agent is given each tick."""

import difflib
import functools

from msgspec import Struct

from mrtable.mr_core.pose import Point, Pose
from mrtable.mr_core.scene import Outline
from mrtable.mr_core.vector import Sighting, Vector


class TableMap(Struct, frozen=True):
    """What every agent knows beforehand, in the table frame. One object serves a whole game."""

    size: Point
    solids: tuple[Outline, ...]
    """Walls and buildings."""
    refuges: tuple[Point, ...]
    kinds: tuple[str, ...]
    """The kinds of thing that may be sighted."""
    actions: tuple[str, ...]
    """All of the game's actions."""


class View(Struct, frozen=True):
    """One robot's knowledge of the world. Distances are table metres, centre to centre."""

    id: int
    team: str
    role: str
    radius: float
    sight: float
    """How far it sees."""
    time: float
    seconds_left: float
    pose: Pose | None
    """Exact, by odometry or withheld, as the scenario says."""
    wheels: tuple[float, float]
    """The speeds that its commands have built up to, as shares of top speed."""
    sightings: tuple[Sighting, ...]
    """Everything in sight, nearest first."""
    scan: tuple[float, ...]
    """Range to the first obstacle, at even steps to the left from straight ahead."""
    readings: dict[str, float]
    """Among them "temp" (degrees C), "gas" (ppm), "rad" (Sv/h) and "dose" (Sv)."""
    actions: tuple[str, ...]
    """The game's actions that would work now."""
    map: TableMap

    def all(self, kind: str) -> list[Sighting]:
        """Every "robot", "victim", "debris", "fire", "landmark" or other kind in sight."""
        _check_spelling(kind, self.map.kinds)
        return [sighting for sighting in self.sightings if sighting.kind == kind]

    def nearest(self, kind: str) -> Sighting | None:
        _check_spelling(kind, self.map.kinds)
        return next((sighting for sighting in self.sightings if sighting.kind == kind), None)

    def can(self, action: str) -> bool:
        _check_spelling(action, self.map.actions)
        return action in self.actions

    def to_table(self, vector: Vector) -> Point:
        """The place that a sighting points at. Needs a pose."""
        pose = self._known_pose()
        offset = vector.turned(pose.heading)
        return pose.x + offset.ahead, pose.y + offset.left

    def from_table(self, place: Point) -> Vector:
        """The vector from the robot to a place. Needs a pose."""
        pose = self._known_pose()
        return Vector(place[0] - pose.x, place[1] - pose.y).turned(-pose.heading)

    def _known_pose(self) -> Pose:
        if self.pose is None:
            raise ValueError('this scenario withholds the pose (senses.pose = "none")')
        return self.pose


@functools.lru_cache(maxsize=256)
def _check_spelling(name: str, known: tuple[str, ...]) -> None:
    """A name from another game is simply never there, but a near miss is a typing error."""
    if name not in known and (close := difflib.get_close_matches(name.lower(), known, 1, 0.75)):
        raise ValueError(f'this game has no "{name}". Did you mean "{close[0]}"?')
