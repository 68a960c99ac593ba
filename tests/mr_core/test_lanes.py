"""Checked against numpy."""

import math

import numpy as np
import pytest

from mrtable.mr_core import lanes
from mrtable.mr_core.kernels import outlined

A, B = np.random.default_rng(0).uniform(-2, 2, (2, 16)).astype(np.float32)


@outlined
def compute(a_row, b_row, out):
    a, b = lanes.load(a_row, 0), lanes.load(b_row, 0)
    lanes.store(out[0], 0, (a + b) * (1 - b) / 3 - -a)
    lanes.store(out[1], 0, math.copysign(math.sqrt(abs(a)), b))
    lanes.store(out[2], 0, lanes.choose((a < b) & (b >= 0) | (a > 1), min(a, b), max(a, 0.5)))
    lanes.store(out[3], 0, lanes.fading(lanes.lane_numbers() * lanes.lane_numbers() / 5))
    return lanes.bits(a <= b), lanes.total(a), lanes.largest(a), lanes.lane(a, 5)


def test_lanes_compute_what_numpy_does():
    out = lanes.aligned((4, 16))
    flags, *numbers = compute(A, B, out)
    assert out[0] == pytest.approx((A + B) * (1 - B) / 3 + A, abs=1e-6)
    assert out[1] == pytest.approx(np.copysign(np.sqrt(abs(A)), B), abs=1e-6)
    assert (
        out[2] == np.where((A < B) & (B >= 0) | (A > 1), np.minimum(A, B), np.maximum(A, 0.5))
    ).all()
    assert out[3] == pytest.approx(np.exp(-(np.arange(16) ** 2) / 5), abs=3e-6)
    assert flags == sum(1 << k for k in range(16) if A[k] <= B[k])
    assert numbers == pytest.approx([A.sum(), A.max(), A[5]], abs=1e-5)
