"""An SBM-20 Geiger tube: counts arrive at random, and each blinds the tube for a moment."""

import math

import numpy as np

from mrtable.mr_core.files.hazards.sensors import Sensor
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.records import Floats, Mask, Rows
from mrtable.mr_core.views.viewer import BACKGROUND_SV_H
from mrtable.mr_core.world.entities import World
from mrtable.mr_core.world.layer import Instrument
from mrtable.mr_core.world.state import State
from mrtable.mr_core.world.streams import bell, branch, purpose, uniform
from mrtable.physics.common.mount import Mount

PERIOD_S = 0.1
COUNTS_PER_S_PER_SV_H = 1.8e6
DEAD_S = 190e-6

_MANY = 50  # Above this many counts in a period, their number is drawn instead of each of them.


class Geiger(Instrument):
    """Reads counts per disaster second, over the last period."""

    def __init__(self, state: State, sensor: Sensor) -> None:
        super().__init__(state, PERIOD_S)
        self._field = state.field("rad")
        self._field.base = BACKGROUND_SV_H
        self._mount = Mount(state, sensor)
        self._seconds = self.timer.period_s * state.scenario.disaster_s_per_s
        self._stream = purpose(f"geiger {sensor.reading}")
        self._sv_h = np.zeros(state.robots.shape)
        self._counts = state.add_reading(sensor.reading, typical=10.0)

    def sense(self, due: Mask) -> None:
        self._field(*self._mount.places(due), self._sv_h, due)
        _count(self.state.worlds, self._stream, self._sv_h, self._seconds, self._counts, due)


@kernel
def _count(
    worlds: Rows[World], stream: int, sv_h: Floats, seconds: float, per_s: Floats, due: Mask
) -> None:
    for w, world in enumerate(worlds):
        if due[w]:
            key = branch(branch(world.key, stream), world.tick)
            for r in range(sv_h.shape[1]):
                hits_per_s = max(sv_h[w, r], 1e-30) * COUNTS_PER_S_PER_SV_H
                per_s[w, r] = _counts_in(seconds, hits_per_s, branch(key, r)) / seconds


@inline
def _counts_in(seconds: float, hits_per_s: float, key: int) -> float:
    awake = 1 / (1 + hits_per_s * DEAD_S)
    mean = hits_per_s * awake * seconds
    if mean > _MANY:
        # Dead time evens the counts out, so they vary less than Poisson's.
        return float(np.rint(mean + math.sqrt(mean) * awake * bell(key, 0)))
    # The period may begin while the tube is still blind.
    counts, now_s = 0, 0.0 if uniform(key, 0) < awake else DEAD_S * uniform(key, 1)
    while True:
        now_s -= math.log(1 - uniform(key, counts + 2)) / hits_per_s
        if now_s > seconds:
            return counts
        counts, now_s = counts + 1, now_s + DEAD_S
