"""The planar engine: discs and convex debris in two dimensions, for batches of worlds.

A robot with nothing near it just moves. The others, and the bodies that are moving, take steps
too short to pass through anything. In each, robots push bodies, bodies settle, and then robots
give way to whatever could not move.
"""

import math
from typing import NamedTuple

import numpy as np

from mrtable.mr_core.files.scenario import Scenario
from mrtable.mr_core.geometry.hulls import Hull, set_hull
from mrtable.mr_core.geometry.shapes import stretches
from mrtable.mr_core.geometry.walls import Layout, clearance, onto_table, wall_gap, walls_within
from mrtable.mr_core.kernels import inline, kernel, outlined
from mrtable.mr_core.records import Batch, Floats, Ints, Record, Rows, new_rows
from mrtable.mr_core.world.bodies import overlaps, starting_bodies
from mrtable.mr_core.world.entities import VIRTUAL, Body, Robot
from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import State
from mrtable.physics.engines.contact import (
    BOUNCE_OFF_ROBOT,
    aim_proxy,
    body_gap,
    disc_gap,
    settle_proxy,
)
from mrtable.physics.engines.planar_bodies import coast, relax, top_speed
from mrtable.physics.engines.planar_contacts import (
    NOTHING,
    SLOP,
    Piece,
    disc_contact,
    give_way,
    move_hull,
)

_LONGEST_STEP = 0.003
_MOST_STEPS = 200
_PUSHES = 3
_PASSES = 10


class _Trip(Record):
    run_x: float
    run_y: float
    aimed_x: float
    aimed_y: float
    crowded: bool


class _Workings(NamedTuple):
    walls: Rows[Hull]
    pieces: Rows[Piece]
    trips: Rows[_Trip]
    longest_step: float
    dt: float


class PlanarEngine(Layer):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        scenario = state.scenario
        widths = [min(debris.size[:2]) for debris in scenario.debris]
        widths += [2 * ball.radius for ball in scenario.balls] + [
            2 * p.radius for p in state.profiles
        ]
        self._workings = _Workings(
            _wall_hulls(state),
            _pieces(state),
            new_rows(_Trip, len(scenario.robots)),
            min(_LONGEST_STEP, 0.4 * min(widths)),
            scenario.tick_s,
        )
        self._left_at = state.keep("planar.left_at", np.zeros((*state.bodies.shape, 2)))

    def reset(self, fresh: Ints) -> None:
        if self._left_at.size:
            self._left_at[fresh, :, 0] = self.state.bodies["x"][fresh]
            self._left_at[fresh, :, 1] = self.state.bodies["y"][fresh]

    def step(self) -> None:
        state = self.state
        _step(state.robots, state.bodies, self._left_at, state.layout, self._workings)


def _wall_hulls(state: State) -> Rows[Hull]:
    outlines = [np.array(stretch.outline()) for stretch in stretches(state.scenario)]
    half = np.array(state.scenario.table.size) / 2
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * 20.0
    outlines += [square + side * (half + 20) for side in np.vstack([np.eye(2), -np.eye(2)])]
    hulls = new_rows(Hull, len(outlines))
    for row, outline in enumerate(outlines):
        set_hull(hulls, row, outline)
    return hulls


def _pieces(state: State) -> Rows[Piece]:
    bodies = starting_bodies(state.scenario)
    carriers = _carriers(state.scenario)
    pieces = new_rows(Piece, len(bodies), carrier=carriers, next_rider=NOTHING)
    for row, carrier in enumerate(carriers):
        if carrier != row:
            pieces["next_rider"][row] = pieces["next_rider"][carrier]
            pieces["next_rider"][carrier] = row
    arms = np.hypot(bodies["x"] - bodies["x"][carriers], bodies["y"] - bodies["y"][carriers])
    # Each piece has about a rectangle's inertia.
    inertias = bodies["mass"] * (bodies["reach"] ** 2 / 3 + arms**2)
    pieces["per_mass"][:] = 1 / np.bincount(carriers, bodies["mass"])[carriers]
    # A ball slides without turning.
    pieces["per_inertia"][:] = (bodies["hull"]["corners"] > 0) / np.bincount(carriers, inertias)[
        carriers
    ]
    return pieces


def _carriers(scenario: Scenario) -> Ints:
    """By body, the first piece that it overlaps at the start, directly or through others."""
    carriers = np.arange(len(scenario.debris) + len(scenario.balls))
    for row, below in enumerate(overlaps(scenario)):
        joined = np.isin(carriers, carriers[[row, *below]])
        carriers[joined] = carriers[joined].min()
    return carriers


@kernel
def _step(
    robots: Batch[Robot], bodies: Batch[Body], left_at: Floats, layout: Layout, work: _Workings
) -> None:
    for w in range(len(robots)):
        travel = _wake_bodies(bodies[w], work.pieces, left_at[w]) * work.dt
        travel = _plan_trips(robots[w], bodies[w], layout, work, travel)
        if travel > 0:
            steps = min(math.ceil(travel / work.longest_step), _MOST_STEPS)
            for _ in range(steps):
                _substep(robots[w], bodies[w], layout, work, 1 / steps)
            for row, body in enumerate(bodies[w]):
                left_at[w, row, 0], left_at[w, row, 1] = body.x, body.y
        for r, robot in enumerate(robots[w]):
            settle_proxy(robot, layout, work.trips[r].aimed_x, work.trips[r].aimed_y)


