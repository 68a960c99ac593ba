"""The eighteen conditions of urban search and rescue, against closed forms."""

import math

import numpy as np
import pytest

from mrtable.agents import Command
from mrtable.games.scenes import SceneMaker
from mrtable.games.simulation import Simulation
from mrtable.mr_core.world.inputs import Inputs
from support.worlds import (
    RADIUS,
    TOP_SPEED,
    box,
    drive,
    play,
    robot,
    robots_at,
    scenario_file,
    table_of,
    view_of,
    wall,
)

SCALE = 100
EVERYWHERE = box(-1, -1, 1, 1)


def table_in(field, value=None, pose=(-0.3, 0, 0), **keys):
    zones = [{"field": field, "value": value, "outline": EVERYWHERE}]
    return table_of(pose, engine="planar", zones=zones, **keys)


def reading(table, name):
    return view_of(table).readings[name]


def wheels(table):
    return robot(table)["wheel_left"], robot(table)["wheel_right"]


def sees_exactly_to(distance, **keys):
    """Whether a robot at the centre sees a thing just nearer than this, and none just further."""
    marks = [{"at": [0.97 * distance, 0]}, {"at": [1.03 * distance, 0]}]
    table = table_of((0, 0, 0), engine="planar", landmarks=marks, **keys)
    return [mark.id for mark in view_of(table).all("landmark")] == [0]


def spin_many(seconds, field, rate=30, wheel=0.3):
    """A thousand robots that turn on the spot."""
    zones = [{"field": field, "outline": EVERYWHERE}]
    file = scenario_file(rate=rate, zones=zones, robots=robots_at((0, 0, 0)))
    simulation = Simulation(file, worlds=1000, engine="planar")
    for _ in range(round(seconds * rate)):
        simulation.state.orders["left"][:], simulation.state.orders["right"][:] = -wheel, wheel
        simulation.switch()
        simulation.advance()
    return simulation.state.readings["trapped"].values


@pytest.mark.parametrize(("noise", "voice"), [(30, 30), (50, 10), (70, 0)])
def test_noise_drowns_a_call_of_80_db_from_ten_metres(noise, voice):
    table = table_of((0, 0, 0), weather={"noise": noise}, victims=[{"at": [10 / SCALE, 0]}])
    assert reading(table, "voice") == pytest.approx(voice, abs=1e-6)
    assert reading(table, "sound") == pytest.approx(10 * math.log10(10 ** (noise / 10) + 1e6))


def test_precipitation_wets_the_lens_and_thickens_the_air():
    assert sees_exactly_to(0.6 * 0.3, weather={"rain": 50})
    clean_lens = [{"field": "snow", "sight": 1}]
    per_metre = 10.36e-3 * (200 / 3.6) ** 0.7776
    assert sees_exactly_to(3 / per_metre / SCALE, weather={"snow": 200}, effects=clean_lens)
    assert reading(table_in("rain", 12), "rain") == 12


def test_hazardous_gas_is_read_where_it_is_painted():
    zones = [{"field": "gas", "value": 400, "at": [0, 0], "radius": 0.05}]
    table = table_of((0, 0, 0), (0.1, 0, 0), zones=zones)
    assert [view_of(table, row).readings["gas"] for row in (0, 1)] == [400, 0]


@pytest.mark.parametrize("rate", [15, 60])
def test_interference_drops_its_share_of_commands(rate):
    table, obeyed = table_in("interference", 0.3, rate=rate), []
    for _ in range(80 * rate):
        obeyed.append(table.switch(Inputs({0: Command(-0.3, 0.3)}))[0] != (0, 0))
        table.advance(Inputs())
    assert np.mean(obeyed) == pytest.approx(0.7, abs=0.07)
    assert reading(table, "signal") == pytest.approx(0.7)


