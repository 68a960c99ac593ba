"""Turns a field into the coarse map that a scene carries."""

import math
from collections.abc import Callable

import numpy as np

from mrtable.mr_core.records import Floats
from mrtable.mr_core.scene import Field
from mrtable.mr_core.world.fields import Part
from mrtable.mr_core.world.state import State

_CELLS = 4800


class FieldPicture:
    """Keeps one `Field` for a while, so that it is neither recomputed nor redrawn each tick."""

    def __init__(self, state: State, name: str, period_s: float) -> None:
        width, height = state.scenario.table.size
        cell = math.sqrt(width * height / _CELLS)
        self._columns, self._rows = round(width / cell), round(height / cell)
        self.xs, self.ys = np.meshgrid(
            ((np.arange(self._columns) + 0.5) / self._columns - 0.5) * width,
            (0.5 - (np.arange(self._rows) + 0.5) / self._rows) * height,
        )
        self._state, self._name = state, name
        self._ticks = max(1, round(period_s * state.scenario.rate))
        self._latest: tuple[tuple[int, ...], Field] | None = None

    def field(self, world: int, levels: Callable[[], Floats]) -> Field:
        """`levels` gives 0..1 at `xs` and `ys`, and is called only when the picture is stale."""
        worlds = self._state.worlds
        stamp = (world, int(worlds["key"][world]), int(worlds["tick"][world]) // self._ticks)
        if self._latest is None or self._latest[0] != stamp:
            quantised = (np.clip(levels(), 0, 1) * 255).round().astype(np.uint8).tobytes()
            self._latest = stamp, Field(self._name, self._columns, self._rows, quantised)
        return self._latest[1]

    def log_field(self, world: int, sampler: Part, faint: float, full: float) -> Field:
        def levels() -> Floats:
            values = self._state.sample(sampler, self.xs, self.ys, world)
            return np.asarray(np.log1p(values / faint) / math.log1p(full / faint))

        return self.field(world, levels)