@inline
def _wake_bodies(bodies: Rows[Body], pieces: Rows[Piece], left_at: Floats) -> float:
    """The fastest body's speed, and above zero if a rule has put one somewhere else."""
    fastest = 0.0
    for row, body in enumerate(bodies):
        dx, dy = body.x - left_at[row, 0], body.y - left_at[row, 1]
        pieces[row].disturbed = False
        if dx != 0 or dy != 0:
            move_hull(body.hull, 1.0, 0.0, dx, dy)
            pieces[row].disturbed, fastest = True, max(fastest, SLOP)
        fastest = max(fastest, top_speed(body) if pieces[row].carrier == row else 0.0)
    return fastest


@inline
def _plan_trips(
    robots: Rows[Robot], bodies: Rows[Body], layout: Layout, work: _Workings, body_travel: float
) -> float:
    """Move the robots that can touch nothing. Returns the furthest that anything else will go."""
    longest = 0.0
    for r, robot in enumerate(robots):
        trip = work.trips[r]
        trip.run_x, trip.run_y = aim_proxy(robot, bodies, layout, work.dt)
        trip.aimed_x, trip.aimed_y = robot.proxy_x + trip.run_x, robot.proxy_y + trip.run_y
        longest = max(longest, abs(trip.run_x) + abs(trip.run_y))
    travel = body_travel
    for r, robot in enumerate(robots):
        trip = work.trips[r]
        run = abs(trip.run_x) + abs(trip.run_y)
        trip.crowded = not robot.ghost and (
            robot.elbow_room < run + longest
            or _is_near_things(robot, bodies, layout, run, body_travel)
        )
        if trip.crowded:
            travel = max(travel, run, SLOP)
        else:
            robot.proxy_x, robot.proxy_y = trip.aimed_x, trip.aimed_y
    return travel


@inline
def _is_near_things(
    robot: Robot, bodies: Rows[Body], layout: Layout, run: float, body_travel: float
) -> bool:
    x, y, reach = robot.proxy_x, robot.proxy_y, robot.radius + run
    # What was measured at the end of the last tick holds if only this robot has moved since.
    if len(bodies) and (robot.body_room <= reach or body_travel > 0 or robot.source != VIRTUAL):
        for body in bodies:
            near = (body.x - x) ** 2 + (body.y - y) ** 2 < (reach + body.reach + body_travel) ** 2
            if near and body_gap(body, x, y)[0] < reach + body_travel - 2 * SLOP:
                return True
    return clearance(layout, x, y, reach) < reach


@outlined
def _substep(
    robots: Rows[Robot], bodies: Rows[Body], layout: Layout, work: _Workings, share: float
) -> None:
    coast(bodies, work.pieces, share * work.dt)
    for r, trip in enumerate(work.trips):
        if trip.crowded:
            robots[r].proxy_x += trip.run_x * share
            robots[r].proxy_y += trip.run_y * share
    for attempt in range(_PASSES):
        if attempt < _PUSHES:
            _push_bodies(robots, bodies, work)
        if not relax(bodies, work.pieces, layout, work.walls):
            break
    for r, trip in enumerate(work.trips):
        if trip.crowded:
            _back_off(robots, r, bodies, layout, work)


@inline
def _is_touching(robot: Robot, body: Body) -> bool:
    squared = (body.x - robot.proxy_x) ** 2 + (body.y - robot.proxy_y) ** 2
    return squared < (body.reach + robot.radius) ** 2


@inline
def _push_bodies(robots: Rows[Robot], bodies: Rows[Body], work: _Workings) -> None:
    for r, trip in enumerate(work.trips):
        robot = robots[r]
        for row in range(len(bodies) if trip.crowded else 0):
            if _is_touching(robot, bodies[row]):
                contact = disc_contact(bodies[row], robot.proxy_x, robot.proxy_y, robot.radius)
                if contact.depth > SLOP:
                    speed = (
                        trip.run_x * contact.normal_x + trip.run_y * contact.normal_y
                    ) / work.dt
                    # Friction stops pushed debris within a millimetre, so it is given no speed.
                    is_ball = bodies[row].hull.corners == 0
                    speed, bounce = (speed, BOUNCE_OFF_ROBOT) if is_ball else (0.0, 0.0)
                    give_way(bodies, work.pieces, row, contact, speed, bounce)


@inline
def _back_off(
    robots: Rows[Robot], row: int, bodies: Rows[Body], layout: Layout, work: _Workings
) -> None:
    """Walls come last, so that nothing can leave a robot inside one."""
    robot = robots[row]
    for r, other in enumerate(robots):
        # A tracked robot cannot be shoved by a virtual one.
        yields = robot.source == VIRTUAL or other.source != VIRTUAL
        if r != row and work.trips[r].crowded and yields:
            gap = disc_gap(other.proxy_x, other.proxy_y, other.radius, robot.proxy_x, robot.proxy_y)
            _step_out(robot, gap, 0.5 if r > row and other.source == robot.source else 1.0)
    for body in bodies:
        if _is_touching(robot, body):
            _step_out(robot, body_gap(body, robot.proxy_x, robot.proxy_y), 1.0)
    for index in walls_within(layout, robot.proxy_x, robot.proxy_y, robot.radius):
        _step_out(robot, wall_gap(layout.walls[index], robot.proxy_x, robot.proxy_y), 1.0)
    robot.proxy_x, robot.proxy_y = onto_table(layout, robot.proxy_x, robot.proxy_y, robot.radius)


@inline
def _step_out(robot: Robot, gap: tuple[float, float, float], share: float) -> None:
    depth = max(0.0, robot.radius - gap[0] - SLOP) * share
    robot.proxy_x += depth * gap[1]
    robot.proxy_y += depth * gap[2]
