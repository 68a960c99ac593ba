"""Where a fire's water comes from: sprinklers and rain."""

import functools

import numpy as np

from mrtable.mr_core.records import Floats
from mrtable.mr_core.scene import Token
from mrtable.mr_core.world.layer import Layer, Sketch
from mrtable.physics.fire.burning import MOST_WATER_MM
from mrtable.physics.fire.layer import Fire


class Sprinklers(Layer):
    def __init__(self, fire: Fire) -> None:
        super().__init__(fire.state)
        self._fire, self._entries = fire, fire.state.scenario.sprinklers
        self._cells = [fire.cells_within(*entry.at, entry.radius) for entry in self._entries]

    def step(self) -> None:
        fire = self._fire
        if fire.has_run:
            now_s = self.state.worlds["tick"] * fire.beat.tick_s
            for entry, cells in zip(self._entries, self._cells, strict=True):
                running = fire.timer.due & (entry.start <= now_s) & (now_s < entry.stop)
                fire.douse(
                    np.flatnonzero(running), cells, entry.mm_per_min * fire.beat.disaster_s / 60
                )

    def draw(self, world: int, sketch: Sketch) -> None:
        sketch.tokens += [
            Token("sprinkler", *entry.at, label="sprinkler") for entry in self._entries
        ]


class Rain(Layer):
    """It wets the ground and the top floors, and does no water damage."""

    def __init__(self, fire: Fire) -> None:
        super().__init__(fire.state)
        self._fire = fire

    def step(self) -> None:
        if self._fire.has_run:
            water, due = self._fire.flames.water, self._fire.timer.due
            water[due] = np.minimum(water[due] + self._mm_per_beat, MOST_WATER_MM)

    @functools.cached_property
    def _mm_per_beat(self) -> Floats:
        """Found late, because the rain is painted after the fire is built."""
        cells = self._fire.fuel.cells
        mm_per_h = self.state.sample(self.state.fields["rain"], cells["x"], cells["y"])
        # A column's cells are listed from the ground up.
        on_top = np.append(cells["floor"][1:] == 0, True)[: len(cells)]
        return np.asarray(mm_per_h * on_top * self._fire.beat.disaster_s / 3600)