@pytest.mark.parametrize("rate", [15, 60])
def test_an_unstable_structure_buries_robots_at_its_rate_per_second_of_driving(rate):
    trapped = spin_many(2, "unstable_structure", rate)
    assert trapped.mean() == pytest.approx(1 - math.exp(-0.3 * 2), abs=0.05)
    assert not spin_many(2, "unstable_structure", rate, wheel=0).any()


def test_a_narrow_space_slows_a_robot_that_fits_and_wedges_one_that_does_not():
    roomy, tight = table_in("narrow", 2 * RADIUS / 0.8), table_in("narrow", 1.9 * RADIUS)
    for table in (roomy, tight):
        drive(table, 0.5, 1, 1)
    assert wheels(roomy) == pytest.approx((0.65, 0.65))
    assert wheels(tight) == (0, 0)
    assert [SceneMaker(t.simulation).scene().robots[0].status for t in (roomy, tight)] == [
        "ok",
        "trapped",
    ]


def test_unstable_ground_holds_a_robot_for_five_seconds():
    assert spin_many(1, "unstable_ground").mean() == pytest.approx(1 - math.exp(-0.5), abs=0.05)
    table = table_in("unstable_ground", effects=[{"field": "unstable_ground", "trap": 1000}])
    drive(table, 4.9, 1, 1)
    assert (reading(table, "trapped"), wheels(table)) == (1, (0, 0))
    drive(table, 0.3, 0, 0)
    assert reading(table, "trapped") == 0


@pytest.mark.parametrize("rate", [15, 60])
def test_on_ice_a_robot_gathers_speed_slowly_wanders_and_slides_to_rest(rate):
    table, lag = table_in("ice", rate=rate), 0.1 * (1 / 0.15 - 1)
    drive(table, 0.6, 0.5, 0.5)
    speed = np.mean(wheels(table))
    assert speed == pytest.approx(0.5 * (1 - math.exp(-0.6 / lag)))
    assert wheels(table)[0] != wheels(table)[1]
    drive(table, 0.4, 0, 0)
    assert np.mean(wheels(table)) == pytest.approx(speed * math.exp(-0.4 / lag))
    drive(table, 1.5, 0, 0)
    assert wheels(table) == (0, 0)


def test_radiation_adds_up_to_a_dose_that_shuts_the_robot_down():
    table = table_in("rad", 3600, limits={"dose_sv": 1.5})
    drive(table, 1, 0.2, 0.2)
    assert reading(table, "dose") == pytest.approx(1)
    assert robot(table)["active"]
    drive(table, 1, 0.2, 0.2)
    assert (robot(table)["active"], wheels(table)) == (False, (0, 0))


def test_high_humidity_corrodes():
    table = table_of(weather={"humidity": 90})
    play(table, 5)
    assert reading(table, "humidity") == 90
    assert reading(table, "health") == pytest.approx(1 - 5 * 0.001)


def test_dust_cuts_sight_and_the_radio():
    per_metre = 3 * 2 * 1e-3 / (4 * 2650 * 2e-6)
    assert sees_exactly_to(3 / per_metre / SCALE, weather={"dust": 1000})
    assert reading(table_in("dust", 1000), "signal") == pytest.approx(0.8)


def test_a_shallow_flood_slows_a_robot_and_a_deep_one_drowns_it():
    shallow, deep = table_in("flood", 0.15), table_in("flood", 1.0)
    for table in (shallow, deep):
        drive(table, 1.5, 0.5, 0.5)
    assert wheels(shallow) == pytest.approx((0.325, 0.325))
    assert (reading(shallow, "health"), reading(deep, "health")) == pytest.approx((1, 0.25))
    drive(deep, 0.6, 0.5, 0.5)
    assert (robot(deep)["active"], wheels(deep)) == (False, (0, 0))


@pytest.mark.parametrize(("celsius", "damage", "speed"), [(375, 0.1, 1), (-60, 0.05, 0.5)])
def test_extreme_heat_and_cold_both_harm(celsius, damage, speed):
    table = table_of((-0.3, 0, 0), weather={"temperature": celsius})
    drive(table, 2, 0.4, 0.4)
    assert reading(table, "temp") == celsius
    assert reading(table, "health") == pytest.approx(1 - 2 * damage)
    assert wheels(table) == pytest.approx((0.4 * speed,) * 2)


