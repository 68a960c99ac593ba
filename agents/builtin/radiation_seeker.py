"""Roams until its dose rates place a source, goes there, and declares it."""

import math

from mrtable.agents import Command, Vector, View
from mrtable.agents.builtin import wanderer
from mrtable.agents.builtin.source_finder import SourceFinder
from mrtable.agents.builtin.traveller import Traveller, declare, is_last_moment
from mrtable.mr_core.pose import Point

_ARMS = 3
"""It leaves a guess this many ways to confirm it, as the edge of a shadow can fake a source."""
_LEAST_FALL = 3.0
_EXPLORING_S = 4.0
"""After a false guess: long enough to get out of the shadow that caused it."""


class Agent:
    def __init__(self) -> None:
        self._traveller = Traveller()
        self._finder: SourceFinder | None = None
        self._strongest: tuple[float, Point] = (0.0, (0.0, 0.0))
        self._arms: list[Point] = []
        self._arm_rates: list[float] = []
        self._exploring_until_s = 0.0

    def act(self, view: View) -> Command:
        if view.pose is None:
            return wanderer.act(view)
        planner, here = self._traveller.planner(view), view.to_table(Vector(0, 0))
        self._finder = self._finder or SourceFinder(planner.places, planner.cell)
        self._finder.note(here, view.readings["rad"])
        self._strongest = max(self._strongest, (view.readings["rad"], here))
        guess = self._finder.best_guess()
        if is_last_moment(view):
            return declare(view, self._strongest[1])
        if guess is None or view.time < self._exploring_until_s:
            return self._traveller.explore(view)
        if not self._arms and self._traveller.has_reached(view, guess):
            self._arms, self._arm_rates = _arms_round(guess, 4 * view.radius), []
        return self._confirm(view, guess) if self._arms else self._traveller.go(view, guess)

    def _confirm(self, view: View, guess: Point) -> Command:
        arm = self._arms[len(self._arm_rates)]
        if self._traveller.has_reached(view, arm):
            self._arm_rates.append(view.readings["rad"])
        if len(self._arm_rates) < _ARMS:
            return self._traveller.go(view, arm)
        self._arms, (rate, place) = [], self._strongest
        # One arm may be cut short by a wall or the table's edge.
        peaked = sorted(self._arm_rates)[-2] * _LEAST_FALL < rate
        if peaked and math.dist(guess, place) < 2 * view.radius:
            return declare(view, guess)
        if not peaked or math.dist(place, view.to_table(Vector(0, 0))) > 8 * view.radius:
            self._exploring_until_s = view.time + _EXPLORING_S
        return Command.stop()


def _arms_round(centre: Point, length: float) -> list[Point]:
    angles = (math.tau * arm / _ARMS for arm in range(_ARMS))
    return [(centre[0] + length * math.cos(a), centre[1] + length * math.sin(a)) for a in angles]
