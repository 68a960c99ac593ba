import math

import numpy as np
import pytest

from mrtable.physics.gas.cloud import X, Y
from support.worlds import box, play, table_of, view_of, wall


def live_filaments(table):
    return table.state.kept["gas.filaments"][
        0, 0, :, : table.state.kept["gas.plumes"][0, 0]["live"]
    ]


def test_the_mean_plume_in_uniform_wind_matches_the_closed_form():
    wind, diffusivity, growth, scale = 0.1, 3e-5, 4e-5, 100
    leak = {"at": [-0.3, 0], "width": 0.001, "filaments_per_s": 200, "grams_per_s": 16.04}
    table = table_of(gas=[leak], wind={"velocity": [wind, 0]})
    xs, ys = np.array([-0.1, 0.1, 0.1]), np.array([0, 0, 0.02])
    play(table, 8)
    samples = []
    for _ in range(200):
        play(table, 0.1)
        samples.append(table.simulation.field("gas", xs, ys))
    spread, along = diffusivity + growth / 2, xs + 0.3
    expected = 0
    for height in (0, 0.02):  # The source at the sensor's height, and its image under the floor.
        r = np.sqrt(along**2 + ys**2 + height**2)
        expected += np.exp(-wind * (r - along) / (2 * spread)) / (4 * math.pi * spread * r)
    ppm = expected * 0.024055 / scale**3 * 1e6
    assert np.mean(samples, axis=0) == pytest.approx(ppm, rel=0.1)


@pytest.mark.parametrize("rate", [15, 30, 60])
def test_filaments_spread_by_the_diffusion_law_at_any_tick_rate(rate):
    table = table_of(gas=[{"at": [0, 0], "filaments_per_s": 1000}], rate=rate)
    play(table, 4)
    mean_age = 2
    assert live_filaments(table)[:2].var() == pytest.approx(2 * 3e-5 * mean_age, rel=0.06)


def test_no_gas_crosses_a_wall_and_none_is_lost():
    room = wall(*box(-0.1, -0.05, 0.1, 0.05), (-0.1, -0.05), thickness=0.001)
    leak = {"at": [0, 0], "diffusivity": 1e-3}
    wind = {"velocity": [0.5, 0.2], "meander": 1}
    table = table_of((0.12, 0, 0), gas=[leak], walls=[room], wind=wind, seconds=100, rate=10)
    play(table, 70)
    plume, filaments = table.state.kept["gas.plumes"][0, 0], live_filaments(table)
    assert plume["released"] == pytest.approx(15 * 70, abs=1)
    assert plume["released"] == plume["live"] + plume["retired"]
    assert (abs(filaments[X]) < 0.1).all()
    assert (abs(filaments[Y]) < 0.05).all()
    assert view_of(table).readings["gas"] == 0


def test_gas_is_smelt_downwind_only_and_vents_at_the_edge():
    table = table_of((0.2, 0, 0), (-0.2, 0, 0), gas=[{"at": [0, 0]}], wind={"velocity": [0.2, 0]})
    play(table, 5)
    assert view_of(table, 0).readings["gas"] > 1
    assert view_of(table, 1).readings["gas"] == 0
    plume = table.state.kept["gas.plumes"][0, 0]
    assert plume["vented"] == pytest.approx(15 * (5 - 0.465 / 0.2), abs=3)
    assert plume["released"] == plume["live"] + plume["vented"]


def test_gas_slides_along_a_slanted_wall():
    table = table_of(
        gas=[{"at": [-0.2, -0.1]}],
        wind={"velocity": [0.2, 0]},
        walls=[wall((-0.1, -0.2), (0.2, 0.1))],
    )
    play(table, 8)
    filaments = live_filaments(table)
    assert (filaments[X] > 0.25).any()
    assert (filaments[Y][filaments[X] > 0.25] > 0.06).all()
