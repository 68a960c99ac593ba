"""What a rescuer remembers: victims, dangers, and where it has not looked yet."""

import math

import numpy as np

from mrtable.agents import Vector, View
from mrtable.agents.builtin.source_finder import SourceFinder
from mrtable.mr_core.geometry.planning import Planner
from mrtable.mr_core.pose import Point
from mrtable.mr_core.records import Floats

_FIRE_REACH = 0.08
_FIRE_MEMORY_S = 20.0
_WORRYING_SV_H = 0.02
_LOOKOUT_EVERY = 3  # Planner cells.


class Memory:
    def __init__(self, planner: Planner) -> None:
        self._planner = planner
        self.victims: dict[int, Point] = {}
        self._fires: dict[int, tuple[Point, float]] = {}
        self.source = SourceFinder(planner.places, planner.cell)
        self._lasting = np.zeros(len(planner.places))
        steps = np.round((planner.places - planner.places[0]) / planner.cell)
        self._lookouts = np.flatnonzero((steps % _LOOKOUT_EVERY == 0).all(axis=1))
        self.unseen = self._lookouts
        """Nodes that it has not had a good look at."""

    def update(self, view: View) -> None:
        here = view.to_table(Vector(0, 0))
        self._update_victims(view, here)
        for fire in view.all("fire"):
            self._fires[fire.id] = view.to_table(fire), view.time
        places = self._planner.places[self.unseen]
        seen = np.hypot(*(places - here).T) < 0.7 * view.sight
        seen[seen] = self._planner.in_sight(here, places[seen])
        self.unseen = self.unseen[~seen]

    def look_again(self) -> None:
        self.unseen = self._lookouts

    def avoid(self, place: Point, reach: float, penalty: float) -> None:
        self._lasting = np.maximum(self._lasting, self._around(place, reach, penalty))

    def penalty(self, view: View) -> Floats:
        """By node, for the planner. Light debris costs little: it is pushed aside."""
        total = self._lasting + np.minimum(self.source.dose_rates() / _WORRYING_SV_H, 50)
        for place, seen_at_s in self._fires.values():
            if view.time - seen_at_s < _FIRE_MEMORY_S:
                total += self._around(place, _FIRE_REACH, 20)
        for debris in view.all("debris"):
            total += self._around(
                view.to_table(debris), 2.2 * view.radius, 2 + 60 * debris.value**2
            )
        for robot in view.all("robot"):
            if robot.distance < 8 * view.radius:
                total += self._around(view.to_table(robot), 3.4 * view.radius, 8)
        return total

    def _around(self, place: Point, reach: float, penalty: float) -> Floats:
        xs, ys = self._planner.places.T
        squared = (xs - place[0]) ** 2 + (ys - place[1]) ** 2
        return np.asarray(penalty * np.maximum(0, 1 - squared / reach**2))

    def _update_victims(self, view: View, here: Point) -> None:
        in_view = {victim.id: view.to_table(victim) for victim in view.all("victim")}
        for victim, place in list(self.victims.items()):
            should_show = victim not in in_view and math.dist(here, place) < 0.95 * view.sight
            if should_show and self._planner.in_sight(here, np.array([place]))[0]:
                del self.victims[victim]
        self.victims |= in_view
