"""The link to real robots: a sender and a serial port, worked by a thread of their own."""

import atexit
import contextlib
import math
import queue
import threading
from collections.abc import Mapping
from typing import NamedTuple

from mrtable.mr_core.clocks import WallClock
from mrtable.mr_core.ports import Traffic, Wheels
from mrtable.robot_link import broadcast
from mrtable.robot_link.sender import Sender
from mrtable.robot_link.serial_port import PortError, SerialPort

_RETRY_AFTER_S = 0.05
_CLOSE_PATIENCE_S = 0.4
_CLOSE_POLL_S = 0.005
# A USB adapter still holds bytes for a moment after the system reports them sent.
_ADAPTER_DELAY_S = 0.02


class _Command(NamedTuple):
    wheels: dict[int, Wheels]
    given_at_s: float


def open_serial_link(port: str, baud: int) -> "SerialLink":
    """Open a device or a pyserial URL. Raises InputError if it is missing, busy or forbidden."""
    return SerialLink(SerialPort(port, baud, broadcast.MAX_FRAME_BYTES), Sender(baud))


class SerialLink:
    """Runs on the wall clock whatever `now_s` it is given, because the wire and the robots do.

    Caller and writer share no lock, so Ctrl-C can never leave one held and block the stops.
    """

    def __init__(self, port: SerialPort, sender: Sender) -> None:
        self._port = port
        self._sender = sender
        self._clock = WallClock()
        self._wake_ups: queue.SimpleQueue[None] = queue.SimpleQueue()

        # Set only by the caller.
        self._newest: _Command | None = None
        self._close_by_s: float | None = None
        # Set only by the writer.
        self._traffic = Traffic(frames=0, bytes=0)
        self._fault: str | None = None
        self._released = False

        # A daemon, because Python waits for all other threads before it runs exit handlers.
        threading.Thread(target=self._run_writer, name="robot link", daemon=True).start()
        atexit.register(self.close)

    def drive(self, wheels: Mapping[int, Wheels], now_s: float) -> None:
        """Raises ValueError for an address outside 0..255, and nothing for a fault."""
        copied = {
            broadcast.checked_address(address): (float(left), float(right))
            for address, (left, right) in wheels.items()
        }
        if self._close_by_s is None:
            self._newest = _Command(copied, self._clock.now())
            self._wake_ups.put(None)

    def stop(self, now_s: float) -> None:
        self.drive({}, now_s)

    @property
    def traffic(self) -> Traffic:
        return self._traffic

    @property
    def fault(self) -> str | None:
        return self._fault

    def close(self) -> None:
        """Send the stops and release the port. A Ctrl-C meanwhile is raised afterwards."""
        interrupt: KeyboardInterrupt | None = None
        while True:
            try:
                self._finish_writer()
                break
            except KeyboardInterrupt as error:
                interrupt = error
        atexit.unregister(self.close)
        if interrupt is not None:
            raise interrupt

    def _finish_writer(self) -> None:
        if self._close_by_s is None:
            # The writer gives up sooner by itself; this is for a driver that hangs.
            patience_s = 2 * (self._port.write_timeout_s + _CLOSE_PATIENCE_S)
            self._close_by_s = self._clock.now() + patience_s
        self._wake_ups.put(None)
        # Not Thread.join, which after a Ctrl-C can report a running thread as finished.
        while not self._released and self._clock.now() < self._close_by_s:
            self._pause(_CLOSE_POLL_S)

    def _run_writer(self) -> None:
        try:
            self._send_commands()
            self._send_last_stops()
        finally:
            self._port.close()
            self._released = True

    def _send_commands(self) -> None:
        taken: _Command | None = None
        while self._close_by_s is None:
            newest = self._newest
            if newest is not None and newest is not taken:
                self._sender.drive(newest.wheels, newest.given_at_s)
                taken = newest
            self._write_due_frame()
            self._wait_for_work()

    def _wait_for_work(self) -> None:
        wait_s = max(0.0, self._sender.due_at_s - self._clock.now())
        with contextlib.suppress(queue.Empty):
            self._wake_ups.get(timeout=wait_s if math.isfinite(wait_s) else None)
        for _ in range(self._wake_ups.qsize()):
            self._wake_ups.get()

    def _send_last_stops(self) -> None:
        if self._fault is not None:
            self._port.discard_unsent()  # so that the stops do not queue behind stale commands
        give_up_at_s = self._clock.now() + _CLOSE_PATIENCE_S
        self._sender.stop(self._clock.now())
        while math.isfinite(self._sender.due_at_s):
            self._clock.sleep_until(self._sender.due_at_s)
            self._write_due_frame()
            if self._fault is not None and self._clock.now() >= give_up_at_s:
                break
        while self._port.has_unsent() and self._clock.now() < give_up_at_s:
            self._pause(_CLOSE_POLL_S)
        self._clock.sleep_until(self._sender.line_free_at_s + _ADAPTER_DELAY_S)

    def _write_due_frame(self) -> None:
        frame = self._sender.step(self._clock.now())
        if frame is None:
            return
        try:
            self._port.write(frame)
        except PortError as error:
            # Half a frame needs no repair: a receiver starts afresh at the next one.
            self._fault = str(error)
            self._sender.note_failed_write()
            self._pause(_RETRY_AFTER_S)
        else:
            self._traffic = Traffic(self._traffic.frames + 1, self._traffic.bytes + len(frame))
            self._fault = None

    def _pause(self, duration_s: float) -> None:
        self._clock.sleep_until(self._clock.now() + duration_s)
