import numpy as np
import pytest

from mrtable.mr_core.errors import InputError
from mrtable.physics.fire.layer import Fire
from support.worlds import box, play, robot, table_of, view_of, wall

FIELD = {"fuel": [{"outline": box(-0.2, -0.05, 0.2, 0.05)}], "fires": [{"at": [0, 0]}]}


def fire_of(table):
    return next(layer for layer in table.simulation.layers if isinstance(layer, Fire))


def burnt_span(table):
    fire = fire_of(table)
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
    play(table, 0.4)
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


def house(left=-0.045, material="wood", floors=1):
    return {
        "outline": box(left, -0.045, left + 0.09, 0.045),
        "material": material,
        "floors": floors,
    }


def states_until(table, seconds):
    """Each state that the first building passes through."""
    seen = [int(table.state.kept["fire.states"][0, 0])]
    for _ in range(2 * seconds):
        play(table, 0.5)
        seen += {int(table.state.kept["fire.states"][0, 0])} - {seen[-1]}
    return seen


def test_floors_ignite_one_by_one_and_upwards_first():
    table = table_of(buildings=[house(floors=5)], fires=[{"at": [0, 0], "floor": 2}], time_scale=10)
    fire, lit_at = fire_of(table), {}
    for step in range(80):
        for floor in set(fire.fuel.cells["floor"][fire.flames.fuel_left[0] < 1]):
            lit_at.setdefault(floor, step)
        play(table, 0.5)
    assert lit_at[2] < lit_at[3] < lit_at[1] < lit_at[0]
    assert lit_at[3] < lit_at[4] < lit_at[0]


def test_a_fire_on_a_floor_that_is_not_there_is_refused():
    with pytest.raises(
        InputError, match=r"fires\[0\].floor: found 2, but the floors there are 0 to 1"
    ):
        table_of(buildings=[house(floors=2)], fires=[{"at": [0, 0], "floor": 2}])


def test_fire_jumps_a_street_downwind_but_not_upwind():
    street = [house(floors=2), house(0.1), house(-0.19)]
    table = table_of(
        buildings=street, fires=[{"at": [0, 0]}], time_scale=20, wind={"velocity": [0.1, 0]}
    )
    play(table, 40)
    _, downwind, upwind = table.state.kept["fire.states"][0]
    assert (downwind > 0, upwind) == (True, 0)


def test_a_building_left_to_burn_passes_through_the_burning_states_to_burnt_out():
    table = table_of(
        buildings=[house()], fires=[{"at": [0, 0], "start": 1}], time_scale=60, rate=10
    )
    assert states_until(table, 40) == [0, 1, 2, 3, 8]
    assert table.state.outcomes["burnt"][0] == 1


@pytest.mark.parametrize(("start", "states"), [(2, [1, 5]), (8, [1, 2, 6]), (12, [1, 2, 3, 7])])
def test_a_building_that_is_put_out_keeps_its_damage(start, states):
    sprinkler = {"at": [0, 0], "radius": 0.1, "start": start}
    fire = {"at": [0, 0], "radius": 0.1}
    table = table_of(
        buildings=[house()], fires=[fire], sprinklers=[sprinkler], time_scale=60, rate=10
    )
    assert states_until(table, 20) == states


def test_a_wet_building_does_not_ignite_and_has_water_damage():
    keys = {"buildings": [house(), house(-0.14)], "fires": [{"at": [-0.1, 0]}], "time_scale": 60}
    assert states_until(table_of(**keys), 10)[:2] == [0, 1]
    assert states_until(
        table_of(**keys, sprinklers=[{"at": [0, 0], "radius": 0.06, "mm_per_min": 60}]), 10
    ) == [0, 4]


@pytest.mark.parametrize(("mm_per_min", "goes_out"), [(6, False), (12, True)])
def test_water_must_take_heat_away_faster_than_the_flames_bring_it(mm_per_min, goes_out):
    # A cell at its threshold gains (900 - 280) / 30 degrees a second, which is 9.5 mm a minute.
    sprinkler = {"at": [0, 0], "mm_per_min": mm_per_min}
    table = table_of(
        fires=[{"at": [0, 0], "radius": 0.001}], sprinklers=[sprinkler], time_scale=4, rate=10
    )
    play(table, 60)
    assert (fire_of(table).flames.alight[0] == 0) == goes_out


