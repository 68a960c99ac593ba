"""Starts episodes: random streams, bodies, and each robot's pose and motors."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.profile import Profile
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.motion.drive import new_robots, set_pose
from mrtable.mr_core.records import Batch, Floats, Ints, Rows
from mrtable.mr_core.world.bodies import starting_bodies
from mrtable.mr_core.world.entities import Body, Robot, World
from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import SPOT_MARGIN, State
from mrtable.mr_core.world.streams import between, branch, purpose, uniform

_MOTORS = purpose("motors")
_POSES = purpose("start poses")
_RANDOM_TRIES = 50


class _Ranges(NamedTuple):
    """The lowest and highest of each draw, by robot."""

    gain: Floats
    slip: Floats
    delay: Floats


class Episodes(Layer):
    """The first layer: every other one resets after it."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        scenario, profiles = state.scenario, state.profiles
        randomise = scenario.randomise
        self._bodies = starting_bodies(scenario)
        self._robots = new_robots(
            profiles, [robot.pose or (0, 0, 0) for robot in scenario.robots], scenario.tick_s
        )
        self._robots["id"][:] = [robot.id for robot in scenario.robots]
        self._robots["team"][:] = [scenario.teams.index(robot.team) for robot in scenario.robots]
        self._unplaced = np.flatnonzero(
            [randomise.start_poses or robot.pose is None for robot in scenario.robots]
        )
        self._ranges = _Ranges(
            np.array([randomise.motor_gain] * len(profiles), float),
            ranges_of(profiles, "slip", randomise.slip),
            ranges_of(profiles, "delay", randomise.delay),
        )

    def reset(self, fresh: Ints) -> None:
        state = self.state
        _restart(state.worlds, state.robots, self._robots, self._ranges, fresh)
        state.bodies[fresh] = self._bodies
        state.orders[fresh] = state.travel[fresh] = 0
        for array in (state.score, state.rewards, *state.outcomes.values()):
            array[fresh] = 0
        if len(self._unplaced) and not _scatter(
            state.worlds, state.robots, state.bodies, state.spots, self._unplaced, fresh
        ):
            raise InputError(
                f"robots: there is no room to place {len(self._unplaced)} of them at random. "
                "Use fewer robots or a larger table, or give each a pose."
            )


def ranges_of(profiles: Sequence[Profile], key: str, bounds: tuple[float, float] | None) -> Floats:
    """The scenario's range for each robot, or else the one value in the robot's profile."""
    return np.array([bounds or (getattr(profile, key),) * 2 for profile in profiles], float)


@kernel
def _restart(
    worlds: Rows[World], robots: Batch[Robot], starts: Rows[Robot], ranges: _Ranges, fresh: Ints
) -> None:
    for w in fresh:
        world = worlds[w]
        world.key = branch(branch(world.seed, 0), world.episode)
        world.tick = 0
        world.over = world.stop_all = False
        for r in range(len(starts)):
            robot = robots[w, r]
            source = robot.source
            robots[w, r] = starts[r]
            robot.source = source
            key = branch(branch(world.key, _MOTORS), r)
            robot.gain_left = between(key, 0, ranges.gain[r, 0], ranges.gain[r, 1])
            robot.gain_right = between(key, 1, ranges.gain[r, 0], ranges.gain[r, 1])
            robot.slip = between(key, 2, ranges.slip[r, 0], ranges.slip[r, 1])
            robot.delay = between(key, 3, ranges.delay[r, 0], ranges.delay[r, 1])


@kernel
def _scatter(
    worlds: Rows[World],
    robots: Batch[Robot],
    bodies: Batch[Body],
    spots: Floats,
    unplaced: Ints,
    fresh: Ints,
) -> bool:
    for w in fresh:
        for r in unplaced:
            robots[w, r].x = math.inf
        for r in unplaced:
            key = branch(branch(worlds[w].key, _POSES), r)
            spot = _free_spot(spots, robots[w], bodies[w], robots[w, r].radius, key)
            if spot < 0:
                return False
            heading = between(key, _RANDOM_TRIES, -math.pi, math.pi)
            set_pose(robots[w, r], spots[spot, 0], spots[spot, 1], heading)
            robots[w, r].proxy_x, robots[w, r].proxy_y = spots[spot, 0], spots[spot, 1]
    return True


@inline
def _free_spot(
    spots: Floats, robots: Rows[Robot], bodies: Rows[Body], radius: float, key: int
) -> int:
    """A random spot that nothing stands on. On a crowded table every spot is tried."""
    for attempt in range(_RANDOM_TRIES + len(spots) if len(spots) else 0):
        at_random = attempt < _RANDOM_TRIES
        spot = int(uniform(key, attempt) * len(spots)) if at_random else attempt - _RANDOM_TRIES
        if is_free(spots[spot, 0], spots[spot, 1], radius + SPOT_MARGIN, robots, bodies):
            return spot
    return -1


@inline
def is_free(x: float, y: float, radius: float, robots: Rows[Robot], bodies: Rows[Body]) -> bool:
    free = True
    for robot in robots:
        free &= (robot.x - x) ** 2 + (robot.y - y) ** 2 >= (radius + robot.radius) ** 2
    for body in bodies:
        free &= (body.x - x) ** 2 + (body.y - y) ** 2 >= (radius + body.reach) ** 2
    return free


@inline
def random_spot(spots: Floats, key: int, counter: int) -> tuple[float, float]:
    spot = int(uniform(key, counter) * len(spots))
    return spots[spot, 0], spots[spot, 1]
