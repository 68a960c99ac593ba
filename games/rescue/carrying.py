"""A robot loads one victim within its reach, carries it, and unloads it anywhere.

A victim unloaded in a refuge is rescued. A robot that shuts down drops its victim.
"""

from typing import NamedTuple

import numpy as np

from mrtable.games.rescue.victims import CARRIED, RESCUED, WAITING, Victim, Victims
from mrtable.mr_core.geometry.walls import NO_BUILDING, Layout, in_sight
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.records import Batch, Floats, Ints, Mask, Rows
from mrtable.mr_core.world.entities import Mark, Order, Robot
from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import Action, State

_NOBODY = -1


class _Service(NamedTuple):
    reach: float
    refuges: Floats
    """x, y and radius of each."""
    load: Action
    unload: Action
    carrying: Floats
    in_refuge: Floats


class Carrying(Layer):
    def __init__(self, state: State, victims: Victims, reach: float) -> None:
        super().__init__(state)
        self._victims = victims
        self._passengers = state.keep("passengers", np.zeros(state.robots.shape, np.int64))
        self._service = _Service(
            reach,
            np.array([(*refuge.at, refuge.radius) for refuge in state.scenario.refuges], float),
            state.add_action("load"),
            state.add_action("unload"),
            state.add_reading("carrying"),
            state.add_reading("in_refuge"),
        )

    def reset(self, fresh: Ints) -> None:
        self._passengers[fresh] = _NOBODY
        self._serve(fresh)

    def step(self) -> None:
        self._serve(self.state.everywhere)

    def _serve(self, worlds: Ints) -> None:
        state, victims = self.state, self._victims
        people = (victims.records, victims.marks, self._passengers)
        _carry(state.robots, state.orders, *people, state.layout, self._service, worlds)


@kernel
def _carry(
    robots: Batch[Robot],
    orders: Batch[Order],
    victims: Batch[Victim],
    marks: Batch[Mark],
    passengers: Ints,
    layout: Layout,
    service: _Service,
    worlds: Ints,
) -> None:
    for w in worlds:
        for r, robot in enumerate(robots[w]):
            action, passenger = orders[w, r].action, passengers[w, r]
            in_refuge = _is_in_refuge(robot, service.refuges)
            if passenger != _NOBODY:
                lets_go = action == service.unload.code or not robot.active
                if not _ride(robot, victims[w, passenger], marks[w, passenger], lets_go, in_refuge):
                    passenger = _NOBODY
            elif action == service.load.code:
                passenger = _within_reach(robot, marks[w], layout, service.reach)
                if passenger != _NOBODY:
                    victims[w, passenger].condition, victims[w, passenger].carrier = CARRIED, r
                    marks[w, passenger].present = False
            passengers[w, r] = passenger
            service.carrying[w, r], service.in_refuge[w, r] = passenger != _NOBODY, in_refuge
        _allow(robots[w], marks[w], passengers[w], layout, service.reach, service.load.allowed[w])
        for r in range(passengers.shape[1]):
            service.unload.allowed[w, r] = passengers[w, r] != _NOBODY


@inline
def _ride(robot: Robot, victim: Victim, mark: Mark, lets_go: bool, in_refuge: bool) -> bool:
    """Whether the victim is still aboard."""
    mark.x, mark.y = robot.x, robot.y
    if victim.condition == CARRIED and lets_go:
        victim.condition = RESCUED if in_refuge else WAITING
        mark.present = not in_refuge
    return victim.condition == CARRIED


@inline
def _allow(
    robots: Rows[Robot],
    marks: Rows[Mark],
    passengers: Ints,
    layout: Layout,
    reach: float,
    may_load: Mask,
) -> None:
    for r, robot in enumerate(robots):
        is_free = robot.active and passengers[r] == _NOBODY
        may_load[r] = is_free and _within_reach(robot, marks, layout, reach) != _NOBODY


@inline
def _within_reach(robot: Robot, marks: Rows[Mark], layout: Layout, reach: float) -> int:
    """The nearest waiting victim, if any is near enough with no wall between."""
    nearest, limit = _NOBODY, (robot.radius + reach) ** 2
    for v, mark in enumerate(marks):
        squared = (mark.x - robot.x) ** 2 + (mark.y - robot.y) ** 2
        is_nearer = squared < limit and mark.present
        if is_nearer and in_sight(layout, robot.x, robot.y, mark.x, mark.y, NO_BUILDING):
            nearest, limit = v, squared
    return nearest


@inline
def _is_in_refuge(robot: Robot, refuges: Floats) -> bool:
    inside = False
    for x, y, radius in refuges:
        inside |= (robot.x - x) ** 2 + (robot.y - y) ** 2 <= radius**2
    return inside
