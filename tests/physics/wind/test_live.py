import numpy as np
import pytest

from mrtable.games.scenes import SceneMaker
from mrtable.games.simulation import Simulation
from mrtable.mr_core.errors import InputError
from mrtable.physics.wind.live import LiveWind
from mrtable.physics.wind.solver.running import settle
from support.worlds import body, box, carry, drive, play, robots_at, scenario_file, table_of, wall

SMALL = {"size": [0.48, 0.32]}
WINDOW = {"points": [[-0.24, -0.04], [-0.24, 0.04]], "velocity": [0.1, 0]}
VENT = {"points": [[0.24, -0.06], [0.24, 0.06]]}
ROOM = {"model": "live", "cell": 0.008, "inlets": [WINDOW], "outlets": [VENT]}
OUTDOORS = {"model": "live", "cell": 0.008, "velocity": [0.1, 0]}
CORNER = (-0.21, -0.13, 0)
XS, YS = np.meshgrid(np.arange(-0.236, 0.24, 0.008), np.arange(-0.156, 0.16, 0.008))


def small(wind, pose=CORNER, **keys):
    return table_of(pose, table=SMALL, wind=wind, engine="planar", **keys)


def wind_of(simulation, world=0):
    return simulation.field("wind_x", XS, YS, world) + 1j * simulation.field(
        "wind_y", XS, YS, world
    )


def flux(table, x, low=-0.16, high=0.16):
    return table.simulation.field("wind_x", x, np.arange(low + 0.004, high, 0.008)).sum() * 0.008


def populations(table):
    return table.state.kept["wind.air"]


def run(simulation, ticks):
    for _ in range(ticks):
        simulation.state.orders["left"][:], simulation.state.orders["right"][:] = 0.5, 0.7
        simulation.switch()
        simulation.advance()


@pytest.mark.parametrize("velocity", [(0.1, 0), (-0.06, 0.08), (0.01, -0.2)])
def test_wind_crosses_an_empty_open_table_unchanged(velocity):
    table = small(OUTDOORS | {"velocity": velocity})
    play(table, 3)
    assert abs(wind_of(table.simulation) - complex(*velocity)).max() < 0.001


@pytest.mark.parametrize("model", ["live", "settled"])
def test_an_episode_starts_with_all_of_the_inlets_air_crossing_the_room(model):
    table = small(ROOM | {"model": model}, debris=[{"at": [-0.1, 0]}])
    for _ in range(2):
        assert [flux(table, x) for x in (-0.2, -0.1, 0.2)] == pytest.approx([0.008] * 3, rel=0.04)
        play(table, 1)


def test_the_wind_blows_right_up_to_an_outlet_that_pierces_a_wall():
    outlet = {"points": [[0.1, -0.04], [0.1, 0.04]]}
    table = small(ROOM | {"outlets": [outlet]}, walls=[wall((0.1, -0.16), (0.1, 0.16))])
    assert table.simulation.field("wind_x", np.linspace(0.07, 0.1, 20), 0).min() > 0.05


@pytest.mark.parametrize("slant", [0, 0.05, 0.16])
def test_no_air_crosses_a_hair_thin_wall_at_any_slant(slant):
    near_vent = {"points": [[-0.22, 0.16], [-0.17, 0.16]]}
    thin = wall((-slant, -0.16), (slant, 0.16), thickness=0.0001)
    table = small(ROOM | {"outlets": [VENT, near_vent]}, walls=[thin])
    drive(table, 1, 1, 1)
    wind = abs(wind_of(table.simulation))
    assert wind[YS * slant / 0.16 < XS].max() < 1e-5
    assert wind.max() > 0.1


def test_pushing_a_block_from_a_doorway_opens_the_flow():
    walls = [wall((0, -0.16), (0, -0.03)), wall((0, 0.03), (0, 0.11))]
    block = {"at": [0.008, 0], "size": [0.01, 0.07, 0.01], "mass": 0.002}
    table = small(ROOM, (-0.04, 0, 0), walls=walls, debris=[block])
    assert abs(flux(table, -0.004, -0.032, 0.032)) < 0.0002
    assert flux(table, 0, 0.112) > 0.007
    carry(table, [(x, 0) for x in np.linspace(-0.04, 0.09, 60)] + [(0.09, 0)] * 120)
    assert body(table)["x"] > 0.08
    assert flux(table, -0.004, -0.032, 0.032) > flux(table, 0, 0.112) > 0


def test_a_robot_drags_still_air_behind_it_and_hardly_any_past_its_own_sensors():
    table = small({"model": "live", "cell": 0.008}, (-0.2, 0, 0))
    assert abs(wind_of(table.simulation)).max() < 1e-6
    carry(table, [(x, 0) for x in np.linspace(-0.2, 0, 31)])
    assert 0.03 < table.simulation.field("wind_x", -0.04, 0) < 0.2
    assert table.simulation.field("wind_speed", 0, 0) < 0.02


