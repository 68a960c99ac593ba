"""Searches the town, fetches the victims that it finds, and keeps away from fire and radiation."""

import math

import numpy as np

from mrtable.agents import Command, Vector, View
from mrtable.agents.builtin import wanderer
from mrtable.agents.builtin.memory import Memory
from mrtable.agents.builtin.steering import Unjammer, follow
from mrtable.mr_core.geometry.planning import Routes, planner_for

_REPLAN_S = 0.5
_GOLDEN_SHARE = 0.618  # Spreads any run of ids evenly over a range.


class Agent:
    def __init__(self) -> None:
        self._pilot: _Pilot | None = None

    def act(self, view: View) -> Command:
        if view.can("load"):
            return Command.stop().doing("load")
        if view.can("unload") and view.readings["in_refuge"]:
            return Command.stop().doing("unload")
        if view.pose is None:
            target = view.nearest("refuge" if view.can("unload") else "victim")
            return Command.toward(target) if target else wanderer.act(view)
        self._pilot = self._pilot or _Pilot(view)
        return self._pilot.drive(view)


class _Pilot:
    def __init__(self, view: View) -> None:
        self._planner = planner_for(view.map, view.radius)
        self._memory = Memory(self._planner)
        self._unjammer = Unjammer()
        self._path = np.empty((0, 2))
        self._plan_stamp: tuple[int, bool] | None = None
        self._lookout = -1
        self._phase = view.id * _GOLDEN_SHARE % 1

    def drive(self, view: View) -> Command:
        here = view.to_table(Vector(0, 0))
        self._memory.source.note(here, view.readings["rad"])
        if escape := self._unjammer.escape(view):
            self._memory.avoid(view.to_table(Vector(2 * view.radius, 0)), 2 * view.radius, 4)
            return escape
        # Robots replan at different ticks, so that no tick bears all of the work.
        stamp = int(view.time / _REPLAN_S + self._phase), view.can("unload")
        if stamp != self._plan_stamp:
            self._plan_stamp = stamp
            self._replan(view)
        return follow(view, self._path)

    def _replan(self, view: View) -> None:
        self._memory.update(view)
        routes = self._planner.routes_from(view.to_table(Vector(0, 0)), self._memory.penalty(view))
        places = view.map.refuges if view.can("unload") else self._victims_for_me(view)
        nodes = [self._planner.node_near(place) for place in places]
        reachable = [node for node in nodes if math.isfinite(routes.cost[node])]
        if reachable:
            self._path = routes.path_to(min(reachable, key=lambda node: routes.cost[node]))
        else:
            self._path = routes.path_to(self._next_lookout(view, routes))

    def _victims_for_me(self, view: View) -> list[tuple[float, float]]:
        """Those that no team-mate in sight is clearly nearer to."""
        mates = [view.to_table(robot) for robot in view.all("robot") if robot.value]
        here, reach = view.to_table(Vector(0, 0)), 6 * view.radius
        return [
            place
            for place in self._memory.victims.values()
            if math.dist(here, place) < reach
            or all(math.dist(mate, place) > 0.6 * math.dist(here, place) for mate in mates)
        ]

    def _next_lookout(self, view: View, routes: Routes) -> int:
        """The cheapest unseen place, leaning to this robot's own strip of the table."""
        if not np.isfinite(routes.cost[self._memory.unseen]).any():
            self._memory.look_again()
        unseen = self._memory.unseen
        if self._lookout not in unseen or not math.isfinite(routes.cost[self._lookout]):
            width, height = view.map.size
            home = np.array([(self._phase - 0.3) * width * 0.7, (view.id % 2 - 0.5) * height * 0.8])
            leaning = 2 * np.hypot(*(routes.places[unseen] - home).T)
            self._lookout = int(unseen[(routes.cost[unseen] + leaning).argmin()])
        return self._lookout
