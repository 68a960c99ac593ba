import math

import numpy as np
import pytest

from mrtable.games.scenes import SceneMaker
from support.worlds import play, table_of


def test_the_wind_wanders_by_its_meander():
    table = table_of(wind={"velocity": [0, 0.3], "meander": 0.3}, rate=10)
    scenes, angles = SceneMaker(table.simulation), []
    for _ in range(600):
        play(table, 0.5)
        angles.append(math.atan2(*scenes.scene().wind[::-1]))
    assert np.mean(angles) == pytest.approx(math.pi / 2, abs=0.15)
    assert np.std(angles) == pytest.approx(0.3, rel=0.3)


def speeds_over(table, samples, every_s):
    speeds = []
    for _ in range(samples):
        play(table, every_s)
        speeds.append(float(table.simulation.field("wind_speed", 0, 0)))
    return speeds


def test_gusts_vary_the_speed_about_its_mean():
    speeds = speeds_over(table_of(wind={"velocity": [0.2, 0], "gusts": 0.3}, rate=10), 600, 1)
    assert np.mean(speeds) == pytest.approx(0.2, rel=0.08)
    assert np.std(speeds) == pytest.approx(0.06, rel=0.25)


def test_every_tick_rate_sees_the_same_gusts():
    wind = {"velocity": [0.2, 0], "gusts": 0.3}
    slow, fast = (speeds_over(table_of(wind=wind, rate=rate), 10, 0.4) for rate in (15, 60))
    assert slow == fast


def test_the_wind_is_four_named_fields():
    field = table_of(wind={"velocity": [0.3, -0.4]}).simulation.field
    names = ("wind_x", "wind_y", "wind_z", "wind_speed")
    assert [field(name, 0.1, 0.1, height=0.2) for name in names] == pytest.approx(
        [0.3, -0.4, 0, 0.5]
    )
