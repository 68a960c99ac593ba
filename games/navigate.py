"""Each robot must reach its own goal among the others. It ends when all are there at once."""

import math
from typing import Annotated, NamedTuple

from msgspec import Meta

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.toml import Length, Settings
from mrtable.mr_core.geometry.walls import Layout, clearance
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.records import Batch, Floats, Ints, Record, Rows, new_batch
from mrtable.mr_core.scene import Token
from mrtable.mr_core.world.entities import Body, Mark, Robot, World
from mrtable.mr_core.world.episode import is_free, random_spot
from mrtable.mr_core.world.layer import Layer, Sketch
from mrtable.mr_core.world.state import State
from mrtable.mr_core.world.streams import branch, purpose

Weight = Annotated[float, Meta(ge=0, le=1000)]

_GOALS = purpose("goals")
_GOAL_TRIES = 100
_TOUCH = 0.003  # The wheel filter stops a robot about this far short of what it drives at.


class Rules(Settings, frozen=True):
    goal_radius: Length = 0.015
    progress_reward: Weight = 5.0
    """For each metre nearer to the goal."""
    arrival_reward: Weight = 1.0
    """Given on reaching the goal, and taken back on leaving it."""
    collision_penalty: Weight = 1.0
    """For each second against a wall or another robot."""


class _Journey(Record):
    distance: float
    colliding: bool


class _Terms(NamedTuple):
    goal_radius: float
    progress_reward: float
    arrival_reward: float
    collision_penalty_per_tick: float


class _Tally(NamedTuple):
    rewards: Floats
    score: Floats
    success: Floats
    collisions: Floats


def layers(state: State, rules: Rules) -> list[Layer]:
    return [Navigate(state, rules)]


class Navigate(Layer):
    def __init__(self, state: State, rules: Rules) -> None:
        super().__init__(state)
        if not len(state.spots):
            raise InputError("table: it has no open ground for the goals.")
        self._goals = state.add_marks("goal", state.robots.shape[1], personal=True)
        self._journeys = state.keep("journeys", new_batch(_Journey, *state.robots.shape))
        per_tick = rules.collision_penalty * state.scenario.tick_s
        self._terms = _Terms(
            rules.goal_radius, rules.progress_reward, rules.arrival_reward, per_tick
        )
        outcomes = state.add_outcome("success"), state.add_outcome("collisions")
        self._tally = _Tally(state.rewards, state.score, *outcomes)

    def reset(self, fresh: Ints) -> None:
        state, radius = self.state, self._terms.goal_radius
        _set_goals(
            state.worlds,
            state.robots,
            state.bodies,
            self._goals,
            self._journeys,
            state.spots,
            radius,
            fresh,
        )

    def step(self) -> None:
        s = self.state
        _judge(s.worlds, s.robots, self._goals, self._journeys, s.layout, self._terms, self._tally)

    def draw(self, world: int, sketch: Sketch) -> None:
        goals, robots = self._goals[world], self.state.scenario.robots
        sketch.tokens += [
            Token("goal", x, y, label=str(robot.id))
            for robot, x, y in zip(robots, goals["x"].tolist(), goals["y"].tolist(), strict=True)
        ]
        sketch.status = f"{self.state.score[world].sum():.0f} of {len(robots)} at their goals"


@kernel
def _set_goals(
    worlds: Rows[World],
    robots: Batch[Robot],
    bodies: Batch[Body],
    goals: Batch[Mark],
    journeys: Batch[_Journey],
    spots: Floats,
    goal_radius: float,
    fresh: Ints,
) -> None:
    for w in fresh:
        for r, robot in enumerate(robots[w]):
            goal, key = goals[w, r], branch(branch(worlds[w].key, _GOALS), r)
            for attempt in range(_GOAL_TRIES):
                goal.x, goal.y = random_spot(spots, key, attempt)
                apart = _is_apart(goal, goals[w][:r], 2 * robot.berth + goal_radius, robot)
                if apart and is_free(goal.x, goal.y, robot.radius, robots[w][:0], bodies[w]):
                    break
            journeys[w, r].distance, journeys[w, r].colliding = _distance(robot, goal), False


@inline
def _distance(robot: Robot, goal: Mark) -> float:
    return math.sqrt((goal.x - robot.x) ** 2 + (goal.y - robot.y) ** 2)


@inline
def _is_apart(goal: Mark, others: Rows[Mark], spacing: float, robot: Robot) -> bool:
    apart = _distance(robot, goal) > spacing
    for other in others:
        apart &= (other.x - goal.x) ** 2 + (other.y - goal.y) ** 2 > spacing**2
    return apart


@kernel
def _judge(
    worlds: Rows[World],
    robots: Batch[Robot],
    goals: Batch[Mark],
    journeys: Batch[_Journey],
    layout: Layout,
    terms: _Terms,
    tally: _Tally,
) -> None:
    for w, world in enumerate(worlds):
        if world.over:
            continue
        arrived = 0
        for r, robot in enumerate(robots[w]):
            journey, distance = journeys[w, r], _distance(robot, goals[w, r])
            arrivals = (distance < terms.goal_radius) - (journey.distance < terms.goal_radius)
            colliding = _is_colliding(robot, layout)
            tally.rewards[w, r] += (
                terms.progress_reward * (journey.distance - distance)
                + terms.arrival_reward * arrivals
                - terms.collision_penalty_per_tick * colliding
            )
            if arrivals:
                tally.score[w, robot.team] += arrivals
            if colliding and not journey.colliding:
                tally.collisions[w] += 1
            arrived += distance < terms.goal_radius
            journey.distance, journey.colliding = distance, colliding
        tally.success[w] = arrived / robots.shape[1]
        world.over = arrived == robots.shape[1]


@inline
def _is_colliding(robot: Robot, layout: Layout) -> bool:
    reach = robot.radius + _TOUCH
    return (robot.elbow_room < _TOUCH) | (clearance(layout, robot.x, robot.y, reach) < reach)
