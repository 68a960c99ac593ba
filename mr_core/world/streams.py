"""Counter-based random numbers: a draw is a pure function of a key and a counter.

A world's key comes from its seed and episode. `branch` makes a key for one purpose, tick or
robot, so no draw depends on what else was drawn, on the batch or on threads.
"""

import zlib

import numpy as np

from mrtable.mr_core.kernels import inline

# SplitMix64 (Steele, Lea and Flood, 2014), with Stafford's thirteenth mixer.
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIX_A = np.uint64(0xBF58476D1CE4E5B9)
_MIX_B = np.uint64(0x94D049BB133111EB)
_BELL_SCALE = 3**0.5 / 65536


def purpose(name: str) -> int:
    """The counter that stands for a consumer of random numbers."""
    return zlib.crc32(name.encode())


@inline
def branch(key: int, counter: int) -> int:
    bits = np.uint64(key) + np.uint64(counter + 1) * _GOLDEN
    bits = (bits ^ (bits >> np.uint64(30))) * _MIX_A
    bits = (bits ^ (bits >> np.uint64(27))) * _MIX_B
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@inline
def uniform(key: int, counter: int) -> float:
    """From 0 up to 1."""
    return (branch(key, counter) & (2**53 - 1)) / 2**53


@inline
def between(key: int, counter: int, low: float, high: float) -> float:
    return low + (high - low) * uniform(key, counter)


@inline
def bell(key: int, counter: int) -> float:
    """Mean 0 and deviation 1: a sum of four uniform draws, so nearly normal and within 3.5."""
    bits = branch(key, counter)
    total = (bits & 65535) + (bits >> 16 & 65535) + (bits >> 32 & 65535) + (bits >> 48 & 65535)
    return float((total - 2 * 65535) * _BELL_SCALE)


@inline
def three_steps(key: int) -> tuple[float, float, float]:
    """Three uniform draws of mean 0 and deviation 1, cut from one key: steps of a random walk."""
    scale, mask = 12**0.5 / 2**21, 2**21 - 1
    x, y, z = key & mask, key >> 21 & mask, key >> 42 & mask
    return (x - mask / 2) * scale, (y - mask / 2) * scale, (z - mask / 2) * scale
