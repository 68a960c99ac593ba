"""The pose that a robot's view is made from.

A tracked robot's is the camera's. A virtual robot's imitates a camera, with noise and dropped
frames. Odometry follows the wheel commands alone, so it drifts with every motor error and push.
"""

import math

import numpy as np

from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.motion.drive import delayed_travel, roll
from mrtable.mr_core.records import Batch, Floats, Ints, Mask, Record, Rows, Singles, new_batch
from mrtable.mr_core.world.entities import VIRTUAL, Robot, World
from mrtable.mr_core.world.episode import ranges_of
from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import State
from mrtable.mr_core.world.streams import bell, between, branch, purpose, uniform

_CAMERA = purpose("camera")
_FRAMES = purpose("frames")


class Eye(Record):
    """Its pose has the same field names as a robot's, so that kernels take either."""

    x: float
    y: float
    forward_x: float
    forward_y: float
    noise: float
    drop_chance: float


class ImitatedCamera(Layer):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        randomise = state.scenario.randomise
        self.eyes = state.keep("eyes", new_batch(Eye, *state.robots.shape))
        self._noise = ranges_of(state.profiles, "pose_noise", randomise.pose_noise)
        self._drops = np.array(randomise.dropped_frames, float)

    @staticmethod
    def is_needed(state: State) -> bool:
        randomise = state.scenario.randomise
        noise = ranges_of(state.profiles, "pose_noise", randomise.pose_noise)
        return bool(noise.any() or any(randomise.dropped_frames))

    def reset(self, fresh: Ints) -> None:
        state = self.state
        _mount(state.worlds, state.robots, self.eyes, self._noise, self._drops, fresh)

    def step(self) -> None:
        _photograph_all(self.state.worlds, self.state.robots, self.eyes)


class Odometry(Layer):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.poses = state.keep("odometry", new_batch(Eye, *state.robots.shape))
        self._started = state.keep("odometry.started", np.zeros(state.robots.shape, np.bool_))

    def reset(self, fresh: Ints) -> None:
        for key in ("x", "y", "forward_x", "forward_y"):
            self.poses[key][fresh] = self.state.robots[key][fresh]
        self._started[fresh] = self.state.robots["source"][fresh] == VIRTUAL

    def step(self) -> None:
        state = self.state
        dt = state.scenario.tick_s
        _reckon(state.worlds, state.robots, state.travel, self.poses, self._started, dt)


@kernel
def _mount(
    worlds: Rows[World],
    robots: Batch[Robot],
    eyes: Batch[Eye],
    noise: Floats,
    drops: Floats,
    fresh: Ints,
) -> None:
    for w in fresh:
        key = branch(worlds[w].key, _CAMERA)
        for r, eye in enumerate(eyes[w]):
            eye.noise = between(key, 2 * r, noise[r, 0], noise[r, 1])
            eye.drop_chance = between(key, 2 * r + 1, drops[0], drops[1])
            _photograph(robots[w, r], eye, _frame_key(worlds[w], r))


@kernel
def _photograph_all(worlds: Rows[World], robots: Batch[Robot], eyes: Batch[Eye]) -> None:
    for w in range(len(worlds)):
        for r, eye in enumerate(eyes[w]):
            key = _frame_key(worlds[w], r)
            if robots[w, r].source != VIRTUAL or uniform(key, 3) >= eye.drop_chance:
                _photograph(robots[w, r], eye, key)


@inline
def _frame_key(world: World, row: int) -> int:
    return branch(branch(branch(world.key, _FRAMES), world.tick), row)


@inline
def _photograph(robot: Robot, eye: Eye, key: int) -> None:
    noise = eye.noise if robot.source == VIRTUAL else 0.0
    eye.x, eye.y = robot.x + noise * bell(key, 0), robot.y + noise * bell(key, 1)
    # The same error, at the rim of the robot, turns its heading.
    slant = noise / robot.radius * bell(key, 2)
    unit_length = 1 / math.sqrt(1 + slant**2)
    eye.forward_x = (robot.forward_x - slant * robot.forward_y) * unit_length
    eye.forward_y = (robot.forward_y + slant * robot.forward_x) * unit_length


@kernel
def _reckon(
    worlds: Rows[World],
    robots: Batch[Robot],
    travel: Singles,
    poses: Batch[Eye],
    started: Mask,
    dt: float,
) -> None:
    for w in range(len(worlds)):
        for r, robot in enumerate(robots[w]):
            pose = poses[w, r]
            if started[w, r]:
                left, right = delayed_travel(robot, travel[w], worlds[w].tick - 1, r, dt)
                course = (pose.x, pose.y, pose.forward_x, pose.forward_y)
                course = roll(course, left, right, robot.wheel_base)
            else:
                # A physical robot counts from wherever the camera first finds it.
                course = (robot.x, robot.y, robot.forward_x, robot.forward_y)
                started[w, r] = not robot.lost
            pose.x, pose.y, pose.forward_x, pose.forward_y = course
