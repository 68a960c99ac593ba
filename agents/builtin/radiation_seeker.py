"""Roams until its dose rates place a source, goes there, and declares it."""

from mrtable.agents import Command, Vector, View
from mrtable.agents.builtin import wanderer
from mrtable.agents.builtin.source_finder import SourceFinder
from mrtable.agents.builtin.traveller import Traveller, declare, is_last_moment

_SURE_AFTER = 12  # Readings.


class Agent:
    def __init__(self) -> None:
        self._traveller = Traveller()
        self._finder: SourceFinder | None = None

    def act(self, view: View) -> Command:
        if view.pose is None:
            return wanderer.act(view)
        planner = self._traveller.planner(view)
        self._finder = self._finder or SourceFinder(planner.places, planner.cell)
        self._finder.note(view.to_table(Vector(0, 0)), view.readings["rad"])
        guess = self._finder.best_guess()
        if guess is None:
            return self._traveller.explore(view)
        arrived = view.from_table(guess).distance < view.radius
        if (arrived and self._finder.readings >= _SURE_AFTER) or is_last_moment(view):
            return declare(view, guess)
        return wanderer.act(view) if arrived else self._traveller.go(view, guess)
