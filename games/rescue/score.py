"""A rescue earns 1 plus the victim's health. The game ends when nobody is left to save."""

import numpy as np

from mrtable.games.rescue.victims import DEAD, RESCUED, Victim, Victims
from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.records import Batch, Floats, Ints, Mask, Rows
from mrtable.mr_core.world.entities import Mark, Robot, World
from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import State


class Score(Layer):
    def __init__(self, state: State, victims: Victims) -> None:
        super().__init__(state)
        self._victims = victims
        self._counted = state.keep("victims.counted", np.zeros(victims.marks.shape, np.bool_))
        self._rescued, self._dead = state.add_outcome("rescued"), state.add_outcome("dead")

    def reset(self, fresh: Ints) -> None:
        self._counted[fresh] = False

    def step(self) -> None:
        state, victims = self.state, self._victims
        tallies = (self._counted, self._rescued, self._dead, state.score, state.rewards)
        _count(state.worlds, state.robots, victims.records, victims.marks, *tallies)


@kernel
def _count(
    worlds: Rows[World],
    robots: Batch[Robot],
    victims: Batch[Victim],
    marks: Batch[Mark],
    counted: Mask,
    rescued: Floats,
    dead: Floats,
    score: Floats,
    rewards: Floats,
) -> None:
    for w, world in enumerate(worlds):
        for v, victim in enumerate(victims[w]):
            if victim.condition in (RESCUED, DEAD) and not counted[w, v]:
                counted[w, v] = True
                if victim.condition == DEAD:
                    dead[w] += 1
                else:
                    rescued[w] += 1
                    score[w, robots[w, victim.carrier].team] += 1 + marks[w, v].value
                    rewards[w, victim.carrier] += 1 + marks[w, v].value
        world.over |= rescued[w] + dead[w] == counted.shape[1]
