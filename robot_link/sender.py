"""Decides which frame goes on the line, and when. It is handed the time and touches no device."""

import itertools
import math
from collections import deque
from collections.abc import Mapping

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.ports import Wheels
from mrtable.robot_link import broadcast

COMMAND_LIFETIME_S = 0.25
# Longer than a tick, so a resend does not take the line just as a new command needs it.
RESEND_AFTER_SILENCE_S = 0.05
STOP_REPEATS = 4
# Spread out, so that one flash of interference does not take every copy.
STOP_SPACING_S = 0.02

_BITS_PER_BYTE = 10  # with the start and stop bits
_FLOAT_SLACK_STEPS = 1e-6


def airtime_s(byte_count: int, baud: int) -> float:
    return byte_count * _BITS_PER_BYTE / baud


def check_baud(baud: int) -> None:
    if baud <= 0:
        raise InputError(f"The baud rate is {baud}. Give the robots' rate, such as 115200.")


class Sender:
    """Holds the newest command only, and lets out one frame whenever the line is free for it."""

    def __init__(self, baud: int) -> None:
        check_baud(baud)
        self._baud = baud
        self._sequences = itertools.cycle(range(broadcast.SEQUENCES))
        self._line_free_at_s = -math.inf

        self._speeds: dict[int, broadcast.Speeds] = {}
        self._commanded_at_s = -math.inf
        self._expiry_by_address_s: dict[int, float] = {}
        self._unsent: deque[range] = deque()
        self._resending = False
        self._last_first_address = -1

        self._stops_left = 0
        self._next_stop_at_s = -math.inf

    def drive(self, wheels: Mapping[int, Wheels], now_s: float) -> None:
        """Replace the command. Raises ValueError for an address outside 0..255."""
        speeds = {
            broadcast.checked_address(address): broadcast.to_speeds(pair)
            for address, pair in wheels.items()
        }
        if not speeds:
            self.stop(now_s)
            return
        # A robot that is left out is told to stand still for as long as it might be moving.
        self._expiry_by_address_s = {
            address: expiry_s
            for address, expiry_s in self._expiry_by_address_s.items()
            if expiry_s > now_s
        } | dict.fromkeys(speeds, now_s + COMMAND_LIFETIME_S)
        self._speeds = dict.fromkeys(self._expiry_by_address_s, broadcast.STILL) | speeds
        self._commanded_at_s = now_s
        self._queue_frames(resending=False)

    def stop(self, now_s: float) -> None:
        self._speeds = {}
        self._stops_left = STOP_REPEATS
        self._next_stop_at_s = now_s

    def note_failed_write(self) -> None:
        """Stops that never left do not count, so they are offered until the port takes them."""
        self._stops_left = STOP_REPEATS

    @property
    def line_free_at_s(self) -> float:
        """When the last frame's airtime ends."""
        return self._line_free_at_s

    @property
    def due_at_s(self) -> float:
        """When `step` next has a frame; infinite if there is nothing more to send."""
        if not self._speeds:
            wanted_at_s = self._next_stop_at_s if self._stops_left else math.inf
        elif self._unsent:
            wanted_at_s = self._commanded_at_s
        else:
            wanted_at_s = min(self._line_free_at_s + RESEND_AFTER_SILENCE_S, self._expires_at_s)
        return max(wanted_at_s, self._line_free_at_s)

    def step(self, now_s: float) -> bytes | None:
        """The frame to write now, if one is due."""
        if now_s < self.due_at_s:
            return None
        frame = broadcast.encode(self._next_drive(now_s) or self._next_stop(now_s))
        self._line_free_at_s = now_s + airtime_s(len(frame), self._baud)
        return frame

    @property
    def _expires_at_s(self) -> float:
        return self._commanded_at_s + COMMAND_LIFETIME_S

    def _queue_frames(self, *, resending: bool) -> None:
        runs = broadcast.plan_frames(frozenset(self._speeds))
        # Carry on round the addresses, or on a slow line the highest would never get a turn.
        self._unsent = deque(sorted(runs, key=lambda run: run.start <= self._last_first_address))
        self._resending = resending

    def _next_drive(self, now_s: float) -> broadcast.Drive | None:
        if not self._speeds:
            return None
        if not self._unsent:
            self._queue_frames(resending=True)
        lifetime_steps = self._lifetime_steps(now_s)
        if lifetime_steps <= 0:
            self.stop(now_s)
            return None
        run = self._unsent.popleft()
        self._last_first_address = run.start
        speeds = tuple(self._speeds.get(address, broadcast.STILL) for address in run)
        return broadcast.Drive(next(self._sequences), lifetime_steps, run.start, speeds)

    def _lifetime_steps(self, now_s: float) -> int:
        steps = (self._expires_at_s - now_s) / broadcast.LIFETIME_STEP_S
        # Up at first, to forgive a thread's wake-up time; then down, so no resend adds any.
        if self._resending:
            return math.floor(steps + _FLOAT_SLACK_STEPS)
        return math.ceil(steps - _FLOAT_SLACK_STEPS)

    def _next_stop(self, now_s: float) -> broadcast.StopAll:
        self._stops_left -= 1
        self._next_stop_at_s = now_s + STOP_SPACING_S
        return broadcast.StopAll(next(self._sequences))
