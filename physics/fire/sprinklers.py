"""Sprinklers put water on everything that can burn within a circle."""

import numpy as np

from mrtable.mr_core.scene import Token
from mrtable.mr_core.world.layer import Layer, Sketch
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
