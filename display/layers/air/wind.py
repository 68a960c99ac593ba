"""Wind: faint streaks that slide along its streamlines."""

from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from mrtable.display.layers.air.haze import cells
from mrtable.display.paint.colours import rgb
from mrtable.display.paint.projection import Projection
from mrtable.display.paint.threads import draw_threads
from mrtable.mr_core.ports import Image
from mrtable.mr_core.pose import Point
from mrtable.mr_core.scene import Backdrop, Field, Scene

STILL_M_PER_S = 0.005
STRONG_M_PER_S = 0.5
COLOUR = rgb(0xC4DCF4)
OPACITY = 0.6
MAP_COLUMNS = 320
"""Streamlines are traced on a map whose longer side is this. Lengths below are in its cells."""
LONGEST_STEP = 3.0
STEPS = 20
STREAK_STEPS = 7
LINES = 640
TURNS = 4
"""A line carries a streak for one life in this many, so that no place seems to be favoured."""
LIFE_S = 1.2
LUCK = np.random.default_rng(21).random((3, LINES), np.float32)

Floats = NDArray[np.float32]


class Streamlines(NamedTuple):
    """Each is [line, step]. Positions are in the picture."""

    x: Floats
    y: Floats
    strength: Floats
    """0..1, and 0 from where the line first meets a solid."""


class Wind:
    """Draws the wind of scenes that have this backdrop."""

    def __init__(self, backdrop: Backdrop, projection: Projection) -> None:
        self._backdrop = backdrop
        self._projection = projection
        self._source: tuple[Field, Field, float] | Point | None = None
        self._lines: Streamlines | None = None

    def draw(self, pixels: Image, scene: Scene) -> None:
        named = {field.name: field for field in scene.fields}
        if "wind_x" in named and "wind_y" in named:
            east, north, _ = source = named["wind_x"], named["wind_y"], scene.wind_range
            if source != self._source:
                flow = (cells(east) - 128.0 + 1j * (cells(north) - 128.0)) * (
                    scene.wind_range / 127
                )
                self._source, self._lines = source, self._traced(flow)
        elif scene.wind != self._source:
            self._source, self._lines = scene.wind, self._traced(np.array([[complex(*scene.wind)]]))
        if self._lines:
            _draw_streaks(pixels, self._lines, scene.time_s, self._projection)

    def _traced(self, flow: NDArray[np.complexfloating]) -> Streamlines | None:
        """From a grid of velocities, with east real and north imaginary."""
        speed = np.abs(flow)
        if speed.max() <= STILL_M_PER_S:
            return None
        # A root, so that a draught still moves and a gale can still be followed by eye.
        strength = np.clip((speed - STILL_M_PER_S) / STRONG_M_PER_S, 0, 1) ** 0.3
        strides = flow / np.maximum(speed, STILL_M_PER_S) * strength * LONGEST_STEP
        rows, columns = self._open_air.shape
        right, down = (
            np.asarray(cv2.resize(each.astype(np.float32), (columns, rows)), np.float32)
            for each in (strides.real, -strides.imag)
        )
        x, y = np.empty((2, STEPS + 2, LINES), np.float32)
        x[0], y[0] = LUCK[0] * columns - 0.5, LUCK[1] * rows - 0.5
        for step in range(STEPS + 1):
            here = x[step, None], y[step, None]
            x[step + 1] = x[step] + _sampled(right, *here)
            y[step + 1] = y[step] + _sampled(down, *here)
        is_open = np.minimum.accumulate(cv2.remap(self._open_air, x, y, cv2.INTER_NEAREST))
        # Each point answers for the step after it, or a streak would fade on its way into a solid.
        shown = np.sqrt(np.diff(x, axis=0) ** 2 + np.diff(y, axis=0) ** 2) / LONGEST_STEP
        shown *= is_open[1:]
        left, top, width, height = self._projection.field_box
        x_px, y_px = left + (x + 0.5) * (width / columns), top + (y + 0.5) * (height / rows)
        return Streamlines(
            *(np.ascontiguousarray(each.T, np.float32) for each in (x_px, y_px, shown))
        )

    @cached_property
    def _open_air(self) -> Image:
        """1 where streaks may go. Solids are thickened, so that no step can jump a wall."""
        scale = MAP_COLUMNS / max(self._backdrop.size)
        columns, rows = (max(1, round(side * scale)) for side in self._backdrop.size)
        open_air = np.ones((rows, columns), np.uint8)
        for solid in (*self._backdrop.walls, *self._backdrop.buildings):
            corners = np.multiply(solid.outline, (scale, -scale)) + np.array([columns, rows]) / 2
            cv2.fillPoly(open_air, [np.floor(corners).astype(np.int32)], 0)
        return np.asarray(cv2.erode(open_air, np.ones((3, 3), np.uint8)), np.uint8)


def _sampled(grid: Floats, columns: Floats, rows: Floats) -> Floats:
    values = cv2.remap(grid, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(values, np.float32)


def _draw_streaks(pixels: Image, lines: Streamlines, time_s: float, projection: Projection) -> None:
    ages = (time_s / LIFE_S % TURNS + TURNS * LUCK[2]) % TURNS
    alive = np.flatnonzero(ages < 1)
    alive = alive[lines.strength[alive, (ages[alive] * (STEPS - STREAK_STEPS)).astype(int)] > 0]
    if not len(alive):
        return
    age = ages[alive, None]
    cell_px = max(projection.field_box[2:]) / MAP_COLUMNS
    longest_px = lines.strength[alive].max() * LONGEST_STEP * STREAK_STEPS * cell_px
    along = np.linspace(0, 1, 2 + int(1.05 * longest_px), dtype=np.float32)
    steps = age * (STEPS - STREAK_STEPS) + along * STREAK_STEPS
    rows = np.repeat(alive[:, None].astype(np.float32), len(along), axis=1)
    x, y, strength = (_sampled(each, steps, rows) for each in lines)
    # Brightest at the head, which shows which way it blows even in a still picture.
    opacity = strength * (OPACITY * np.sin(np.pi * age)) * along
    draw_threads(pixels, x, y, opacity, max(1.0, cell_px / 3.2), COLOUR)