def test_a_doused_part_reignites_from_the_rest_once_it_is_dry():
    sprinkler = {"at": [0.04, 0], "radius": 0.03, "mm_per_min": 100, "start": 1, "stop": 3}
    fires = [{"at": [0, 0], "radius": 0.1}]
    table = table_of(buildings=[house()], fires=fires, sprinklers=[sprinkler], time_scale=20)
    fire = fire_of(table)
    everything = fire.flames.alight[0]
    play(table, 3)
    assert fire.flames.alight[0] == everything - len(fire.cells_within(0.04, 0, 0.03))
    play(table, 30)
    assert fire.flames.alight[0] == everything


def test_smoke_goes_downwind_and_not_through_a_wall():
    keys = {"fires": [{"at": [0, 0]}], "wind": {"velocity": [0.2, 0]}, "time_scale": 10}
    free, walled = table_of(**keys), table_of(**keys, walls=[wall((0.1, -0.3), (0.1, 0.3))])
    for table in (free, walled):
        play(table, 10)
    upwind, downwind = free.simulation.field("smoke", [-0.15, 0.15], 0)
    assert upwind == 0 < downwind
    assert walled.simulation.field("smoke", 0.15, 0) == 0


def test_soot_in_a_room_settles_where_making_it_balances_its_rising_away():
    table = table_of(
        fires=[{"at": [0, 0], "radius": 0.03}], wind={"edges": "closed"}, time_scale=10
    )
    play(table, 60)
    floor_m2 = fire_of(table).flames.alight[0] * 1.5**2
    mg_per_s = floor_m2 * 30 / 900 * 0.015 * 0.03 * 1e6
    in_the_air_mg = table.state.kept["smoke"].sum() * 2.5**2 * 20
    assert in_the_air_mg == pytest.approx(mg_per_s * 120, rel=0.06)


def test_firelight_falls_with_the_square_of_distance_and_casts_shadows():
    fire = {"at": [-0.0525, 0.0025], "radius": 0.001}
    table = table_of(
        fires=[fire],
        walls=[wall((-0.1, -0.1), (-0.1, 0.1))],
        time_scale=60,
        weather={"daylight": 0},
    )
    play(table, 4)
    near, far, shaded = table.simulation.field("light", [0.1475, 0.3475, -0.25], 0.0025)
    assert near == pytest.approx(50 * 1.5**2 / 20**2, rel=0.02)
    assert near / far == pytest.approx(4, rel=0.02)
    assert shaded == 0


def test_rain_lies_on_the_top_floor_at_its_rate():
    fires = [{"at": [0.3, 0], "start": 99}]
    table = table_of(buildings=[house(floors=2)], fires=fires, weather={"rain": 30}, time_scale=60)
    play(table, 6)
    fire = fire_of(table)
    indoors = fire.fuel.cells["building"] == 0
    assert fire.flames.water[0, indoors] == pytest.approx(
        3 * fire.fuel.cells["floor"][indoors], 1e-4
    )
    assert table.state.kept["fire.states"][0, 0] == 0


@pytest.mark.parametrize("left", [0.0, 0.1, 0.104])
def test_a_building_thinner_than_a_cell_burns_wherever_it_stands(left):
    shed = {"outline": box(left, 0, left + 0.006, 0.1), "material": "wood"}
    table = table_of(
        buildings=[shed], fires=[{"at": [left + 0.003, 0.05]}], time_scale=100, rate=10
    )
    assert states_until(table, 30)[-1] == 8


def test_the_smallest_sprinkler_wets_the_smallest_fire_under_it():
    spot = {"at": [0, 0.1], "radius": 0.001}
    table = table_of(fires=[spot], sprinklers=[spot | {"mm_per_min": 100}])
    play(table, 5)
    assert fire_of(table).flames.alight[0] == 0
