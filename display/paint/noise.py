"""Fixed random textures. They never draw on a run's random streams."""

import math
from functools import lru_cache

import cv2
import numpy as np

from mrtable.mr_core.ports import Image
from mrtable.mr_core.pose import Point

TILE = 256
DRIFT_PERIOD_S = 4.0


@lru_cache(maxsize=16)
def clouds(seed: int, feature: float) -> Image:
    """A seamless tile of blobs about `feature` pixels across, with finer detail. Mean 128."""
    frequency = np.hypot(np.fft.fftfreq(TILE)[:, None], np.fft.rfftfreq(TILE)) * 2 * feature
    spectrum = np.fft.rfft2(np.random.default_rng(seed).standard_normal((TILE, TILE)))
    tile = np.fft.irfft2(spectrum * frequency / (1 + frequency**2) ** 1.9)
    levels: Image = np.clip(128 + 44 * tile / tile.std(), 0, 255).astype(np.uint8)
    return levels


def tiled(tile: Image, size: tuple[int, int]) -> Image:
    repeated = np.tile(tile, (size[1] // TILE + 1, size[0] // TILE + 1))
    return np.ascontiguousarray(repeated[: size[1], : size[0]])


def roughened(levels: Image, noise: Image, depth: float) -> Image:
    """Levels scaled by the noise: not at all at depth 0, and by 0 to 2 times at depth 1."""
    gain = cv2.convertScaleAbs(noise, alpha=depth, beta=128 * (1 - depth))
    return np.asarray(cv2.multiply(levels, gain, scale=1 / 128), np.uint8)


def drifted(seed: int, feature: float, size: tuple[int, int], pace: Point, time_s: float) -> Image:
    """Clouds that move at `pace` pixels a second.

    Two layers take turns to fade in, slide a little and fade out. One layer moved by pace times
    time would leap whenever the wind changed, and further the longer the game had run.
    """
    sheet = _wide_clouds(seed, feature, size)
    layers, weights = [], []
    for layer in (0, 1):
        turn, age = divmod(time_s / DRIFT_PERIOD_S + layer / 2, 1)
        start, seconds = 2 * turn + layer, (age - 0.5) * DRIFT_PERIOD_S
        x = round(97 * start - pace[0] * seconds) % TILE
        y = round(59 * start - pace[1] * seconds) % TILE
        layers.append(sheet[y : y + size[1], x : x + size[0]])
        # Squares that add up to one keep the contrast steady.
        weights.append(math.sin(math.pi * age))
    both = cv2.addWeighted(layers[0], weights[0], layers[1], weights[1], 128 * (1 - sum(weights)))
    return np.asarray(both, np.uint8)


@lru_cache(maxsize=8)
def _wide_clouds(seed: int, feature: float, size: tuple[int, int]) -> Image:
    return tiled(clouds(seed, feature), (size[0] + TILE, size[1] + TILE))
