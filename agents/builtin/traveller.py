"""Getting about by the map, for the agents that search for a source."""

import math

import numpy as np

from mrtable.agents import Command, Vector, View
from mrtable.agents.builtin.steering import Unjammer, follow
from mrtable.mr_core.geometry.planning import Planner, planner_for
from mrtable.mr_core.pose import Point
from mrtable.mr_core.records import Floats

_REPLAN_S = 0.5
_LAST_MOMENT_S = 0.2


class Traveller:
    def __init__(self) -> None:
        self._unjammer = Unjammer()
        self._path = np.empty((0, 2))
        self._goal, self._planned_at_s = -1, -math.inf
        self._remoteness: Floats | None = None
        """By node: how near the robot has ever been."""
        self._far_place: Point | None = None

    @staticmethod
    def planner(view: View) -> Planner:
        return planner_for(view.map, view.radius)

    def go(self, view: View, place: Point) -> Command:
        """To the nearest spot where the robot fits."""
        planner = self.planner(view)
        goal = planner.node_near(place)
        if goal != self._goal or view.time > self._planned_at_s + _REPLAN_S:
            self._goal, self._planned_at_s = goal, view.time
            self._path = planner.routes_from(view.to_table(Vector(0, 0)), 0.0).path_to(goal)
        return self._unjammer.escape(view) or follow(view, self._path)

    def has_reached(self, view: View, place: Point) -> bool:
        planner = self.planner(view)
        x, y = planner.places[planner.node_near(place)].tolist()
        return view.from_table((x, y)).distance < view.radius

    def explore(self, view: View) -> Command:
        """On to whichever place is furthest from everywhere that it has been."""
        planner, here = self.planner(view), view.to_table(Vector(0, 0))
        distances = np.hypot(*(planner.places - here).T)
        if self._remoteness is None:
            reachable = np.isfinite(planner.routes_from(here, 0.0).cost)
            self._remoteness = np.where(reachable, np.inf, 0.0)
        self._remoteness = np.minimum(self._remoteness, distances)
        if self._far_place is None or view.from_table(self._far_place).distance < 6 * view.radius:
            x, y = planner.places[self._remoteness.argmax()].tolist()
            self._far_place = x, y
        return self.go(view, self._far_place)


def is_last_moment(view: View) -> bool:
    return view.seconds_left < _LAST_MOMENT_S


def declare(view: View, place: Point) -> Command:
    """In a game with nothing to declare, it just stands there."""
    return (
        Command(action="declare", aim=view.from_table(place)) if view.can("declare") else Command()
    )
