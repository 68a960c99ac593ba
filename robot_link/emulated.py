"""The robots' end of the line, and a link that reaches them with no port and no thread."""

import math
from collections import deque
from collections.abc import Iterable, Mapping

from mrtable.mr_core.ports import Traffic, Wheels
from mrtable.robot_link import broadcast
from mrtable.robot_link.sender import Sender

_BRAKED: Wheels = (0.0, 0.0)


class Receiver:
    """What a robot's firmware does with the bytes that it hears."""

    def __init__(self, address: int) -> None:
        self._address = broadcast.checked_address(address)
        self._decoder = broadcast.BroadcastDecoder()
        self._last_drive_sequence: int | None = None
        self._wheels = _BRAKED
        self._brakes_at_s = -math.inf

    def feed(self, data: bytes, now_s: float) -> None:
        for message in self._decoder.feed(data):
            self.obey(message, now_s)

    def obey(self, message: broadcast.Message, now_s: float) -> None:
        """Act on a message that has been decoded already."""
        if isinstance(message, broadcast.StopAll):
            # The sequence is kept, so a repeater stuck on the last drive cannot undo the stop.
            self._wheels = _BRAKED
            return
        index = self._address - message.first_address
        if 0 <= index < len(message.speeds) and message.sequence != self._last_drive_sequence:
            self._last_drive_sequence = message.sequence
            self._wheels = broadcast.to_wheels(message.speeds[index])
            self._brakes_at_s = now_s + message.lifetime_steps * broadcast.LIFETIME_STEP_S

    def wheels(self, now_s: float) -> Wheels:
        """What the motors are told."""
        return self._wheels if now_s < self._brakes_at_s else _BRAKED


class EmulatedLink:
    """A link whose frames reach one receiver for each address when their airtime has passed."""

    def __init__(self, baud: int, addresses: Iterable[int]) -> None:
        self.cut = False
        """While true, frames are written but lost."""
        self._sender = Sender(baud)
        self._receivers = {address: Receiver(address) for address in addresses}
        # Every robot hears the same bytes, so one decoder serves them all.
        self._decoder = broadcast.BroadcastDecoder()
        self._in_flight: deque[tuple[float, bytes]] = deque()
        self._traffic = Traffic(frames=0, bytes=0)
        self._now_s = -math.inf
        self._closed = False

    def drive(self, wheels: Mapping[int, Wheels], now_s: float) -> None:
        if self._closed:
            return
        # Just short of now: a frame that falls due at this very moment carries the new command.
        self._run_until(math.nextafter(now_s, -math.inf))
        self._sender.drive(wheels, now_s)
        self._run_until(now_s)

    def stop(self, now_s: float) -> None:
        self.drive({}, now_s)

    def wheels(self, now_s: float) -> dict[int, Wheels]:
        """Run the line up to this time, and give what each robot now tells its motors."""
        self._run_until(now_s)
        return {address: robot.wheels(now_s) for address, robot in self._receivers.items()}

    @property
    def traffic(self) -> Traffic:
        return self._traffic

    @property
    def fault(self) -> str | None:
        """Always None: one-way infrared cannot know that nobody hears it."""
        return None

    def close(self) -> None:
        self.stop(self._now_s if math.isfinite(self._now_s) else 0.0)
        self._closed = True
        while math.isfinite(self._sender.due_at_s):
            self._run_until(self._sender.due_at_s)
        self._run_until(self._sender.line_free_at_s)

    def _run_until(self, now_s: float) -> None:
        self._now_s = max(self._now_s, now_s)
        # Each frame leaves at its own time, so the result does not depend on how often we look.
        while frame := self._sender.step(min(now_s, self._sender.due_at_s)):
            self._traffic = Traffic(self._traffic.frames + 1, self._traffic.bytes + len(frame))
            if not self.cut:
                self._in_flight.append((self._sender.line_free_at_s, frame))
        while self._in_flight and self._in_flight[0][0] <= now_s:
            arrived_at_s, frame = self._in_flight.popleft()
            if not self.cut:
                self._deliver(frame, arrived_at_s)

    def _deliver(self, frame: bytes, arrived_at_s: float) -> None:
        for message in self._decoder.feed(frame):
            for receiver in self._receivers.values():
                receiver.obey(message, arrived_at_s)
