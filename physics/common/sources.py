"""Where gas and radiation come from in each episode."""

from collections.abc import Sequence

import numpy as np

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.pose import Point
from mrtable.mr_core.records import Floats, Ints, Rows
from mrtable.mr_core.scene import Token
from mrtable.mr_core.world.entities import World
from mrtable.mr_core.world.episode import random_spot
from mrtable.mr_core.world.state import State
from mrtable.mr_core.world.streams import branch, purpose


class Sources:
    def __init__(self, state: State, kind: str, typed: Sequence[Point]) -> None:
        self._state, self._kind, self._typed = state, kind, np.array(typed, float)
        self.places = state.keep(kind, np.zeros((len(state.worlds), len(typed), 2)))
        """x and y, by world and source."""
        state.secrets[kind] = self.places
        if state.scenario.randomise.sources and not len(state.spots):
            raise InputError("randomise.sources: the table has no open ground to put them on.")

    def reset(self, fresh: Ints) -> None:
        state = self._state
        if state.scenario.randomise.sources:
            _scatter(state.worlds, state.spots, purpose(self._kind), self.places, fresh)
        else:
            self.places[fresh] = self._typed

    def tokens(self, world: int) -> list[Token]:
        return [Token(self._kind, x, y) for x, y in self.places[world].tolist()]


@kernel
def _scatter(worlds: Rows[World], spots: Floats, stream: int, places: Floats, fresh: Ints) -> None:
    for w in fresh:
        for index in range(places.shape[1]):
            x, y = random_spot(spots, branch(worlds[w].key, stream), index)
            places[w, index, 0], places[w, index, 1] = x, y
