import contextlib
import errno
import os
import select
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import pytest
import serial
from serial.tools import list_ports

from mrtable.mr_core.errors import InputError
from mrtable.robot_link.broadcast import BroadcastDecoder, Drive, StopAll
from mrtable.robot_link.serial_link import open_serial_link

FORWARD = {0: (1.0, 1.0)}
FOUR_STOPS = [StopAll] * 4


def wait_until(condition):
    deadline_s = time.perf_counter() + 10
    while not condition():
        assert time.perf_counter() < deadline_s
        time.sleep(0.002)


def kinds(data):
    return [type(message) for message in BroadcastDecoder().feed(data)]


class Pty:
    def __init__(self):
        self.far, self.near = os.openpty()
        self.name = os.ttyname(self.near)
        self._heard = b""

    def heard(self):
        while select.select([self.far], [], [], 0)[0]:
            self._heard += os.read(self.far, 65536)
        return self._heard

    def fill(self):
        os.set_blocking(self.near, False)
        with contextlib.suppress(BlockingIOError):
            while True:
                os.write(self.near, bytes(64))

    def hang_up(self):
        os.close(self.far)
        self.far = None


class FakeSerial:
    """A port with the faults that a pty cannot show."""

    def __init__(self):
        self.written = b""
        self.out_waiting = 0
        self.cuts_frames = False
        self.unblocked = threading.Event()
        self.unblocked.set()
        self.closed = False

    def read(self, size):
        return b""

    def write(self, data):
        self.unblocked.wait()
        if self.cuts_frames:
            self.written += data[: len(data) // 2]
            raise serial.SerialTimeoutException
        self.written += data
        return len(data)

    def reset_output_buffer(self):
        self.out_waiting = 0

    def close(self):
        self.closed = True


@pytest.fixture
def pty():
    if not hasattr(os, "openpty"):
        pytest.skip("needs pseudo-terminals")
    pair = Pty()
    yield pair
    os.close(pair.near)
    if pair.far is not None:
        os.close(pair.far)


@pytest.fixture
def link(pty):
    with contextlib.closing(open_serial_link(pty.name, 115200)) as opened:
        yield opened


@pytest.fixture
def faked(monkeypatch):
    port = FakeSerial()
    monkeypatch.setattr(serial, "serial_for_url", lambda *args, **kwargs: port)
    with contextlib.closing(open_serial_link("fake", 115200)) as opened:
        yield port, opened


def test_command_goes_out_and_expires_by_the_wall_clock(pty, link):
    link.drive({0: (100 / 127, -100 / 127), 2: (-64 / 127, 125 / 127)}, now_s=-1e6)
    wait_until(lambda: kinds(pty.heard())[-4:] == FOUR_STOPS)
    first = BroadcastDecoder().feed(pty.heard())[0]
    assert (first.sequence, first.speeds) == (0, ((100, -100), (0, 0), (-64, 125)))
    assert first.lifetime_steps <= 25
    wait_until(lambda: link.traffic == (len(kinds(pty.heard())), len(pty.heard())))


def test_caller_that_runs_flat_out_is_paced_by_airtime(pty):
    with contextlib.closing(open_serial_link(pty.name, 9600)) as link:
        start_s = time.perf_counter()
        while link.traffic.frames < 5:
            link.drive(FORWARD, now_s=1e6 * time.perf_counter())
        assert time.perf_counter() - start_s >= 4 * 12 / 960


def test_close_sends_stops_once_and_frees_the_port(pty, link):
    link.drive(FORWARD, 0.0)
    wait_until(pty.heard)
    link.close()
    traffic = link.traffic
    link.drive(FORWARD, 0.0)
    link.close()
    wait_until(lambda: kinds(pty.heard())[-4:] == FOUR_STOPS)
    assert link.traffic == traffic
    serial.Serial(pty.name, exclusive=True).close()


def test_echo_is_discarded_and_is_no_fault():
    with contextlib.closing(open_serial_link("loop://", 4_000_000)) as link:

        def has_passed_the_loops_buffer():
            link.drive(dict.fromkeys(range(256), (1.0, 1.0)), 0.0)
            return link.traffic.bytes > 2 * 4096

        wait_until(has_passed_the_loops_buffer)
    assert link.fault is None


def test_full_buffer_is_a_fault_until_it_empties(pty, link):
    def is_faulty():
        pty.fill()
        link.drive(FORWARD, 0.0)
        return link.fault

    wait_until(is_faulty)
    wait_until(lambda: pty.heard() and link.fault is None)


def test_far_end_that_closes_is_a_fault(pty, link):
    pty.hang_up()
    link.drive(FORWARD, 0.0)
    wait_until(lambda: link.fault)
    link.stop(0.0)
    link.close()
    assert pty.name in link.fault


def test_half_written_stops_are_sent_again_whole(faked):
    port, link = faked
    port.cuts_frames = True
    link.stop(0.0)
    wait_until(lambda: port.written.count(0xC0) > 4)
    assert "not taking data" in link.fault
    assert link.traffic == (0, 0)
    port.cuts_frames = False
    wait_until(lambda: kinds(port.written) == FOUR_STOPS)
    assert link.fault is None


def test_backlog_is_not_added_to_and_gives_way_to_the_last_stops(faked):
    port, link = faked
    port.out_waiting = 1000
    link.drive(FORWARD, 0.0)
    wait_until(lambda: link.fault)
    link.close()
    assert kinds(port.written) == FOUR_STOPS


def test_write_that_hangs_holds_up_neither_drive_nor_close(faked):
    port, link = faked
    port.unblocked.clear()
    for _ in range(100):
        link.drive(FORWARD, 0.0)
        link.stop(0.0)
    link.close()
    assert port.written == b""
    port.unblocked.set()
    wait_until(lambda: port.closed)
    assert kinds(port.written)[-4:] == FOUR_STOPS


def test_ctrl_c_during_close_is_raised_after_the_stops(faked, monkeypatch):
    port, link = faked
    sleep = time.sleep

    def interrupted_sleep(duration_s):
        sleep(duration_s)
        if threading.current_thread() is threading.main_thread():
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(time, "sleep", interrupted_sleep)
        with pytest.raises(KeyboardInterrupt):
            link.close()
    assert port.closed
    assert kinds(port.written) == FOUR_STOPS


def test_program_that_crashes_without_closing_still_stops_the_robots(pty):
    script = f"""
import time
from mrtable.robot_link.serial_link import open_serial_link
link = open_serial_link({pty.name!r}, 115200)
while not link.traffic.frames:
    link.drive({FORWARD}, 0.0)
    time.sleep(0.002)
raise RuntimeError("crash")
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=30)
    assert ended.stderr.strip().endswith(b"RuntimeError: crash")
    wait_until(lambda: kinds(pty.heard())[-4:] == FOUR_STOPS)
    assert kinds(pty.heard())[0] is Drive


def test_bad_address_is_raised_to_the_caller(faked):
    _, link = faked
    with pytest.raises(ValueError, match="0 to 255"):
        link.drive({256: (1.0, 1.0)}, 0.0)


def test_missing_port_is_named_beside_those_that_exist(tmp_path, monkeypatch):
    monkeypatch.setattr(list_ports, "comports", lambda: [SimpleNamespace(device="COM7")])
    with pytest.raises(InputError, match=r"absent' does not exist.*COM7.*Plug"):
        open_serial_link(str(tmp_path / "absent"), 115200)


def test_port_that_another_link_holds_is_refused(pty, link):
    with pytest.raises(InputError, match=r"is in use.*Close the program"):
        open_serial_link(pty.name, 115200)


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (serial.SerialException(errno.EACCES, "denied"), "may not be opened.*dialout"),
        (serial.SerialException("PermissionError(13, 'Access is denied.')"), "is in use"),
        (ValueError("no such rate"), r"115200 baud \(no such rate\)"),
    ],
)
def test_other_refusals_are_explained(error, message, monkeypatch):
    def refuse(*args, **kwargs):
        raise error

    monkeypatch.setattr(serial, "serial_for_url", refuse)
    with pytest.raises(InputError, match=message):
        open_serial_link("port", 115200)
