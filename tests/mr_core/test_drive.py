import math

import numpy as np
import pytest

from mrtable.games.simulation import Simulation
from support.worlds import TOP_SPEED, drive, robot, robots_at, scenario_file, table_of

LAG, DELAY, WHEEL_BASE = 0.05, 0.03, 0.022


def lagged_seconds(seconds):
    """The integral of a first-order lag's step response, after the delay."""
    return seconds - DELAY - LAG * (1 - math.exp(-(seconds - DELAY) / LAG))


@pytest.mark.parametrize("rate", [10, 30, 60])
def test_a_robot_covers_the_closed_form_distance_at_any_tick_rate(rate):
    table = table_of((-0.3, 0, 0), rate=rate)
    drive(table, 1, 0.5, 0.5)
    assert robot(table)["x"] == pytest.approx(-0.3 + 0.5 * TOP_SPEED * lagged_seconds(1), abs=1e-5)


def test_a_faster_right_wheel_turns_left_on_the_exact_circle():
    table = table_of((0, 0, 0))
    drive(table, 1, 0.2, 0.4)
    radius = WHEEL_BASE / 2 * (0.4 + 0.2) / (0.4 - 0.2)
    angle = 0.2 * TOP_SPEED / WHEEL_BASE * lagged_seconds(1)
    assert robot(table)["heading"] == pytest.approx(angle, abs=1e-4)
    assert robot(table)["x"] == pytest.approx(radius * math.sin(angle), abs=1e-5)
    assert robot(table)["y"] == pytest.approx(radius * (1 - math.cos(angle)), abs=1e-5)


def test_nothing_moves_until_the_delay_is_over():
    table = table_of((0, 0, 0), randomise={"delay": [0.2, 0.2]})
    drive(table, 0.2, 1, 1)
    assert robot(table)["x"] == pytest.approx(0, abs=1e-7)
    drive(table, 0.1, 1, 1)
    assert robot(table)["x"] > 0.01


def test_a_command_within_the_dead_band_turns_no_wheel():
    table = table_of((0, 0, 0))
    drive(table, 1, 0.03, 0.03)
    assert robot(table)["x"] == pytest.approx(0, abs=1e-7)


@pytest.mark.parametrize("rate", [15, 60])
def test_slip_over_a_second_has_its_stated_size_at_any_tick_rate(rate):
    file = scenario_file(
        rate=rate, robots=robots_at((-0.3, 0, 0)), randomise={"slip": [0.02, 0.02], "delay": [0, 0]}
    )
    simulation = Simulation(file)
    headings = []
    for _ in range(60):
        simulation.reset(np.arange(1))
        simulation.state.orders["left"][:] = simulation.state.orders["right"][:] = 0.5
        for _ in range(rate):
            simulation.switch()
            simulation.advance()
        headings.append(simulation.state.robots["heading"][0, 0])
    expected = math.sqrt(2) * 0.02 * 0.5 * TOP_SPEED / WHEEL_BASE
    assert np.std(headings) == pytest.approx(expected, rel=0.25)
