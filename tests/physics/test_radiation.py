import math

import numpy as np
import pytest

from mrtable.agents.rl import vector_env
from support.worlds import drive, play, robot, table_of, view_of, wall

BACKGROUND = 1e-7


def dose_rate(isotope="Cs-137", x=-0.2, **keys):
    source = {"at": [0.1, 0], "isotope": isotope, "activity_gbq": 40_000}
    return view_of(table_of((x, 0, 0), radiation=[source], **keys)).readings["rad"] - BACKGROUND


@pytest.mark.parametrize(
    ("isotope", "roentgen_cm2_per_mci_h"), [("Cs-137", 3.3), ("Co-60", 13.2), ("Ir-192", 4.8)]
)
def test_the_dose_rate_matches_the_textbook_constant(isotope, roentgen_cm2_per_mci_h):
    millicuries, centimetres, gray_per_roentgen = 40_000 / 0.037, 3000, 0.00876
    expected = roentgen_cm2_per_mci_h * millicuries / centimetres**2 * gray_per_roentgen
    assert dose_rate(isotope) == pytest.approx(expected, rel=0.05)


def test_twice_as_far_gives_a_quarter_and_the_source_itself_is_finite():
    assert dose_rate(x=0.0) == pytest.approx(4 * dose_rate(x=-0.1))
    assert math.isfinite(dose_rate(x=0.1))


HALF_VALUE_MM = {
    "Cs-137": {"concrete": 39, "steel": 12.1, "lead": 5.8, "water": 81, "wood": 141},
    "Co-60": {"concrete": 53, "steel": 16.6, "lead": 10.5, "water": 110, "wood": 192},
    "Ir-192": {"concrete": 31, "steel": 9.2, "lead": 2.4, "water": 64, "wood": 112},
    "Am-241": {"concrete": 10.8, "steel": 0.76, "lead": 0.13, "water": 35, "wood": 62},
}


@pytest.mark.parametrize(
    ("isotope", "gamma"),
    [("Cs-137", 0.077), ("Co-60", 0.304), ("Ir-192", 0.109), ("Am-241", 0.003)],
)
def test_the_dose_rate_matches_the_air_kerma_constant(isotope, gamma):
    assert dose_rate(isotope) == pytest.approx(gamma * 1e-6 * 40e6 / 30**2, rel=0.03)


@pytest.mark.parametrize(
    ("isotope", "material", "half_value_mm"),
    [(isotope, *layer) for isotope, layers in HALF_VALUE_MM.items() for layer in layers.items()],
)
def test_a_half_value_layer_halves_the_rate(isotope, material, half_value_mm):
    shield = wall((-0.05, -0.2), (-0.05, 0.2), material=material, thickness=half_value_mm / 1000)
    shielded = dose_rate(isotope, scale=1, walls=[shield])
    assert shielded / dose_rate(isotope, scale=1) == pytest.approx(0.5, rel=0.01)


def test_a_slanted_wall_and_debris_shield_by_the_length_of_the_path_through_them():
    slanted = wall((-0.1, -0.1), (0.1, 0.1), material="wood", thickness=0.002)
    block = {"at": [-0.1, 0], "size": [0.005, 0.02, 0.01], "material": "wood"}
    metres = 0.2 * math.sqrt(2) + 0.5
    shielded = dose_rate(walls=[slanted], debris=[block])
    assert shielded / dose_rate() == pytest.approx(math.exp(-4.9 * metres), rel=0.001)


@pytest.mark.parametrize("rate", [15, 30, 60])
def test_dose_is_the_rate_times_disaster_time_at_any_tick_rate(rate):
    table = table_of((0, 0, 0), radiation=[{"at": [0.1, 0]}], time_scale=60, rate=rate)
    play(table, 6)
    sv_h = 0.077e-6 * 400e3 / 10**2 + BACKGROUND
    assert view_of(table).readings["dose"] == pytest.approx(sv_h * 6 * 60 / 3600, rel=0.001)


def test_a_fatal_dose_stops_a_robot_for_good():
    source = {"at": [0, 0], "activity_gbq": 1e6}
    table = table_of((0, 0, 0), radiation=[source], limits={"dose_sv": 0.01})
    play(table, 1)
    drive(table, 1, 1, 1)
    assert robot(table)["x"] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("usv_h", [0.1, 10, 200, 3000, 1e6])
def test_a_geiger_counter_has_the_mean_and_scatter_of_counts_with_dead_time(usv_h):
    source = {"at": [0.1, 0], "activity_gbq": (usv_h - 0.1) * 10**2 / 0.077 / 1000}
    settings = {"game": "free", "robots": [{"id": 0, "pose": [0, 0, 0]}], "radiation": [source]}
    env = vector_env("navigate", worlds=4000, settings=settings | {"sensors": [{"kind": "geiger"}]})
    env.reset(seed=0)
    counts = np.round(env.arena.shards[0].state.readings["geiger"].values * 0.1)
    hits = 1.8 * usv_h
    awake = 1 / (1 + hits * 190e-6)
    mean, variance = 0.1 * hits * awake, 0.1 * hits * awake**3
    assert counts.mean() == pytest.approx(
        mean, abs=4 * math.sqrt((variance + 0.1) / 4000) + mean / 1000
    )
    assert counts.var() == pytest.approx(variance, rel=0.1, abs=0.3 if usv_h > 1e5 else 0.008)
