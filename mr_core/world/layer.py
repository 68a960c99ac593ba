"""The one interface of hazards, sensors and rules, ours and users' alike."""

from dataclasses import dataclass, field

import numpy as np

from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.pose import Point
from mrtable.mr_core.records import Ints, Mask, Rows
from mrtable.mr_core.scene import Field, Token, Zone
from mrtable.mr_core.world.entities import World
from mrtable.mr_core.world.state import State


@dataclass
class Sketch:
    """What the layers add to a scene."""

    fields: list[Field] = field(default_factory=list)
    zones: list[Zone] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)
    wind: Point = (0.0, 0.0)
    wind_range: float = 0.0
    status: str = ""


class Layer:
    """Acts on all worlds at once. Its constructor adds what it needs to the state."""

    def __init__(self, state: State) -> None:
        self.state = state

    def reset(self, fresh: Ints) -> None:
        """Start an episode in the worlds with these indices. Robots and bodies are in place."""

    def step(self) -> None:
        """Advance one tick. The engine and all earlier layers have done so already."""

    def draw(self, world: int, sketch: Sketch) -> None:
        """Add to the picture of one world, without changing the state."""


class Timer:
    """Runs a slow layer every few ticks, counted from the start of each world's episode."""

    def __init__(self, state: State, period_s: float) -> None:
        self._worlds = state.worlds
        self.ticks = max(1, round(period_s * state.scenario.rate))
        self.period_s = self.ticks * state.scenario.tick_s
        self.due: Mask = np.zeros(len(state.worlds), np.bool_)

    def rings(self) -> bool:
        """Mark the worlds that are due, and say whether any is."""
        return _mark_due(self._worlds, self.ticks, self.due)

    def only(self, worlds: Ints) -> Mask:
        self.due[:] = False
        self.due[worlds] = True
        return self.due


class Instrument(Layer):
    """A layer that only takes readings: as an episode starts, and then at its own period."""

    def __init__(self, state: State, period_s: float) -> None:
        super().__init__(state)
        self.timer = Timer(state, period_s)

    def reset(self, fresh: Ints) -> None:
        self.sense(self.timer.only(fresh))

    def step(self) -> None:
        if self.timer.rings():
            self.sense(self.timer.due)

    def sense(self, due: Mask) -> None:
        """Read in the worlds that are marked."""


@kernel
def _mark_due(worlds: Rows[World], ticks: int, due: Mask) -> bool:
    any_due = False
    for w in range(len(worlds)):
        due[w] = worlds[w].tick % ticks == 0
        any_due |= due[w]
    return any_due
