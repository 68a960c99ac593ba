"""Find a gas or radiation source and declare where it is. The first declaration is final."""

import math
from typing import NamedTuple

import numpy as np

from mrtable.games.navigate import Weight
from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.toml import Length, Settings
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.records import Batch, Floats, Ints, Record, Rows, new_batch, new_rows
from mrtable.mr_core.scene import Token
from mrtable.mr_core.world.entities import Order, Robot, World
from mrtable.mr_core.world.layer import Layer, Sketch
from mrtable.mr_core.world.state import State


class Rules(Settings, frozen=True):
    tolerance: Length = 0.03
    """A declaration this near to a source is right. It earns 1, and a wrong one -1."""
    aim_range: Length = 0.05
    """How far from itself a policy can declare, ahead and to the side."""
    progress_reward: Weight = 2.0
    """For each metre nearer to a source."""


class _Trail(Record):
    x: float
    y: float
    distance: float


class _Declaration(Record):
    x: float
    y: float


class _Terms(NamedTuple):
    declare: int
    tolerance: float
    progress_reward: float
    tick_s: float


class _Tally(NamedTuple):
    rewards: Floats
    score: Floats
    success: Floats
    declared: Floats
    error_m: Floats
    time_s: Floats
    path_m: Floats


def layers(state: State, rules: Rules) -> list[Layer]:
    if not state.scenario.gas and not state.scenario.radiation:
        raise InputError("radiation: missing. A search needs a [[radiation]] or [[gas]] table.")
    return [Search(state, rules)]


class Search(Layer):
    def __init__(self, state: State, rules: Rules) -> None:
        super().__init__(state)
        worlds = len(state.worlds)
        self._hazards = [
            state.secrets[k] for k in ("gas_source", "radiation_source") if k in state.secrets
        ]
        self._sources = np.concatenate(self._hazards, axis=1)
        self._trails = state.keep("trails", new_batch(_Trail, *state.robots.shape))
        self._declarations = state.keep("declarations", new_rows(_Declaration, worlds))
        declare = state.add_action("declare", aim_range=rules.aim_range)
        self._terms = _Terms(
            declare.code, rules.tolerance, rules.progress_reward, state.scenario.tick_s
        )
        self._tally = _Tally(
            state.rewards, state.score, *map(state.add_outcome, _Tally._fields[2:])
        )

    def reset(self, fresh: Ints) -> None:
        self._sources[fresh] = np.concatenate([places[fresh] for places in self._hazards], axis=1)
        _start(self.state.robots, self._sources, self._trails, self._declarations, fresh)

    def step(self) -> None:
        state, places = self.state, (self._sources, self._trails, self._declarations)
        _judge(state.worlds, state.robots, state.orders, *places, self._terms, self._tally)

    def draw(self, world: int, sketch: Sketch) -> None:
        if self._tally.declared[world]:
            x, y = (float(self._declarations[key][world]) for key in "xy")
            sketch.tokens.append(Token("goal", x, y, label="declared"))
            sketch.status = f"{self._tally.error_m[world] * 1000:.0f} mm from the source"


@inline
def _to_nearest(sources: Floats, x: float, y: float) -> float:
    squared = math.inf
    for source_x, source_y in sources:
        squared = min(squared, (source_x - x) ** 2 + (source_y - y) ** 2)
    return math.sqrt(squared)


@kernel
def _start(
    robots: Batch[Robot],
    sources: Floats,
    trails: Batch[_Trail],
    declarations: Rows[_Declaration],
    fresh: Ints,
) -> None:
    for w in fresh:
        declarations[w].x = declarations[w].y = 0.0
        for r, robot in enumerate(robots[w]):
            trail = trails[w, r]
            trail.x, trail.y = robot.x, robot.y
            trail.distance = _to_nearest(sources[w], robot.x, robot.y)


@kernel
def _judge(
    worlds: Rows[World],
    robots: Batch[Robot],
    orders: Batch[Order],
    sources: Floats,
    trails: Batch[_Trail],
    declarations: Rows[_Declaration],
    terms: _Terms,
    tally: _Tally,
) -> None:
    for w, world in enumerate(worlds):
        if world.over:
            continue
        tally.time_s[w], tally.error_m[w] = world.tick * terms.tick_s, math.inf
        for r, robot in enumerate(robots[w]):
            _follow(robot, trails[w, r], sources[w], terms, tally, w, r)
        for r, robot in enumerate(robots[w]):
            order, place = orders[w, r], declarations[w]
            if order.action == terms.declare:
                place.x = (
                    robot.x + order.aim_ahead * robot.forward_x - order.aim_left * robot.forward_y
                )
                place.y = (
                    robot.y + order.aim_ahead * robot.forward_y + order.aim_left * robot.forward_x
                )
                tally.error_m[w] = _to_nearest(sources[w], place.x, place.y)
                tally.success[w] = tally.score[w, robot.team] = tally.error_m[w] <= terms.tolerance
                tally.rewards[w, r] += 2 * tally.success[w] - 1
                tally.declared[w], world.over = 1.0, True
                break


@inline
def _follow(
    robot: Robot, trail: _Trail, sources: Floats, terms: _Terms, tally: _Tally, w: int, r: int
) -> None:
    """Until something is declared, the error is how far the nearest robot is from a source."""
    distance = _to_nearest(sources, robot.x, robot.y)
    # A ghost was carried or has only just been found, which is no progress of its own.
    if not robot.ghost:
        tally.path_m[w] += math.sqrt((robot.x - trail.x) ** 2 + (robot.y - trail.y) ** 2)
        tally.rewards[w, r] += terms.progress_reward * (trail.distance - distance)
    tally.error_m[w] = min(tally.error_m[w], distance)
    trail.x, trail.y, trail.distance = robot.x, robot.y, distance
