"""Roams until its readings place a source, goes there, and declares it."""

from mrtable.agents import Command, Vector, View
from mrtable.agents.builtin import wanderer
from mrtable.agents.builtin.source_finder import SourceFinder
from mrtable.agents.builtin.steering import follow
from mrtable.mr_core.geometry.planning import planner_for

_SURE_AFTER = 12  # Readings.
_LAST_MOMENT_S = 0.2


class Agent:
    def __init__(self) -> None:
        self._finder: SourceFinder | None = None
        self._strongest_gas = (0.0, (0.0, 0.0))

    def act(self, view: View) -> Command:
        if view.pose is None:
            return wanderer.act(view)
        planner, here = planner_for(view.map, view.radius), view.to_table(Vector(0, 0))
        self._finder = self._finder or SourceFinder(planner.places, planner.cell)
        self._finder.note(here, view.readings["rad"])
        self._strongest_gas = max(self._strongest_gas, (view.readings["gas"], here))
        guess = self._finder.best_guess()
        aim = view.from_table(guess or self._strongest_gas[1])
        arrived = guess and aim.distance < view.radius and self._finder.readings >= _SURE_AFTER
        if arrived or view.seconds_left < _LAST_MOMENT_S:
            return Command.stop().doing("declare", aim)
        if guess is None or aim.distance < view.radius:
            return wanderer.act(view)
        path = planner.routes_from(here, 0.0).path_to(planner.node_near(guess))
        return follow(view, path)
