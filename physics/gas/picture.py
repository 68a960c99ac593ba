"""The map of the gas that a scene carries."""

import math

import numpy as np

from mrtable.mr_core.records import Floats
from mrtable.mr_core.scene import Field
from mrtable.mr_core.world.state import State
from mrtable.physics.common.picture import FieldPicture

_FAINT, _FULL = 0.02, 2.0


class GasPicture:
    """Reads the black squares of a chequerboard and fills in the white, at half the cost."""

    def __init__(self, state: State, period_s: float, peak_ppm: float) -> None:
        """Its levels are logarithmic, from a fiftieth of `peak_ppm` to twice it."""
        self._state, self._faint_ppm = state, _FAINT * max(peak_ppm, 1e-9)
        self._picture = FieldPicture(state, "gas", period_s)
        self._black = np.indices(self._picture.xs.shape).sum(axis=0) % 2 == 0
        self._places = self._picture.xs[self._black], self._picture.ys[self._black]
        self._neighbours = np.maximum(_sum_round(self._black.astype(float)), 1)

    def field(self, world: int) -> Field:
        return self._picture.field(world, lambda: self._levels(world))

    def _levels(self, world: int) -> Floats:
        ppm = self._state.sample(self._state.fields["gas"], *self._places, world)
        levels = np.zeros(self._black.shape)
        levels[self._black] = np.log1p(ppm / self._faint_ppm) / math.log1p(_FULL / _FAINT)
        return levels + _sum_round(levels) / self._neighbours


def _sum_round(values: Floats) -> Floats:
    """Of each cell's four neighbours."""
    sums = np.zeros_like(values)
    sums[1:] += values[:-1]
    sums[:-1] += values[1:]
    sums[:, 1:] += values[:, :-1]
    sums[:, :-1] += values[:, 1:]
    return sums
