import math

import pytest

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


@pytest.mark.parametrize(
    ("isotope", "material", "half_value_mm"),
    [("Cs-137", "concrete", 39), ("Co-60", "lead", 10.5), ("Ir-192", "water", 64)],
)
def test_a_half_value_layer_halves_the_rate(isotope, material, half_value_mm):
    shield = wall((0, -0.2), (0, 0.2), material=material, thickness=half_value_mm / 1000 / 10)
    shielded = dose_rate(isotope, scale=10, walls=[shield])
    assert shielded / dose_rate(isotope, scale=10) == pytest.approx(0.5, rel=0.01)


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
