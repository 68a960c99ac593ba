import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrtable.robot_link import sir
from mrtable.robot_link.broadcast import (
    BroadcastDecoder,
    Drive,
    StopAll,
    encode,
    plan_frames,
    to_speeds,
    to_wheels,
)
from mrtable.robot_link.sender import airtime_s

VECTORS = [
    (
        Drive(7, 25, 0, ((100, -100), (0, 0), (-64, 125))),
        "C0 10 07 19 00 64 9C 00 00 7D E0 7D 5D 43 13 C1",
    ),
    (StopAll(8), "C0 11 08 46 0F C1"),
]


@pytest.mark.parametrize(("message", "frame"), VECTORS)
def test_vectors_are_written_and_read(message, frame):
    assert encode(message) == bytes.fromhex("FF FF " + frame)
    assert BroadcastDecoder().feed(bytes.fromhex(frame)) == [message]


@pytest.mark.parametrize(
    ("robots", "size", "fast_ms", "slow_ms"), [(22, 54, 4.7, 56), (12, 34, 3.0, 35)]
)
def test_size_and_airtime_are_as_designed(robots, size, fast_ms, slow_ms):
    assert len(encode(Drive(0, 25, 0, ((1, 1),) * robots))) == size
    assert round(1000 * airtime_s(size, 115200), 1) == fast_ms
    assert round(1000 * airtime_s(size, 9600)) == slow_ms


@pytest.mark.parametrize(
    "payload", ["", "11", "11 08 00", "10 07 19 00", "10 07 19 00 64", "20 07 19 00 64 64"]
)
def test_intact_frame_of_another_shape_or_version_is_ignored(payload):
    assert BroadcastDecoder().feed(sir.wrap(bytes.fromhex(payload))) == []


@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf])
def test_one_non_finite_wheel_stops_both(bad):
    assert to_speeds((bad, 1.0)) == to_speeds((1.0, bad)) == (0, 0)


def test_finite_wheels_are_clamped_and_rounded():
    assert to_speeds((1e308, -1.01)) == (127, -127)
    assert to_speeds((0.1, -0.25)) == (13, -32)


def test_lowest_byte_does_not_exceed_top_speed():
    assert to_wheels((-128, 127)) == (-1.0, 1.0)


@pytest.mark.parametrize(
    ("addresses", "runs"),
    [
        (range(22), [range(22)]),
        ([0, 6], [range(7)]),
        ([0, 7], [range(1), range(7, 8)]),
        ([3, 255], [range(3, 4), range(255, 256)]),
        (range(256), [range(first, first + 32) for first in range(0, 256, 32)]),
    ],
)
def test_short_gaps_are_filled_and_long_ones_split(addresses, runs):
    assert list(plan_frames(frozenset(addresses))) == runs


@given(st.frozensets(st.integers(0, 50), min_size=1, max_size=9))
def test_no_other_split_is_shorter(addresses):
    ordered = sorted(addresses)
    gaps = list(itertools.pairwise(ordered))
    sizes = []
    for count in range(len(ordered)):
        for splits in itertools.combinations(gaps, count):
            ends = [ordered[0], *itertools.chain(*splits), ordered[-1]]
            lengths = [last - first + 1 for first, last in zip(ends[::2], ends[1::2], strict=True)]
            if max(lengths) <= 32:
                sizes.append(sum(10 + 2 * length for length in lengths))
    plan = plan_frames(addresses)
    assert addresses <= set(itertools.chain(*plan))
    assert sum(10 + 2 * len(run) for run in plan) == min(sizes)
