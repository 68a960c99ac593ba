"""The drive model of a two-wheeled robot: dead band, motor lag, delay, gain error and slip.

Commands become wheel travel on accurate motors at once, and go into a log. A virtual robot
moves by what the log held one delay ago. The wall filter replays what is newer than that.
"""

import math
from collections.abc import Sequence

import numpy as np

from mrtable.mr_core.files.profile import Profile
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.records import Batch, Rows, Singles, new_rows
from mrtable.mr_core.world.entities import VIRTUAL, Robot, World
from mrtable.mr_core.world.streams import branch, purpose, three_steps

LOG_TICKS = 64
"""A power of two, and longer than the most delay and pose age allowed at the fastest tick."""

Course = tuple[float, float, float, float]
"""x, y and the forward unit vector."""

_SLIP = purpose("slip")
_BODY = ("radius", "berth", "wheel_base", "top_speed", "push_mass")
_MOTORS = ("dead_band", "lag", "delay", "slip")


def new_travel_log(worlds: int, robots: int) -> Singles:
    """Metres by world, tick (as a ring), robot and wheel."""
    return np.zeros((worlds, LOG_TICKS, robots, 2), np.float32)


def new_robots(
    profiles: Sequence[Profile], poses: Sequence[tuple[float, float, float]], tick_s: float
) -> Rows[Robot]:
    x, y, heading = np.array(poses, float).reshape(-1, 3).T
    return new_rows(
        Robot,
        len(profiles),
        x=x,
        y=y,
        proxy_x=x,
        proxy_y=y,
        heading=[math.remainder(angle, math.tau) for angle in heading],
        forward_x=np.cos(heading),
        forward_y=np.sin(heading),
        lag_left_per_tick=[math.exp(-tick_s / profile.lag) for profile in profiles],
        gain_left=1,
        gain_right=1,
        active=True,
        **{key: [getattr(p, key) for p in profiles] for key in _BODY + _MOTORS},
    )


@inline
def set_pose(robot: Robot, x: float, y: float, heading: float) -> None:
    robot.x, robot.y, robot.heading = x, y, heading
    robot.forward_x, robot.forward_y = math.cos(heading), math.sin(heading)


@inline
def motor_response(robot: Robot, command: float, speed: float, dt: float) -> tuple[float, float]:
    """A wheel's speed after one tick of a command, and how far it turns meanwhile."""
    target = command * robot.top_speed if abs(command) >= robot.dead_band else 0.0
    new_speed = target + (speed - target) * robot.lag_left_per_tick
    # Without this a stopped wheel decays into subnormal numbers, which are very slow.
    new_speed = new_speed if abs(new_speed) > 1e-9 else 0.0
    return new_speed, target * dt + (speed - new_speed) * robot.lag


@inline
def run_motors(robot: Robot, log: Singles, tick: int, row: int, dt: float) -> None:
    """Log this tick's travel under the robot's wheel commands."""
    robot.speed_left, left = motor_response(robot, robot.wheel_left, robot.speed_left, dt)
    robot.speed_right, right = motor_response(robot, robot.wheel_right, robot.speed_right, dt)
    log[tick & (LOG_TICKS - 1), row, 0] = left
    log[tick & (LOG_TICKS - 1), row, 1] = right


@inline
def logged(log: Singles, tick: int, row: int) -> tuple[float, float]:
    return log[tick & (LOG_TICKS - 1), row, 0], log[tick & (LOG_TICKS - 1), row, 1]


@inline
def delayed_travel(
    robot: Robot, log: Singles, tick: int, row: int, dt: float
) -> tuple[float, float]:
    ticks = robot.delay / dt
    older_share = ticks - int(ticks)
    left, right = logged(log, tick - int(ticks), row)
    older_left, older_right = logged(log, tick - int(ticks) - 1, row)
    return left + older_share * (older_left - left), right + older_share * (older_right - right)


@inline
def _sinc_and_cos(angle: float) -> tuple[float, float]:
    if abs(angle) > 1:
        return math.sin(angle) / angle, math.cos(angle)
    # Taylor series, good to 3e-9 here and several times faster than the library's.
    a2 = angle * angle
    sinc = 1 - a2 / 6 * (1 - a2 / 20 * (1 - a2 / 42 * (1 - a2 / 72 * (1 - a2 / 110))))
    cos = 1 - a2 / 2 * (1 - a2 / 12 * (1 - a2 / 30 * (1 - a2 / 56 * (1 - a2 / 90))))
    return sinc, cos


@inline
def roll(course: Course, left: float, right: float, wheel_base: float) -> Course:
    """Follow the arc on which the wheels travel these distances."""
    x, y, forward_x, forward_y = course
    half_turn = (right - left) / (2 * wheel_base)
    sinc, cos = _sinc_and_cos(half_turn)
    sin, chord = sinc * half_turn, sinc * (left + right) / 2
    middle_x, middle_y = forward_x * cos - forward_y * sin, forward_y * cos + forward_x * sin
    return (
        x + chord * middle_x,
        y + chord * middle_y,
        middle_x * cos - middle_y * sin,
        middle_y * cos + middle_x * sin,
    )


@inline
def move(robot: Robot, left: float, right: float) -> None:
    course = (robot.x, robot.y, robot.forward_x, robot.forward_y)
    robot.x, robot.y, forward_x, forward_y = roll(course, left, right, robot.wheel_base)
    unit_length = (3 - forward_x**2 - forward_y**2) / 2
    robot.forward_x, robot.forward_y = forward_x * unit_length, forward_y * unit_length
    heading = robot.heading + (right - left) / robot.wheel_base
    robot.heading = heading - math.tau * np.rint(heading / math.tau)


@kernel
def drive_virtual(worlds: Rows[World], robots: Batch[Robot], travel: Singles, dt: float) -> None:
    """Move virtual robots as if nothing were in the way, and count the tick."""
    per_root_tick = 1 / math.sqrt(dt)
    for w in range(len(worlds)):
        world = worlds[w]
        key = branch(branch(world.key, _SLIP), world.tick)
        for r, robot in enumerate(robots[w]):
            if robot.source == VIRTUAL:
                left, right = delayed_travel(robot, travel[w], world.tick, r, dt)
                slip = robot.slip * per_root_tick
                slip_left, slip_right, _ = three_steps(branch(key, r))
                move(
                    robot,
                    left * robot.gain_left * (1 + slip * slip_left),
                    right * robot.gain_right * (1 + slip * slip_right),
                )
        world.tick += 1
