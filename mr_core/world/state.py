"""Everything that changes in a batch of worlds. A live table is a batch of one."""

import functools
import hashlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import ArrayLike

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.hazards.conditions import Effect
from mrtable.mr_core.files.hazards.sensors import Sensor
from mrtable.mr_core.files.loading import ScenarioFile
from mrtable.mr_core.files.profile import Profile
from mrtable.mr_core.geometry.layout import build_layout, free_spots
from mrtable.mr_core.geometry.walls import NO_BUILDING
from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.motion.drive import new_travel_log
from mrtable.mr_core.records import Batch, Floats, Ints, Mask, Rows, new_batch, new_rows
from mrtable.mr_core.world.entities import Body, Footing, Mark, Order, Robot, World
from mrtable.mr_core.world.fields import NamedField, Part
from mrtable.mr_core.world.streams import branch, purpose, uniform
from mrtable.mr_core.world.veil import Veil

Array = TypeVar("Array")

SPOT_MARGIN = 0.003

# Observations, the critic's state and an environment's info use these beside a game's own names.
_RESERVED = {"wheels", "pose", "scan", "robot", "debris", "ball", "time", "robots", "bodies"}
_RESERVED |= {"alive", "team", "action_mask", "allowed", "episode", "final_obs", "final_info"}


class Reading(NamedTuple):
    values: Floats
    typical: float
    """Observations hold asinh(value / typical), which is linear below this and a log above."""


class Marks(NamedTuple):
    marks: Batch[Mark]
    names: Sequence[str]
    personal: bool
    """Mark k belongs to robot k, which alone knows it, wherever it is."""


class Action(NamedTuple):
    code: int
    """What `orders["action"]` holds while a robot asks for it."""
    allowed: Mask
    """By world and robot: whether it would work now. The rule keeps this up to date."""
    aim_range: float
    """The metres that a policy's aim of 1 stands for; 0 if the action takes no aim."""


class State:
    """Arrays with a leading world axis. Hazards and rules add theirs as they are built."""

    def __init__(self, file: ScenarioFile, profiles: Sequence[Profile], worlds: int) -> None:
        scenario, self.folder = file.scenario, file.path.parent
        count = len(scenario.robots)
        self.scenario = scenario
        self.profiles = profiles
        self.layout = build_layout(scenario)
        self.worlds = new_rows(World, worlds)
        self.everywhere = np.arange(worlds)
        self.robots = new_batch(Robot, worlds, count)
        self.orders = new_batch(Order, worlds, count)
        self.travel = new_travel_log(worlds, count)
        self.bodies = new_batch(Body, worlds, len(scenario.debris) + len(scenario.balls))
        self.score = np.zeros((worlds, len(scenario.teams)))
        self.rewards = np.zeros((worlds, count))
        """What each robot earned in the latest tick."""
        self.marks: dict[str, Marks] = {}
        self.readings: dict[str, Reading] = {}
        self.actions: dict[str, Action] = {}
        self.outcomes: dict[str, Floats] = {}
        self.fields: dict[str, NamedField] = {}
        self.effects: list[Effect] = []
        self.sensors: list[Sensor] = []
        """What a game's fields do and what reads them, beside the scenario's own entries."""
        self.footing: Batch[Footing] | None = None
        self.veil: Veil | None = None
        self.glowing = {"fire"}
        """The kinds of mark that give off light."""
        self.secrets: dict[str, Floats] = {}
        """Places, as x and y on the last axis, that no robot sees but a critic may."""
        self.kept: dict[str, Any] = {}

    @functools.cached_property
    def spots(self) -> Floats:
        """Places where any of the robots can stand, all connected."""
        return free_spots(self.scenario, max(p.radius for p in self.profiles) + SPOT_MARGIN)

    def add_marks(
        self, kind: str, count: int, *, names: Sequence[str] = (), personal: bool = False
    ) -> Batch[Mark]:
        """Things of one kind for robots to see. All start present, at the centre."""
        marks = new_batch(Mark, len(self.worlds), count, present=True, building=NO_BUILDING)
        _add(self.marks, kind, Marks(marks, names, personal))
        return marks

    def add_reading(self, name: str, typical: float = 1.0) -> Floats:
        """A sensor value by world and robot, which views and observations then carry."""
        if not typical > 0:
            raise InputError(f'the reading "{name}" has typical={typical}. Give more than 0.')
        values = np.zeros(self.robots.shape)
        _add(self.readings, name, Reading(values, float(typical)))
        return values

    def add_action(self, name: str, *, aim_range: float = 0.0) -> Action:
        action = Action(
            len(self.actions) + 1, np.ones(self.robots.shape, np.bool_), float(aim_range)
        )
        _add(self.actions, name, action)
        return action

    def add_outcome(self, name: str) -> Floats:
        """A figure by world, reported when an episode ends. Each episode starts it at zero."""
        values = np.zeros(len(self.worlds))
        _add(self.outcomes, name, values)
        return values

    def field(self, name: str) -> NamedField:
        """The field of this name, new and zero if nothing has added to it yet."""
        return self.fields.setdefault(name, NamedField())

    def keep(self, name: str, array: Array) -> Array:
        """Make a layer's own array, with a leading world axis, part of the state."""
        _add(self.kept, name, array)
        return array

    def random(self, name: str, worlds: Ints, count: int) -> Floats:
        """Uniform draws as [world, count], fixed by the name, seed, episode and tick alone."""
        draws = np.empty((len(worlds), count))
        _draw(self.worlds, np.asarray(worlds, np.int64), purpose(name), draws)
        return draws

    def sample(self, sampler: Part, x: ArrayLike, y: ArrayLike, world: int = 0) -> Floats:
        """One of `fields` at any points of one world, in the shape of x and y."""
        xs, ys = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
        values = np.zeros(xs.shape)
        # Only one world is read and written, so all worlds can share the same memory.
        shape, strides = (len(self.worlds), xs.size), (0, values.itemsize)
        shared = (as_strided(np.ravel(a), shape, strides) for a in (xs.copy(), ys.copy(), values))
        sampler(*shared, np.arange(len(self.worlds)) == world)
        return values

    def digest(self, world: int = 0) -> str:
        """A hash that differs if anything in this world does."""
        parts = (np.ascontiguousarray(array[world : world + 1]).tobytes() for array in self._all())
        return hashlib.sha256(b"".join(parts)).hexdigest()[:32]

    def _all(self) -> Iterator[Any]:
        yield from (self.worlds, self.robots, self.travel, self.bodies, self.score)
        yield from (kind.marks for kind in self.marks.values())
        yield from (reading.values for reading in self.readings.values())
        yield from self.outcomes.values()
        yield from self.kept.values()


def _add(registry: dict[str, Array], name: str, entry: Array) -> None:
    if name in registry or name in _RESERVED:
        raise InputError(f'"{name}" is already part of this world. Choose another name.')
    registry[name] = entry


@kernel
def _draw(worlds: Rows[World], chosen: Ints, stream: int, draws: Floats) -> None:
    for row, w in enumerate(chosen):
        key = branch(branch(worlds[w].key, stream), worlds[w].tick)
        for column in range(draws.shape[1]):
            draws[row, column] = uniform(key, column)
