"""Conditions reach a physical robot through its wheels alone. `loop.clock` holds the truth."""

from contextlib import ExitStack

import pytest

from support.rigs import emulated_loop, run_for
from support.worlds import RADIUS, TOP_SPEED

ROBOT = "[[robots]]\nid = 0\npose = [-0.3, 0, {heading}]\n"
STORM = "[wind]\nvelocity = [0.5, 0.1]\n[weather]\nice = {ice}\n"
WALL = "[[walls]]\npoints = [[-0.1, -0.26], [-0.1, 0.26]]\n"


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:
        yield lambda text, answer, heading=0: emulated_loop(
            stack, tmp_path, ROBOT.format(heading=heading) + text, answer
        )


def true_x(loop):
    return loop.clock.robots["x"][0]


def travel(loop, seconds):
    before = true_x(loop)
    run_for(loop, seconds)
    return true_x(loop) - before


def zone(field, value):
    outline = [[-0.2, -0.3], [0.5, -0.3], [0.5, 0.3], [-0.2, 0.3]]
    return f'[[zones]]\nfield = "{field}"\nvalue = {value}\noutline = {outline}\n'


def test_a_robot_that_is_told_to_stop_on_ice_slides_on(start):
    def stopping_distance(ice):
        loop = start(zone("ice", ice), "Command(0.5, 0.5) if view.time < 0.99 else Command()")
        run_for(loop, 1)
        return travel(loop, 2)

    # The slide ends at the dead band.
    slide = (0.5 - 0.04) * TOP_SPEED * 0.1 * (1 / 0.15 - 1)
    assert stopping_distance(1) - stopping_distance(0) == pytest.approx(slide, rel=0.15)


def test_a_robot_slows_as_it_drives_into_a_flood(start):
    loop = start(zone("flood", 0.3), "Command(0.5, 0.5)")
    run_for(loop, 0.3)
    dry = travel(loop, 0.3)
    run_for(loop, 0.6)
    assert travel(loop, 0.3) / dry == pytest.approx(0.3, abs=0.03)


def test_a_fatal_dose_stops_a_robot_for_good(start):
    source = "[limits]\ndose_sv = 0.01\n[[radiation]]\nat = [-0.2, 0]\nactivity_gbq = 4e6\n"
    loop = start(source, "Command(0.3, 0.3)")
    assert 0.03 < travel(loop, 1.5) < 0.11
    assert travel(loop, 0.5) == pytest.approx(0, abs=1e-4)
    assert loop.scene().robots[0].status == "down"


@pytest.mark.parametrize(
    ("ice", "heading", "answer"),
    [
        (1, 0, "Command(1, 1)"),
        (1, 0.7, "Command(1, 1) if view.time % 1.5 < 1 else Command()"),
        (0, 3.1, "Command(-1, -0.9)"),
        (0, 0.3, "Command(0.1, 0.1)"),
    ],
)
def test_wind_and_ice_never_push_a_robot_3_mm_into_a_wall(start, ice, heading, answer):
    loop = start(STORM.format(ice=ice) + WALL, answer, heading)
    furthest = max(true_x(loop) for _ in range(90) if loop.tick())
    assert -0.02 < furthest + RADIUS + 0.102 < 0.003
