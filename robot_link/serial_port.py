"""A serial port that is only written to, with pyserial's many failures reduced to two errors."""

import contextlib
import errno

import serial
from serial.tools import list_ports

from mrtable.mr_core.errors import InputError
from mrtable.robot_link.sender import airtime_s, check_baud

_WRITE_PATIENCE_S = 0.1
_ECHO_READ_BYTES = 4096


class PortError(Exception):
    """A write did not get out whole. The message is meant for the user."""


class SerialPort:
    def __init__(self, name: str, baud: int, max_write_bytes: int) -> None:
        """Open a device or a pyserial URL. Raises InputError if that cannot be done."""
        check_baud(baud)
        self._name = name
        self._max_write_bytes = max_write_bytes
        # Never zero, with which pyserial spins for ever on a full buffer.
        self.write_timeout_s = _WRITE_PATIENCE_S + airtime_s(max_write_bytes, baud)
        try:
            self._serial = serial.serial_for_url(
                name, baudrate=baud, timeout=0, write_timeout=self.write_timeout_s, exclusive=True
            )
        # Here and below: pyserial lets out termios.error, queue.Full and others beside its own.
        except Exception as error:
            raise InputError(_explain_refusal(name, baud, error)) from error

    def write(self, data: bytes) -> None:
        """Waits at most `write_timeout_s`. Raises PortError, perhaps with part of `data` sent."""
        try:
            # Half-duplex infrared hears itself, and unread input would fill the buffer.
            self._serial.read(_ECHO_READ_BYTES)
            # Whatever piles up now would reach the robots later, as stale commands.
            taken = not self._is_backed_up() and self._serial.write(data) == len(data)
        except serial.SerialTimeoutException:
            taken = False
        except Exception as error:
            raise PortError(
                f"Serial port {self._name} failed ({error}). Check its cable, then start again."
            ) from error
        if not taken:
            raise PortError(f"Serial port {self._name} is not taking data. Check the transmitter.")

    def has_unsent(self) -> bool:
        with contextlib.suppress(Exception):
            self._serial.read(_ECHO_READ_BYTES)  # loop:// counts its echo as unsent
            return self._unsent_bytes() > 0
        return False

    def discard_unsent(self) -> None:
        with contextlib.suppress(Exception):
            self._serial.reset_output_buffer()

    def close(self) -> None:
        # Linux would wait up to 30 s for a stalled port to empty.
        if self.has_unsent():
            self.discard_unsent()
        with contextlib.suppress(Exception):
            self._serial.close()

    def _is_backed_up(self) -> bool:
        return self._unsent_bytes() > self._max_write_bytes

    def _unsent_bytes(self) -> int:
        return getattr(self._serial, "out_waiting", 0)  # socket:// has no such count


def _explain_refusal(name: str, baud: int, error: Exception) -> str:
    code = getattr(error, "errno", None)
    # On Windows pyserial gives the cause only as text, and a busy port is "access denied".
    if code in (errno.ENOENT, errno.ENODEV, errno.ENXIO) or "FileNotFoundError" in str(error):
        found = "does not exist"
        remedy = "Plug the transmitter in, or correct the link's `port` in the rig file."
    elif code in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in str(error):
        found = "is in use"
        remedy = "Close the program that has it open, such as a serial monitor or another run."
    elif code in (errno.EACCES, errno.EPERM):
        found = "may not be opened by this user"
        remedy = "Join the group that owns it (usually dialout or uucp), then log in again."
    else:
        found = f"cannot be opened at {baud} baud ({error})"
        remedy = "Correct the link's `port` and `baud` in the rig file."
    ports = ", ".join(sorted(port.device for port in list_ports.comports())) or "none"
    return f"Serial port {name!r} {found}. Ports on this computer: {ports}. {remedy}"
