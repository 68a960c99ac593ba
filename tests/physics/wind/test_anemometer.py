import math

import numpy as np
import pytest

from support.worlds import play, table_of, view_of, wall

EXACT = {"kind": "anemometer", "name": "vane", "noise": 0}


def reading(table, name):
    return table.state.readings[name].values[0, 0]


@pytest.mark.parametrize(
    ("heading", "bearing"), [(math.pi / 2, 0), (0, math.pi / 2), (2.5, -0.929), (-2, -2.712)]
)
def test_it_points_upwind_anticlockwise_from_a_turned_robots_nose(heading, bearing):
    table = table_of((0, 0, heading), wind={"velocity": [0, -0.3]}, sensors=[EXACT])
    assert reading(table, "vane_speed") == pytest.approx(0.3)
    assert reading(table, "vane_bearing") == pytest.approx(bearing, abs=1e-3)


def test_in_still_air_an_agent_reads_zeros():
    readings = view_of(table_of((0, 0, 1), sensors=[EXACT])).readings
    assert (readings["vane_speed"], readings["vane_bearing"]) == (0, 0)


@pytest.mark.parametrize(("keys", "deviation"), [({}, 0.01 * 5 / 50), ({"noise": 0.02}, 0.02)])
def test_its_noise_is_a_full_size_instruments_unless_set(keys, deviation):
    sensors = [{"kind": "anemometer", **keys}]
    table = table_of(wind={"velocity": [-0.3, 0]}, sensors=sensors, scale=50, time_scale=5, rate=10)
    samples = []
    for _ in range(500):
        play(table, 0.1)
        samples.append([reading(table, f"anemometer_{part}") for part in ("speed", "bearing")])
    assert np.mean(samples, axis=0) == pytest.approx([0.3, 0], abs=0.015)
    assert np.std(samples, axis=0) == pytest.approx([deviation, 0.1], rel=0.15)


def test_it_feels_the_wind_where_it_is_mounted():
    sensors = [EXACT, EXACT | {"name": "boom", "at": [0, 0.15]}]
    wind = {"model": "settled", "velocity": [0.1, 0], "cell": 0.015}
    table = table_of((0.03, 0, 0), wind=wind, sensors=sensors, walls=[wall((0, -0.08), (0, 0.08))])
    assert reading(table, "vane_speed") < 0.04
    assert reading(table, "boom_speed") > 0.1
