"""The broadcast frame: wheel speeds for a run of consecutive addresses, or a stop for all."""

import functools
import math
import operator
import struct
from dataclasses import dataclass

from mrtable.mr_core.ports import Wheels
from mrtable.robot_link import sir

ADDRESSES = range(256)
SEQUENCES = 256
LIFETIME_STEP_S = 0.01
FULL_SPEED = 127

_DRIVE = 0x10
_STOP_ALL = 0x11
_DRIVE_HEADER_BYTES = 4
_BYTES_PER_ROBOT = 2

# A full table fits one frame, and one frame fits a small microcontroller's buffer.
MAX_ROBOTS_PER_FRAME = 32
MAX_PAYLOAD_BYTES = _DRIVE_HEADER_BYTES + _BYTES_PER_ROBOT * MAX_ROBOTS_PER_FRAME
MAX_FRAME_BYTES = sir.longest_frame_bytes(MAX_PAYLOAD_BYTES)

Speeds = tuple[int, int]
"""Left and right as sent, each -127..127."""

STILL: Speeds = (0, 0)


@dataclass(frozen=True)
class Drive:
    sequence: int
    lifetime_steps: int
    """How long the robot may keep these speeds, in units of `LIFETIME_STEP_S`."""
    first_address: int
    speeds: tuple[Speeds, ...]


@dataclass(frozen=True)
class StopAll:
    sequence: int


Message = Drive | StopAll


def checked_address(address: int) -> int:
    """The address as a plain int. Raises ValueError if no frame can carry it."""
    if address not in ADDRESSES:
        raise ValueError(f"A robot's address must be 0 to 255, not {address!r}.")
    return operator.index(address)


def to_speeds(wheels: Wheels) -> Speeds:
    """Clamp and round. One non-finite wheel stops both, or the robot would pivot on it."""
    if not all(map(math.isfinite, wheels)):
        return STILL
    left, right = (round(FULL_SPEED * min(1.0, max(-1.0, wheel))) for wheel in wheels)
    return left, right


def to_wheels(speeds: Speeds) -> Wheels:
    # A signed byte can also hold -128, which must not exceed top speed.
    left, right = (max(-1.0, speed / FULL_SPEED) for speed in speeds)
    return left, right


@functools.lru_cache(maxsize=64)
def plan_frames(addresses: frozenset[int]) -> tuple[range, ...]:
    """The runs, one for each frame, that cover the addresses in the fewest bytes before escapes.

    A gap inside a run is sent as zeros. Of two equally short plans, that with fewer frames wins.
    """
    ordered = sorted(addresses)
    # best_plans[n] covers the n lowest addresses.
    best_plans: list[tuple[range, ...]] = [()]
    for count, last in enumerate(ordered, start=1):
        plans = (
            (*best_plans[index], range(first, last + 1))
            for index, first in enumerate(ordered[:count])
            if last - first < MAX_ROBOTS_PER_FRAME
        )
        best_plans.append(min(plans, key=lambda plan: (_plan_bytes(plan), len(plan))))
    return best_plans[-1]


def update_bytes(addresses: frozenset[int]) -> int:
    """On the line for one command to each address, before escapes."""
    return _plan_bytes(plan_frames(addresses)) if addresses else 0


def _plan_bytes(plan: tuple[range, ...]) -> int:
    headers = len(plan) * (sir.OVERHEAD_BYTES + _DRIVE_HEADER_BYTES)
    return headers + _BYTES_PER_ROBOT * sum(map(len, plan))


def encode(message: Message) -> bytes:
    """The whole frame, as it goes on the wire."""
    if isinstance(message, StopAll):
        return sir.wrap(bytes([_STOP_ALL, message.sequence]))
    header = bytes([_DRIVE, message.sequence, message.lifetime_steps, message.first_address])
    return sir.wrap(header + b"".join(struct.pack("bb", *speeds) for speeds in message.speeds))


class BroadcastDecoder:
    """Finds messages in a stream of bytes, passing over damage and other protocols' frames."""

    def __init__(self) -> None:
        self._frames = sir.SirDecoder(MAX_PAYLOAD_BYTES)

    def feed(self, data: bytes) -> list[Message]:
        return [message for payload in self._frames.feed(data) if (message := _parse(payload))]


def _parse(payload: bytes) -> Message | None:
    if len(payload) == 2 and payload[0] == _STOP_ALL:
        return StopAll(sequence=payload[1])
    header, body = payload[:_DRIVE_HEADER_BYTES], payload[_DRIVE_HEADER_BYTES:]
    if not body or len(body) % _BYTES_PER_ROBOT or header[0] != _DRIVE:
        return None
    _, sequence, lifetime_steps, first_address = header
    return Drive(sequence, lifetime_steps, first_address, tuple(struct.iter_unpack("bb", body)))
