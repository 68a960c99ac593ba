"""Works out where a radiation source is from dose rates read at known places."""

import math

import numpy as np

from mrtable.mr_core.pose import Point
from mrtable.mr_core.records import Floats

_FAINTEST_SV_H = 1e-6
_FEWEST_READINGS = 4
_MEMORY = 0.93  # For each reading. Old ones may be of another source, or from behind a wall.
_SHORTLIST = 8


class SourceFinder:
    """Rate times distance squared is constant only if the distance is from the true place."""

    def __init__(self, candidates: Floats, spacing: float) -> None:
        self._candidates, self._spacing = candidates, spacing
        self._sums = np.zeros((3, len(candidates)))
        self._last_place, self._last_rate = (math.inf, math.inf), 0.0
        self.readings = 0

    def note(self, place: Point, sv_h: float) -> None:
        """Call every tick. It keeps readings that are fresh and from a new place."""
        is_fresh, self._last_rate = sv_h != self._last_rate, sv_h
        if (
            is_fresh
            and sv_h > _FAINTEST_SV_H
            and math.dist(place, self._last_place) > self._spacing
        ):
            self._last_place, self.readings = place, self.readings + 1
            log_strength = np.log(sv_h * self._squared_distances(place))
            self._sums *= _MEMORY
            self._sums += np.ones_like(log_strength), log_strength, log_strength**2

    def best_guess(self) -> Point | None:
        if self.readings < _FEWEST_READINGS:
            return None
        x, y = self._candidates[self._fits()[1].argmin()].tolist()
        return x, y

    def dose_rates(self) -> Floats:
        """The worst to expect at each candidate. From a straight path, either side may be right."""
        rates = np.zeros(len(self._candidates))
        if self.readings >= _FEWEST_READINGS:
            mean, spread = self._fits()
            for best in np.argsort(spread)[:_SHORTLIST]:
                squared = self._squared_distances(self._candidates[best])
                rates = np.maximum(rates, math.exp(mean[best]) / squared)
        return rates

    def _fits(self) -> tuple[Floats, Floats]:
        """By candidate, the mean and the variance of the log strength that it would imply."""
        mean, mean_square = self._sums[1:] / self._sums[0]
        return mean, mean_square - mean**2

    def _squared_distances(self, place: Point) -> Floats:
        xs, ys = self._candidates.T
        return np.asarray((xs - place[0]) ** 2 + (ys - place[1]) ** 2 + self._spacing**2 / 4)
