import numpy as np
import pytest

from support.worlds import box, play, robot, table_of, view_of, wall

FIELD = {"fuel": [{"outline": box(-0.2, -0.05, 0.2, 0.05)}], "fires": [{"at": [0, 0]}]}


def burnt_span(table):
    fire = next(layer for layer in table.simulation.layers if type(layer).__name__ == "Fire")
    xs = fire.fuel.cells["x"][fire.flames.fuel_left[0] < 1]
    return xs.min(), xs.max()


def test_fire_spreads_through_fuel_and_no_further_then_burns_out():
    table = table_of((0, 0.1, 0), **FIELD, time_scale=100, rate=10)
    assert max(np.abs(burnt_span(table))) < 0.02
    play(table, 8)
    assert burnt_span(table) == pytest.approx((-0.2, 0.2), abs=0.015)
    play(table, 20)
    assert view_of(table).all("fire") == []
    assert view_of(table).readings["temp"] == 20


def test_fire_runs_faster_downwind():
    table = table_of(**FIELD, time_scale=10, wind={"velocity": [0.08, 0]})
    play(table, 8)
    upwind, downwind = burnt_span(table)
    assert downwind > -2 * upwind > 0


def test_a_wall_is_a_firebreak_and_shades_a_robot():
    table = table_of((0.07, 0, 0), **FIELD, time_scale=60, walls=[wall((0.05, -0.2), (0.05, 0.2))])
    play(table, 10)
    assert burnt_span(table) == pytest.approx((-0.2, 0.05), abs=0.015)
    assert view_of(table).readings["temp"] == 20


def test_a_fire_starts_at_its_time_and_is_hotter_nearby():
    table = table_of((0.04, 0, 0), (-0.07, 0, 0), fires=[{"at": [0, 0], "start": 2}])
    play(table, 1.9)
    assert view_of(table).nearest("fire") is None
    play(table, 0.3)
    assert view_of(table).nearest("fire")
    assert view_of(table, 0).readings["temp"] > view_of(table, 1).readings["temp"] > 20


def test_the_middle_of_a_wide_fire_is_as_hot_as_its_flames_and_destroys_a_robot():
    table = table_of((0, 0, 0), fires=[{"at": [0, 0], "radius": 0.15}], time_scale=60)
    play(table, 4)
    assert view_of(table).readings["temp"] == pytest.approx(920, rel=0.02)
    assert not robot(table)["active"]


def test_wood_burns_longer_than_concrete_in_the_ratio_of_their_fuel():
    def seconds_alight(material):
        building = {"outline": box(-0.03, -0.03, 0.03, 0.03), "material": material}
        fire = {"at": [0, 0], "radius": 0.1}
        table = table_of(buildings=[building], fires=[fire], time_scale=30, rate=10)
        while table.state.marks["fire"].marks["present"].any():
            play(table, 0.2)
        return table.tick / 10

    assert seconds_alight("wood") / seconds_alight("concrete") == pytest.approx(
        2400 / 350, rel=0.15
    )
