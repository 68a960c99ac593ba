"""Fixed random textures. They never draw on a run's random streams."""

from functools import lru_cache

import cv2
import numpy as np

from mrtable.mr_core.ports import Image

TILE = 256


@lru_cache(maxsize=8)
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
