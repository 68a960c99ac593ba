"""Victims get worse until they are in a refuge, and faster near a fire."""

import numpy as np

from mrtable.games.rescue.victims import DEAD, RESCUED, Victim, Victims
from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.records import Batch, Floats, Mask
from mrtable.mr_core.world.entities import Mark
from mrtable.mr_core.world.layer import Layer, Timer
from mrtable.mr_core.world.state import State

PERIOD_S = 0.5
BURNS_ABOVE_C = 60.0

# RoboCup Rescue's law for a buried victim, per minute: damage grows by k d^2 + l + n.
HIT_POINTS = 10_000
_K, _L_PLUS_N = 0.000035, 0.11


class Injury(Layer):
    def __init__(self, state: State, victims: Victims, burn_damage: float) -> None:
        super().__init__(state)
        self._marks, self._victims, self._burn_damage = victims.marks, victims.records, burn_damage
        self._timer = Timer(state, PERIOD_S)
        self._minutes = self._timer.period_s * state.scenario.disaster_s_per_s / 60
        self._celsius = np.zeros(victims.marks.shape)

    def step(self) -> None:
        if self._timer.rings():
            marks, due = self._marks, self._timer.due
            if "temp" in self.state.fields:
                self.state.fields["temp"](marks["x"], marks["y"], self._celsius, due)
            _worsen(self._victims, marks, self._celsius, self._burn_damage, self._minutes, due)


@kernel
def _worsen(
    victims: Batch[Victim],
    marks: Batch[Mark],
    celsius: Floats,
    burn_damage: float,
    minutes: float,
    due: Mask,
) -> None:
    for w in range(len(victims)):
        for v, victim in enumerate(victims[w]):
            if due[w] and victim.condition not in (RESCUED, DEAD):
                mark = marks[w, v]
                burns = burn_damage * max(0.0, celsius[w, v] - BURNS_ABOVE_C)
                victim.damage += (_K * victim.damage**2 + _L_PLUS_N + burns) * minutes
                mark.value = max(0.0, mark.value - victim.damage * minutes / HIT_POINTS)
                if mark.value == 0:
                    victim.condition, mark.present = DEAD, False
