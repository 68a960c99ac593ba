"""A texture for each hazardous kind of zone, so that none is known by its colour alone."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mrtable.display import palette
from mrtable.display.paint.colours import Colour, mix, rgb, shade
from mrtable.display.paint.projection import Points
from mrtable.display.paint.sketch import Sketch, arc


class Patch(NamedTuple):
    """The rectangle to be covered, and the paint to cover it with."""

    sketch: Sketch
    low: Points
    high: Points
    mm: float
    colour: Colour
    strength: float
    spread: float
    """How many times further apart than usual the marks lie."""
    random: np.random.Generator

    def spots(self, gap_mm: float, jitter: float = 0.0) -> Points:
        """In staggered rows, which run a little past the edges."""
        gap = gap_mm * self.mm * self.spread
        start = self.low - gap * self.random.uniform(0.25, 0.75, 2)
        x, y = np.meshgrid(*map(np.arange, start, self.high + gap, (gap, gap)))
        x[::2] += gap / 2
        spots = np.stack([x.ravel(), y.ravel()], axis=1)
        scattered: Points = spots + self.random.uniform(-jitter, jitter, spots.shape) * gap
        return scattered

    def stroke(self, spot: Points, shape_mm: Points, width_mm: float, opacity: float) -> None:
        points = spot + shape_mm * self.mm
        self.sketch.line(points, width_mm * self.mm, self.colour, opacity * self.strength)

    def fill(self, spot: Points, shape_mm: Points, colour: Colour, opacity: float) -> None:
        self.sketch.polygon(spot + shape_mm * self.mm, colour, opacity * self.strength)

    def crack(self, steps: int, step_mm: float, angle: float) -> Points:
        angles = angle + self.random.uniform(-0.8, 0.8, (steps, 1))
        moves = np.hstack([np.cos(angles), np.sin(angles)]) * step_mm
        return np.vstack([(0, 0), moves.cumsum(axis=0)])


def _ice(patch: Patch) -> None:
    for spot in patch.spots(17, 0.4):
        start = patch.random.uniform(0, math.tau)
        shard = arc(15, start, start + math.tau, 5)
        patch.fill(spot, shard, patch.colour, patch.random.uniform(0.22, 0.4))
        patch.stroke(spot, shard, 0.35, 0.6)
    glint = arc(3.4, steps=8) * np.resize([1, 0.2], 9)[:, None]
    for spot in patch.spots(27, 0.35):
        patch.fill(spot, glint, palette.WHITE, 0.9)


def _flood(patch: Patch) -> None:
    along = np.linspace(-7, 7, 25)
    wave = np.stack([along, 1.7 * np.abs(np.sin(along * math.pi / 7 + math.pi / 2))], axis=1)
    for spot in patch.spots(26, 0.5):
        patch.fill(spot, arc(1) * (17, 4), palette.BLUE, 0.44)
    for spot in patch.spots(16, 0.12):
        crest = spot + wave * patch.mm
        patch.sketch.line(crest, 0.8 * patch.mm, palette.SKY, 0.85 * patch.strength)


def _unstable_ground(patch: Patch) -> None:
    for spot in patch.spots(6, 0.5):
        patch.fill(spot, arc(patch.random.uniform(0.3, 0.9), steps=5), patch.colour, 0.55)
    for spot in patch.spots(24, 0.3):
        for angle in patch.random.uniform(0, 2) + np.array([0, 2.1, 4.2]):
            crack = patch.crack(5, 3.2, angle)
            patch.stroke(spot + 0.5 * patch.mm, crack, 0.9, 0.7)
            for steps, width in ((6, 0.7), (4, 1.3), (2, 1.9)):
                fissure = spot + crack[:steps] * patch.mm
                patch.sketch.line(fissure, width * patch.mm, palette.BLACK, patch.strength)


def _unstable_structure(patch: Patch) -> None:
    triangle = arc(4.6, math.pi / 2, math.pi / 2 + math.tau, 3)
    for spot in patch.spots(24):
        patch.stroke(spot + 6 * patch.mm, patch.crack(6, 3, patch.random.uniform(0, 1.5)), 0.5, 0.5)
        patch.stroke(spot, triangle, 0.7, 0.85)
        patch.stroke(spot, np.array([(0, -1.8), (0, 0.1)]), 0.7, 0.85)
        patch.fill(spot, arc(0.45, steps=8) + np.array([0, 1.3]), patch.colour, 0.85)


def _narrow(patch: Patch) -> None:
    """Pairs of arrowheads that squeeze the passage from its sides."""
    head = np.array([(-4.6, -2.2), (-1.3, 0), (-4.6, 2.2)])
    width, height = patch.high - patch.low
    for spot in patch.spots(19):
        for side in (head, -head):
            patch.fill(spot, side[:, ::-1] if width > height else side, patch.colour, 0.6)
        gap = np.array([(0, -4.5), (0, 4.5)])
        patch.stroke(spot, gap[:, ::-1] if width > height else gap, 0.6, 0.6)


def _trash(patch: Patch) -> None:
    tones = (patch.colour, palette.GREY, rgb(0xB08858), rgb(0x5890A8), shade(palette.WHITE, 0.8))
    for spot in patch.spots(6.5, 0.6):
        corners, start = int(patch.random.integers(3, 6)), patch.random.uniform(0, math.tau)
        scrap = arc(1, start, start + math.tau, corners) * patch.random.uniform(1, 3.6, 2)
        patch.fill(spot + 0.6 * patch.mm, scrap, palette.BLACK, 0.7)
        patch.fill(spot, scrap, shade(tones[patch.random.integers(len(tones))], 0.72), 1.0)


def _noise(patch: Patch) -> None:
    speaker = np.array([(-5, -1), (-3.6, -1), (-1.6, -2.8), (-1.6, 2.8), (-3.6, 1), (-5, 1)])
    for spot in patch.spots(20):
        patch.fill(spot, speaker, patch.colour, 0.7)
        for radius in (2.6, 4.6, 6.6):
            patch.stroke(spot, arc(radius, -0.7, 0.7, 8) - (2, 0), 0.7, 0.85 - 0.06 * radius)


def _interference(patch: Patch) -> None:
    for spot in patch.spots(4, 0.5):
        dash = np.array([(0, 0), (patch.random.uniform(0.5, 5), 0)])
        patch.stroke(spot, dash, 0.45, patch.random.uniform(0.15, 0.45))
    bolt = np.array([(1.8, -5.5), (-2.8, 0.8), (-0.3, 0.8), (-1.8, 5.5), (2.8, -1), (0.3, -1)])
    for spot in patch.spots(24):
        patch.fill(spot, bolt, patch.colour, 0.85)


def _humidity(patch: Patch) -> None:
    drop = np.vstack([(0, -4.2), arc(2, 0.5, -math.pi - 0.5, 14), (0, -4.2)])
    for spot in patch.spots(13, 0.15):
        size = patch.random.uniform(0.6, 1.1)
        patch.fill(spot, drop * size, patch.colour, 0.35)
        patch.stroke(spot, drop * size, 0.5, 0.75)


def _heat(patch: Patch) -> None:
    along = np.linspace(-5, 5, 16)
    for spot in patch.spots(19):
        for x in (-3, 0, 3):
            patch.stroke(spot, np.stack([x + 0.9 * np.sin(0.9 * along), along], axis=1), 0.8, 0.8)


def _cold(patch: Patch) -> None:
    arm = np.array([0, 4.6, 2.7, 3.9 + 1.2j, 2.7, 3.9 - 1.2j])
    for spot in patch.spots(18):
        for turn in range(6):
            turned = arm * np.exp(1j * math.tau * (turn + 0.5) / 6)
            patch.stroke(spot, np.stack([turned.real, turned.imag], axis=1), 0.5, 0.75)


def _smoke(patch: Patch) -> None:
    curl = arc(1, 0, 3.2 * math.pi, 36) * np.linspace(0.6, 5, 37)[:, None]
    for spot in patch.spots(18, 0.2):
        patch.stroke(spot, curl * patch.random.uniform(0.7, 1.1), 0.8, 0.5)


def _fog(patch: Patch) -> None:
    bar = np.array([(-5.5, 0), (5.5, 0)])
    for spot in patch.spots(21, 0.1):
        for shift in ((-1, -2.6), (1.5, 0), (-0.5, 2.6)):
            patch.stroke(spot, bar + shift, 1.0, 0.45)


def _dust(patch: Patch) -> None:
    for spot in patch.spots(4.5, 0.6):
        grain = arc(patch.random.uniform(0.25, 0.7), steps=6)
        patch.fill(spot, grain, patch.colour, patch.random.uniform(0.35, 0.8))


class Texture(NamedTuple):
    colour: Colour
    wash: float
    """The opacity of the plain colour under the pattern."""
    cover: Callable[[Patch], None]
    is_ground: bool = False
    """It shows a surface. The others are symbols, which thin out over a wide zone."""


TEXTURES = {
    "ice": Texture(rgb(0x9CDCFF), 0.26, _ice, is_ground=True),
    "flood": Texture(palette.BLUE, 0.36, _flood, is_ground=True),
    "unstable_ground": Texture(rgb(0xC89458), 0.24, _unstable_ground, is_ground=True),
    "unstable_structure": Texture(palette.AMBER, 0.1, _unstable_structure),
    "narrow": Texture(palette.YELLOW, 0.06, _narrow),
    "trash": Texture(rgb(0x98A860), 0.14, _trash, is_ground=True),
    "noise": Texture(rgb(0xE08CBC), 0.08, _noise),
    "interference": Texture(palette.VIOLET, 0.08, _interference),
    "humidity": Texture(mix(palette.GREEN, palette.SKY, 0.6), 0.09, _humidity),
    "heat": Texture(palette.VERMILION, 0.15, _heat),
    "cold": Texture(rgb(0x94BCFF), 0.11, _cold),
    "smoke": Texture(rgb(0xA09CA0), 0.12, _smoke),
    "fog": Texture(rgb(0xC0CEDE), 0.15, _fog),
    "dust": Texture(rgb(0xD0A868), 0.12, _dust),
}