def test_gusts_act_on_the_inlets():
    table, fluxes, gusts = small(ROOM | {"gusts": 0.4}), [], []
    for _ in range(60):
        play(table, 0.5)
        fluxes.append(flux(table, -0.228))
        gusts.append(table.state.kept["wind.gust"][0, 0])
    assert np.corrcoef(fluxes, gusts)[0, 1] > 0.7
    assert np.std(fluxes) == pytest.approx(0.008 * np.std(gusts), rel=0.25)


def test_an_inlet_that_debris_seals_off_stalls():
    walls = [wall((-0.24, y), (-0.18, y)) for y in (-0.05, 0.05)]
    table = small(ROOM, walls=walls, debris=[{"at": [-0.174, 0], "size": [0.01, 0.12, 0.01]}])
    play(table, 10)
    mass = populations(table).sum(dtype=float)
    play(table, 20)
    assert populations(table).sum(dtype=float) == pytest.approx(mass, rel=1e-4)
    assert populations(table).max() < 0.6
    assert abs(wind_of(table.simulation)).max() < 0.01


def test_touching_solids_of_different_velocity_stay_bounded():
    inlets = [
        {"points": [[x, -0.05], [x, 0.05]], "velocity": velocity}
        for x, velocity in [(-0.004, [-0.1, 0.1]), (0.004, [0.15, -0.05])]
    ]
    table = small(ROOM | {"inlets": inlets}, debris=[{"at": [0.01, 0.05]}])
    play(table, 30)
    assert 0 < populations(table).min() < populations(table).max() < 0.55


def test_a_wild_minute_among_buildings_stays_bounded():
    buildings = [{"outline": box(x, -0.1, x + 0.08, 0.16)} for x in (-0.15, 0, 0.16)]
    table = small(OUTDOORS | {"meander": 3, "gusts": 1}, buildings=buildings, rate=10)
    for _ in range(30):
        drive(table, 2, 1, 0.9)
        assert 0 < populations(table).min() < populations(table).max() < 0.65


def test_the_flow_is_the_same_at_any_tick_rate():
    tables = [small(ROOM | {"gusts": 0.3, "meander": 0.3}, rate=rate) for rate in (15, 30, 60)]
    for table in tables:
        play(table, 2)
    slow, usual, fast = (wind_of(table.simulation) for table in tables)
    assert (slow == usual).all()
    assert (fast == usual).all()


def stirred(model, **keys):
    wind = OUTDOORS | {"model": model, "gusts": 0.3}
    file = scenario_file(table=SMALL, wind=wind, robots=robots_at((0, 0, 0)))
    return Simulation(file, engine="planar", **keys)


def test_a_world_is_the_same_alone_in_a_batch_and_after_a_reset():
    alone, batch = stirred("live", seed=2), stirred("live", worlds=3)
    run(alone, 7)
    alone.reseed(2)
    run(alone, 20)
    run(batch, 20)
    assert alone.state.digest() == batch.state.digest(2)
    assert (wind_of(batch, 1) != wind_of(batch, 2)).any()


def test_settled_wind_is_solved_once_and_costs_a_world_only_its_gusts():
    one, other = stirred("settled", worlds=50), stirred("settled")
    assert settle(one.scenario) is settle(other.scenario)
    assert not any(isinstance(layer, LiveWind) for layer in one.layers)
    assert sum(a[0].nbytes for name, a in one.state.kept.items() if "wind" in name) <= 32


def test_the_scene_shows_the_wind_and_its_openings():
    table = small(ROOM | {"inlets": [WINDOW | {"points": [[-0.24, 0.06], [-0.24, 0.14]]}]})
    scenes = SceneMaker(table.simulation)
    scene = scenes.scene()
    field = next(field for field in scene.fields if field.name == "wind_x")
    levels = np.frombuffer(field.levels, np.uint8).reshape(field.rows, -1).astype(float)
    at_window = (levels[field.rows * 3 // 16, 3] - 128) / 127 * scene.wind_range
    assert at_window == pytest.approx(0.1, rel=0.1)
    assert levels[-8, 3] == pytest.approx(128, abs=15)
    assert scene.wind[0] == pytest.approx(0.008 / 0.32, rel=0.1)
    assert [zone.kind for zone in scene.backdrop.zones] == ["inlet", "outlet"]
    play(table, 0.1)
    assert any(field is again for again in scenes.scene().fields)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"outlets": []}, r"wind\.outlets: .* no way out"),
        ({"velocity": [0.1, 0]}, r"wind\.velocity: .* closed edges"),
        ({"inlets": [WINDOW | {"velocity": [-0.1, 0]}]}, r"wind\.inlets\[0\]\.points: no air"),
        ({"outlets": [{"points": [[1, 0], [1, 1]]}]}, r"wind\.outlets\[0\]\.points: no air"),
        ({"outlets": [{"points": [[0, 0], [0, 0]]}]}, r"wind\.outlets\[0\]\.points: both the same"),
        ({"cell": 0.001}, r"wind\.cell: .* 480 by 320 cells"),
        ({"cell": 0.002, "inlets": [WINDOW | {"velocity": [2, 0]}]}, "too many to keep up"),
        ({"file": "wind.csv"}, r'wind\.file: .* Set model = "file"'),
    ],
)
def test_wind_that_cannot_be_solved_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        small(ROOM | keys)