def test_strong_wind_pushes_a_driving_robot_along_and_turns_it_downwind():
    share = 0.25 * 0.4 / TOP_SPEED
    behind, beside = (table_of((0, 0, 0), wind={"velocity": v}) for v in ([0.4, 0], [0, 0.4]))
    command = Inputs({0: Command(0.3, 0.3)})
    assert behind.switch(command)[0] == pytest.approx((0.3 + share, 0.3 + share))
    assert beside.switch(command)[0] == pytest.approx((0.3 - share / 6, 0.3 + share / 6))
    assert reading(behind, "sound") == pytest.approx(85, abs=0.01)


def test_fog_cuts_sight_and_swallows_the_scan():
    visibility = 3 / (0.1447 * 2**0.88) / SCALE
    assert sees_exactly_to(visibility, weather={"fog": 2})
    near, far = 0.97 * visibility, 1.03 * visibility
    walls = [wall((x, -0.1), (x, 0.1)) for x in (near + 0.002, -far - 0.002)]
    scan = view_of(table_of((0, 0, 0), weather={"fog": 2}, walls=walls)).scan
    assert (scan[0], scan[8]) == pytest.approx((near, 0.2), abs=1e-5)


def test_smoke_adds_up_along_the_ray_and_fire_shows_further_through_it():
    visibility = 3 / (8700 * 100e-6) / SCALE
    band = [{"field": "smoke", "value": 100, "outline": box(0.1, -1, 1, 1)}]
    assert sees_exactly_to(0.1 + visibility, zones=band)
    for share, seen in ((0.8, True), (1.2, False)):
        fires = [{"at": [share * visibility * 8 / 3, 0], "radius": 0.005}]
        view = view_of(table_of((0, 0, 0), weather={"smoke": 100}, fires=fires))
        assert bool(view.nearest("fire")) == seen


def test_darkness_hides_all_but_what_is_near_or_lit():
    assert sees_exactly_to(0.15 * 0.3, weather={"daylight": 0})
    victims = [{"at": [0.25, 0]}, {"at": [-0.25, 0]}]
    table = table_of((0, 0, 0), weather={"daylight": 0}, victims=victims, lamps=victims[:1])
    assert [victim.id for victim in view_of(table).all("victim")] == [0]


def test_trash_hides_what_lies_in_it_but_not_from_a_sensor():
    def scene_and_view(zones):
        things = {"radiation": [{"at": [0.1, 0]}], "victims": [{"at": [0.1, 0.01]}]}
        table = table_of((0, 0, 0), zones=zones, **things)
        return {token.kind for token in SceneMaker(table.simulation).scene().tokens}, view_of(table)

    bare_tokens, bare = scene_and_view([])
    tokens, view = scene_and_view([{"field": "trash", "at": [0.1, 0], "radius": 0.03}])
    assert bare_tokens - tokens == {"radiation_source"}
    assert bare.nearest("victim")
    assert not view.nearest("victim")
    assert view.readings["rad"] == bare.readings["rad"] > 1e-5


def test_the_hot_zone_harms_and_is_counted_the_warm_slows_and_the_cold_repairs():
    hot, warm = table_in("hot_zone"), table_in("warm_zone")
    cold = table_in("cold_zone", weather={"humidity": 50})
    cold.state.readings["health"].values[:] = 0.5
    for table in (hot, warm, cold):
        drive(table, 2, 0.2, 0.2)
    assert hot.state.outcomes["hot_zone_s"][0] == pytest.approx(2)
    assert (reading(hot, "hot_zone"), reading(hot, "health")) == pytest.approx((1, 0.99))
    assert wheels(warm) == pytest.approx((0.12, 0.12))
    assert reading(cold, "health") == pytest.approx(0.6)
