"""The slow wandering of the wind's direction and speed."""

import math

import numpy as np

from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.records import Floats, Ints, Rows
from mrtable.mr_core.world.entities import World
from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import State
from mrtable.mr_core.world.streams import bell, branch, purpose

CHANGES_PER_S = 5
"""Falls on a tick at 10, 15, 30 and 60 Hz, so that all of them see the same gusts."""
MEANDER_S = 4.0
GUST_S = 2.0
"""How long the wind remembers its direction, and its speed."""

_MEANDER, _GUST = purpose("meander"), purpose("gust")


def no_gusts(worlds: int) -> Floats:
    return np.tile([1.0, 0.0], (worlds, 1))


class Gusts(Layer):
    """Keeps `factor`, by world the two parts of a complex number that multiplies the wind."""

    def __init__(self, state: State, factor: Floats) -> None:
        super().__init__(state)
        wind = state.scenario.wind
        self._factor = state.keep("wind.gust", factor)
        self._walks = state.keep("wind.walks", np.zeros((len(state.worlds), 2)))
        # The speed is log-normal, so that it never turns negative.
        self._deviations = float(wind.meander), math.sqrt(math.log1p(wind.gusts**2))

    def reset(self, fresh: Ints) -> None:
        self._wander(fresh, starting=True)

    def step(self) -> None:
        self._wander(self.state.everywhere, starting=False)

    def _wander(self, chosen: Ints, starting: bool) -> None:
        worlds, rate = self.state.worlds, self.state.scenario.rate
        _wander(worlds, chosen, starting, rate, self._deviations, self._walks, self._factor)


@inline
def _walked(value: float, memory_s: float, draw: float) -> float:
    """One step of an Ornstein-Uhlenbeck process of deviation 1."""
    kept = math.exp(-1 / (CHANGES_PER_S * memory_s))
    return kept * value + math.sqrt(1 - kept**2) * draw


@kernel
def _wander(
    worlds: Rows[World],
    chosen: Ints,
    starting: bool,
    rate: int,
    deviations: tuple[float, float],
    walks: Floats,
    factor: Floats,
) -> None:
    meander, spread = deviations
    for w in chosen:
        change, rest = divmod(worlds[w].tick * CHANGES_PER_S, rate)
        if rest >= CHANGES_PER_S:
            continue
        veer = bell(branch(worlds[w].key, _MEANDER), change)
        surge = bell(branch(worlds[w].key, _GUST), change)
        if not starting:
            veer, surge = _walked(walks[w, 0], MEANDER_S, veer), _walked(walks[w, 1], GUST_S, surge)
        walks[w, 0], walks[w, 1] = veer, surge
        size = math.exp(spread * surge - spread**2 / 2)
        factor[w, 0] = size * math.cos(meander * veer)
        factor[w, 1] = size * math.sin(meander * veer)
