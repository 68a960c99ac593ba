import math

import numpy as np
import pytest

from support.worlds import play, table_of, view_of

CLEAN_OHMS = {
    "TGS2620": 63000,
    "TGS2600": 50000,
    "TGS2611": 32912,
    "TGS2610": 38522,
    "TGS2612": 87750,
}


def bathed(leaky, name, ppm, *sensors, **keys):
    """A robot at the centre of one still puff, which has this concentration there."""
    leak = {"at": [0.4, 0.2], "gas": name, "growth": 0, "diffusivity": 0, "filaments_per_s": 1}
    air = {"max_rise": 0, "lifetime": 1000, "explosions": False}
    world = leaky((0, 0, math.pi / 2), gas=[leak], sensors=list(sensors), air=air, **keys)
    world.place([(0, 0, 0.01, 0.002**2)])
    world.gas.cloud.leaks["ppm_volume"][:] = ppm * 0.002**3
    return world


def read(world, name):
    return view_of(world.table).readings[name]


def test_sensors_read_clean_air_in_a_scenario_with_no_leak():
    sensors = [{"kind": "mox", "model": model, "name": model} for model in CLEAN_OHMS]
    table = table_of(sensors=[*sensors, {"kind": "pid"}], engine="planar")
    play(table, 0.5)
    readings, expected = view_of(table).readings, CLEAN_OHMS | {"pid": 0}
    assert {name: readings[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("model", "name", "ppm", "ohms"),
    [
        ("TGS2620", "ethanol", 100, 6930),
        ("TGS2620", "ethanol", 4.5, 63000),
        ("TGS2620", "methane", 35, 63000),
        ("TGS2600", "hydrogen", 10, 50000 * 0.6821 * 10**-0.3532),
        ("TGS2611", "methane", 5000, 3740 * 38.46 * 5000**-0.4289),
        ("TGS2610", "ethanol", 1000, 3740 * 106.1 * 1000**-0.5008),
        ("TGS2612", "methane", 5000, 4500 * 146.2 * 5000**-0.5916),
        ("TGS2612", "hydrogen", 5000, 87750),
    ],
)
def test_a_mox_settles_on_its_curve(leaky, model, name, ppm, ohms):
    world = bathed(leaky, name, ppm, {"kind": "mox", "model": model}, time_scale=100)
    play(world.table, 1)
    assert read(world, "mox") == pytest.approx(ohms, rel=1e-3)


@pytest.mark.parametrize(("rate", "time_scale"), [(15, 1), (30, 1), (60, 5)])
def test_a_mox_rises_and_decays_with_its_time_constants_in_disaster_time(leaky, rate, time_scale):
    world = bathed(leaky, "ethanol", 100, {"kind": "mox"}, rate=rate, time_scale=time_scale)
    play(world.table, 2)
    fall = (63000 - 6930) * (1 - math.exp(-2 * time_scale / 2.96))
    assert read(world, "mox") == pytest.approx(63000 - fall, rel=1e-3)
    world.gas.cloud.leaks["ppm_volume"][:] = 0
    play(world.table, 2)
    left = fall * math.exp(-2 * time_scale / 15.71)
    assert read(world, "mox") == pytest.approx(63000 - left, rel=1e-3)


def test_a_gas_without_data_reads_as_clean_air(leaky):
    world = bathed(leaky, "CO2", 1e5, {"kind": "mox"}, {"kind": "pid"})
    play(world.table, 1)
    assert (read(world, "mox"), read(world, "pid")) == (63000, 0)


@pytest.mark.parametrize(("name", "factor"), [("ethanol", 10.47), ("acetone", 1.4), ("methane", 0)])
def test_a_pid_reads_at_once_by_its_correction_factor(leaky, name, factor):
    world = bathed(leaky, name, 100, {"kind": "pid"})
    play(world.table, 0.1)
    assert read(world, "pid") == pytest.approx(factor and 100 / factor, rel=1e-4)


def test_a_sensor_reads_at_its_own_place_and_height(leaky):
    high = {"kind": "pid", "name": "high", "height": 0.012}
    nose = {"kind": "pid", "name": "nose", "at": [0.01, 0]}
    world = bathed(leaky, "chlorine", 100, high, nose)
    play(world.table, 0.1)
    assert (read(world, "high"), read(world, "nose")) == pytest.approx((60.65, 0), rel=1e-3)
    world.place([(0, 0.01, 0.01, 0.002**2)])
    play(world.table, 0.1)
    assert read(world, "nose") == pytest.approx(100, rel=1e-3)


def test_noise_has_the_deviation_that_is_set():
    table, ohms = table_of(sensors=[{"kind": "mox", "noise": 200}], rate=10, engine="planar"), []
    for _ in range(500):
        play(table, 0.1)
        ohms.append(table.state.readings["mox"].values[0, 0])
    assert (np.mean(ohms), np.std(ohms)) == pytest.approx((63000, 200), abs=25)
