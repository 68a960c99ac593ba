import math

import pytest

from mrtable.robot_link.broadcast import Drive, StopAll, encode
from mrtable.robot_link.emulated import EmulatedLink, Receiver

FORWARD = (1.0, 1.0)
STILL = (0.0, 0.0)
DRIVE_7 = bytes.fromhex("C0 10 07 19 00 64 9C 00 00 7D E0 7D 5D 43 13 C1")


def forward(sequence, address=0):
    return encode(Drive(sequence, 25, address, ((127, 127),)))


@pytest.mark.parametrize(
    ("address", "wheels"),
    [(0, (100 / 127, -100 / 127)), (1, STILL), (2, (-64 / 127, 125 / 127)), (3, STILL)],
)
def test_receiver_takes_its_own_speeds_until_the_lifetime_ends(address, wheels):
    receiver = Receiver(address)
    receiver.feed(DRIVE_7, 1.0)
    assert receiver.wheels(1.249) == wheels
    assert receiver.wheels(1.25) == STILL


@pytest.mark.parametrize(
    ("frame", "wheels"),
    [
        pytest.param(forward(8), FORWARD, id="next sequence"),
        pytest.param(forward(0), FORWARD, id="restarted host"),
        pytest.param(forward(7), STILL, id="stuck repeater"),
        pytest.param(forward(8, address=1), STILL, id="another robot"),
        pytest.param(forward(8)[:-1], STILL, id="cut short"),
    ],
)
def test_only_a_new_frame_for_this_robot_renews_it(frame, wheels):
    receiver = Receiver(0)
    receiver.feed(forward(7), 0.0)
    receiver.feed(frame, 0.2)
    assert receiver.wheels(0.3) == wheels


@pytest.mark.parametrize("sequence", [7, 8])
def test_stop_is_obeyed_whatever_its_sequence_and_a_repeat_does_not_undo_it(sequence):
    receiver = Receiver(0)
    receiver.feed(forward(7) + encode(StopAll(sequence)) + forward(7), 0.0)
    assert receiver.wheels(0.0) == STILL


def test_command_arrives_when_its_airtime_has_passed():
    link = EmulatedLink(9600, range(22))
    link.drive(dict.fromkeys(range(22), FORWARD), 0.0)
    assert link.traffic == (1, 54)
    assert set(link.wheels(0.056).values()) == {STILL}
    assert set(link.wheels(0.057).values()) == {FORWARD}


def test_sparse_robots_each_get_what_the_wire_can_carry():
    link = EmulatedLink(115200, [0, 1, 2, 255])
    link.drive({0: (0.1, -7.0), 2: (math.nan, 1.0), 255: FORWARD}, 0.0)
    assert link.wheels(0.004) == {0: (13 / 127, -1.0), 1: STILL, 2: STILL, 255: FORWARD}


def test_robot_stops_when_the_controller_goes_quiet():
    link = EmulatedLink(115200, [0])
    link.drive({0: FORWARD}, 0.0)
    assert link.wheels(0.24) == {0: FORWARD}
    assert link.wheels(0.251) == {0: STILL}


def test_stop_takes_one_short_frame():
    link = EmulatedLink(115200, [0])
    link.drive({0: FORWARD}, 0.0)
    link.stop(0.01)
    assert link.wheels(0.011) == {0: STILL}


def test_cut_stops_the_robot_by_its_watchdog_and_shows_no_fault():
    link = EmulatedLink(115200, [0])
    moving = []
    for tick in range(12):
        link.cut = 1 <= tick <= 10
        link.drive({0: FORWARD}, tick / 30)
        moving.append(link.wheels(tick / 30 + 0.004)[0] == FORWARD)
        assert link.fault is None
    assert moving == [True] * 8 + [False] * 3 + [True]
    assert link.traffic.frames == 12


def test_result_does_not_depend_on_how_often_the_wheels_are_read():
    def history(reads):
        link = EmulatedLink(2400, [0, 90])
        for tick in range(20):
            link.drive({0: (tick / 20, 0.0), 90: (0.0, tick / 20)}, tick * 0.13)
            seen = [link.wheels((tick + n / reads) * 0.13) for n in range(1, reads + 1)]
            yield seen[-1], link.traffic

    assert list(history(1)) == list(history(32))


def test_close_stops_the_robots_for_good():
    link = EmulatedLink(115200, [0])
    link.drive({0: FORWARD}, 0.0)
    link.close()
    link.close()
    link.drive({0: FORWARD}, 0.1)
    assert link.wheels(0.2) == {0: STILL}
    assert link.traffic.frames == 1 + 4
