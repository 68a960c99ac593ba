"""Turns the state into one row of numbers per robot. Observations and views both come from it."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.geometry.walls import NO_BUILDING
from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.lanes import WIDTH, aligned
from mrtable.mr_core.records import Batch, Floats, Ints, Singles, new_batch
from mrtable.mr_core.views.clearness import Clearness
from mrtable.mr_core.views.eyes import Eye
from mrtable.mr_core.views.haze import dim_scan
from mrtable.mr_core.views.scan import new_rays, scan
from mrtable.mr_core.views.sight import SLOT, Indices, Look, look, mark_bodies, mark_robots, tell
from mrtable.mr_core.world.bodies import debris_mass
from mrtable.mr_core.world.entities import Mark, Robot
from mrtable.mr_core.world.state import Marks, State

BOUND = 30.0
"""No number in a row is larger."""

Writer = Callable[[Singles, Ints], None]


class Generator:
    """`slots` says how many of the nearest of each kind a row holds; None keeps all in sight.

    Lengths are shares of the table's diagonal, and ranges are shares of the scan's reach.
    """

    def __init__(self, state: State, slots: Callable[[str], int] | None) -> None:
        self.state = state
        self.diagonal = math.hypot(*state.scenario.table.size)
        self.columns: dict[str, slice] = {}
        self.size = 0
        self.which: dict[str, Indices] = {}
        """By kind, the index of the mark in each slot, by world and robot; -1 if it is empty."""
        self._writers: list[Writer] = []
        self._eyes: Any = state.kept.get("eyes", state.robots)
        self.kinds = _moving_marks(state) | state.marks
        self._clear = self._add_clearness()
        self._add_own_motion()
        self._add_scan()
        for kind, group in self.kinds.items():
            # A row's layout does not depend on how many there are of a kind.
            count = group.marks.shape[1] if slots is None else slots(kind)
            if count and group.marks.shape[1]:
                self._add_sightings(kind, group, 1 if group.personal else count)
        for name, reading in state.readings.items():
            column = self._reserve(name, 1)
            self._writers.append(partial(_write_reading, reading.values, reading.typical, column))

    def write(self, out: Singles, worlds: Ints) -> None:
        """Fill in these worlds of `out`, which is [world, robot, column]."""
        for writer in self._writers:
            writer(out, worlds)

    def _reserve(self, name: str, width: int) -> int:
        if name in self.columns:
            raise InputError(f'"{name}" names two parts of a view. Rename the reading or marks.')
        self.columns[name] = slice(self.size, self.size + width)
        self.size += width
        return self.size - width

    def _add_clearness(self) -> Floats:
        state, senses = self.state, self.state.scenario.senses
        if state.veil is None:
            return np.zeros((0, 0))
        clearness = Clearness(state.robots, state.veil, max(senses.sight, senses.range))
        self._writers.append(clearness.measure)
        return clearness.metres

    def _add_own_motion(self) -> None:
        self._writers.append(partial(_write_wheels, self.state.robots, self._reserve("wheels", 2)))
        if self.state.scenario.senses.pose != "none":
            poses = self.state.kept.get("odometry", self._eyes)
            column = self._reserve("pose", 4)
            self._writers.append(partial(_write_pose, poses, 1 / self.diagonal, column))

    def _add_scan(self) -> None:
        state, senses = self.state, self.state.scenario.senses
        if senses.rays:
            world = (self._eyes, state.robots, state.bodies, state.layout)
            rays = new_rays(senses.rays, senses.range, state.bodies.shape[1])
            column = self._reserve("scan", senses.rays)
            self._writers.append(partial(scan, *world, rays, column))
            if state.veil:
                veiled = (self._eyes, state.veil, self._clear, rays, aligned((WIDTH,)))
                self._writers.append(partial(dim_scan, *veiled, column))

    def _add_sightings(self, kind: str, group: Marks, count: int) -> None:
        state, eyes, marks = self.state, self._eyes, group.marks
        column = self._reserve(kind, count * len(SLOT))
        sight = state.scenario.senses.sight
        how = Look(column, sight, 1 / self.diagonal, kind == "robot", kind in state.glowing)
        which = self.which[kind] = np.zeros((*state.robots.shape, count), np.int16)
        if group.personal:
            self._writers.append(partial(tell, eyes, marks, how, which))
            return
        if kind == "robot":
            self._writers.append(lambda _, worlds: mark_robots(state.robots, marks, worlds))
        elif kind in ("debris", "ball"):
            first = 0 if kind == "debris" else len(state.scenario.debris)
            self._writers.append(lambda _, worlds: mark_bodies(state.bodies, first, marks, worlds))
        scratch = np.zeros((2, marks.shape[1] + 1))
        world = (state.robots, marks, state.layout, state.veil, self._clear)
        self._writers.append(partial(look, eyes, *world, how, which, scratch))


def _moving_marks(state: State) -> dict[str, Marks]:
    """Robots and bodies as marks, so that one kernel looks at everything."""
    scenario = state.scenario

    def marks(count: int, value: Any = 0) -> Batch[Mark]:
        return new_batch(
            Mark, len(state.worlds), count, present=True, building=NO_BUILDING, value=value
        )

    weakest = max(min(profile.push_mass for profile in state.profiles), 1e-9)
    heaviness = [min(1.0, debris_mass(debris) / weakest) for debris in scenario.debris]
    return {
        "robot": Marks(marks(len(scenario.robots)), [r.team for r in scenario.robots], False),
        "debris": Marks(marks(len(scenario.debris), heaviness), (), False),
        "ball": Marks(marks(len(scenario.balls)), (), False),
    }


@kernel
def _write_wheels(robots: Batch[Robot], column: int, out: Singles, worlds: Ints) -> None:
    for w in worlds:
        for r, robot in enumerate(robots[w]):
            out[w, r, column] = robot.speed_left / robot.top_speed
            out[w, r, column + 1] = robot.speed_right / robot.top_speed


@kernel
def _write_pose(
    poses: Batch[Eye], per_metre: float, column: int, out: Singles, worlds: Ints
) -> None:
    for w in worlds:
        for r, pose in enumerate(poses[w]):
            out[w, r, column] = pose.x * per_metre
            out[w, r, column + 1] = pose.y * per_metre
            out[w, r, column + 2] = pose.forward_x
            out[w, r, column + 3] = pose.forward_y


@kernel
def _write_reading(values: Floats, typical: float, column: int, out: Singles, worlds: Ints) -> None:
    for w in worlds:
        for r in range(values.shape[1]):
            # asinh, in half the time that the library takes.
            size = abs(values[w, r]) / typical
            compressed = math.copysign(math.log(size + math.sqrt(size**2 + 1)), values[w, r])
            out[w, r, column] = min(max(compressed, -BOUND), BOUND)
