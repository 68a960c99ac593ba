import itertools
import math

import pytest

from mrtable.mr_core.errors import InputError
from mrtable.robot_link.broadcast import BroadcastDecoder, Drive, StopAll
from mrtable.robot_link.sender import Sender

FORWARD = (1.0, 1.0)


def read(frame):
    (message,) = BroadcastDecoder().feed(frame)
    return message


def run_until(sender, end_s=1e9):
    sent = []
    while (now_s := sender.due_at_s) < end_s:
        sent.append((now_s, sender.step(now_s)))
    return sent


def drive_at_30_hz(sender, wheels, ticks):
    sent = []
    for tick in range(ticks):
        sender.drive(wheels, tick / 30)
        sent += run_until(sender, (tick + 1) / 30)
    return sent


def test_fresh_sender_is_silent():
    assert Sender(115200).step(5.0) is None


@pytest.mark.parametrize("wake_up_s", [0.0, 0.001, 0.0099])
def test_first_frame_carries_the_whole_lifetime(wake_up_s):
    sender = Sender(115200)
    sender.drive({4: (1.0, -1.0)}, 1234.56)
    assert read(sender.step(1234.56 + wake_up_s)) == Drive(0, 0x19, 4, ((127, -127),))


def test_each_tick_gives_one_frame_at_once_and_the_sequence_wraps():
    sent = drive_at_30_hz(Sender(115200), dict.fromkeys(range(22), FORWARD), 300)
    assert [at_s for at_s, _ in sent] == [tick / 30 for tick in range(300)]
    assert [read(frame).sequence for _, frame in sent] == [tick % 256 for tick in range(300)]


def test_slow_line_is_kept_full_but_never_overrun():
    sent = drive_at_30_hz(Sender(9600), dict.fromkeys(range(22), FORWARD), 30)
    assert len(sent) == 18
    for (at_s, frame), (next_at_s, _) in itertools.pairwise(sent):
        assert next_at_s - at_s == pytest.approx(len(frame) / 960)


def test_only_the_newest_command_waits_for_the_line():
    sender = Sender(9600)
    sender.drive({0: (0.1, 0.1)}, 0.0)
    sender.step(0.0)
    sender.drive({0: (0.2, 0.2)}, 0.001)
    assert sender.step(0.001) is None
    sender.drive({0: FORWARD}, 0.002)
    assert read(sender.step(0.02)).speeds == ((127, 127),)
    assert sender.step(0.04) is None


def test_distant_addresses_take_turns_on_a_slow_line():
    sent = drive_at_30_hz(Sender(2400), dict.fromkeys([0, 100, 200], FORWARD), 30)
    assert [read(frame).first_address for _, frame in sent[:9]] == [0, 100, 200] * 3


def test_resending_never_extends_a_command_and_stops_follow():
    sender = Sender(115200)
    sender.drive({0: FORWARD}, 0.0)
    sent = [(at_s, read(frame)) for at_s, frame in run_until(sender)]
    assert [type(message) for _, message in sent] == [Drive] * 5 + [StopAll] * 4
    for at_s, message in sent[:5]:
        assert 0.24 < at_s + message.lifetime_steps / 100 <= 0.25
    assert sent[1][0] >= 0.05
    assert sent[5][0] == 0.25


def test_command_that_expired_unsent_is_never_sent():
    sender = Sender(115200)
    sender.drive({0: FORWARD}, 0.0)
    assert read(sender.step(0.25)) == StopAll(0)


def test_stop_goes_ahead_of_the_rest_of_a_command_and_is_repeated():
    sender = Sender(115200)
    sender.drive({0: FORWARD, 200: FORWARD}, 0.0)
    sender.step(0.0)
    sender.stop(0.0)
    assert [read(frame) for _, frame in run_until(sender)] == [StopAll(n) for n in (1, 2, 3, 4)]
    assert sender.due_at_s == math.inf


def test_drive_ends_the_stops():
    sender = Sender(115200)
    sender.stop(0.0)
    sender.step(0.0)
    sender.drive({0: FORWARD}, 0.005)
    assert [type(read(frame)) for _, frame in run_until(sender, 0.1)] == [Drive, Drive]


def test_robot_that_is_left_out_gets_zeros_until_its_command_would_have_expired():
    sender = Sender(115200)
    sender.drive({0: FORWARD, 1: FORWARD}, 0.0)
    sender.drive({0: FORWARD}, 0.1)
    assert read(sender.step(0.1)).speeds == ((127, 127), (0, 0))
    sender.drive({0: FORWARD}, 0.3)
    assert read(sender.step(0.3)).speeds == ((127, 127),)


@pytest.mark.parametrize("address", [-1, 256])
def test_address_must_fit_a_byte(address):
    with pytest.raises(ValueError, match="0 to 255"):
        Sender(115200).drive({address: FORWARD}, 0.0)


def test_baud_rate_must_be_positive():
    with pytest.raises(InputError, match="baud rate is 0"):
        Sender(0)
