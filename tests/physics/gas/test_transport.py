import math

import numpy as np
import pytest
import shapely
from hypothesis import assume, example, given
from hypothesis import strategies as st

from mrtable.games.simulation import Simulation
from mrtable.mr_core.errors import InputError
from mrtable.mr_core.geometry.shapes import solid_polygons, table_polygon
from mrtable.mr_core.world.state import State
from mrtable.physics.gas.cloud import VARIANCE, X, Y, Z
from mrtable.physics.gas.layer import Gas
from mrtable.physics.gas.species import SPECIES
from mrtable.physics.wind.flow import Flow
from support.worlds import box, play, scenario_file, view_of, wall

ROOM = wall(*box(-0.1, -0.05, 0.1, 0.05), (-0.1, -0.05), thickness=0.001)
EXACT = {"at": [0, 0], "diffusivity": 0}


def gas_in(velocity, **keys):
    """In a wind given by layer, row and column, in cells of 0.1 m from the table's corner."""
    file, velocity = scenario_file(**keys), np.array([velocity], np.float32)
    flow = Flow(velocity, np.zeros(1, np.int64), np.array([[1.0, 0.0]]), -0.465, -0.26, 10.0)
    gas = Gas(State(file, file.profiles(), 1), flow)
    gas.reset(gas.state.everywhere)
    return gas


def live(gas, leak=0):
    return gas.cloud.filaments[0, leak, :, : gas.cloud.plumes[0, leak]["live"]]


def test_spread_follows_the_diffusion_law_at_any_tick_rate(leaky):
    spreads = []
    for rate in (15, 30, 60):
        world = leaky(gas=[{"at": [0, 0], "filaments_per_s": 2000}], rate=rate)
        play(world.table, 4)
        spreads.append(world.filaments()[:2].std())
    mean_age = 2
    assert spreads == pytest.approx([math.sqrt(2 * 3e-5 * mean_age)] * 3, rel=0.025)


def test_spread_does_not_depend_on_a_round_release_rate(leaky):
    one, other = (leaky(gas=[{"at": [0, 0], "filaments_per_s": n}]).wait(10) for n in (997, 1000))
    assert one.filaments()[:2].std() == pytest.approx(other.filaments()[:2].std(), rel=0.03)


def test_a_filament_grows_in_variance_with_its_age(leaky):
    oldest = leaky(gas=[EXACT]).wait(10).filaments()[VARIANCE, 0]
    assert oldest == pytest.approx(0.006**2 + 4e-5 * (10 - 1 / 15), rel=1e-4)


def test_gas_is_smelt_downwind_only_and_vents_at_an_open_edge(leaky):
    world = leaky((0.2, 0, 0), (-0.2, 0, 0), gas=[{"at": [0, 0]}], wind={"velocity": [0.2, 0]})
    play(world.table, 5)
    assert view_of(world.table, 0).readings["gas"] > 1
    assert view_of(world.table, 1).readings["gas"] == 0
    assert world.plume()["vented"] == pytest.approx(15 * (5 - 0.465 / 0.2), abs=3)


@pytest.mark.parametrize(("door", "vents"), [((-0.1, 0.1), True), ((0.2, 0.26), False)])
def test_closed_edges_vent_only_at_an_outlet(leaky, door, vents):
    outlet = {"points": [[0.465, y] for y in door]}
    wind = {"velocity": [0.2, 0], "edges": "closed", "outlets": [outlet]}
    world = leaky(gas=[{"at": [0, 0]}], wind=wind).wait(5)
    assert world.plume()["vented"] == pytest.approx(vents * 15 * (5 - 0.465 / 0.2), abs=3 * vents)
    assert world.filaments()[X].max() < 0.465


def test_an_outlet_behind_a_wall_vents_nothing(leaky):
    wind = {"velocity": [1, 0], "outlets": [{"points": [[0.103, -0.05], [0.103, 0.05]]}]}
    assert leaky(gas=[{"at": [0, 0]}], walls=[ROOM], wind=wind).wait(5).plume()["vented"] == 0


def test_an_outlet_drawn_on_a_wall_is_a_window(leaky):
    wind = {"velocity": [0.2, 0], "outlets": [{"points": [[0.1, -0.04], [0.1, 0.04]]}]}
    walls = [wall((0.1, -0.26), (0.1, 0.26), thickness=0.01)]
    world = leaky(gas=[{"at": [0, 0]}], walls=walls, wind=wind).wait(5)
    assert world.plume()["vented"] == pytest.approx(15 * (5 - 0.095 / 0.2), abs=2)


@pytest.mark.parametrize("model", ["settled", "live"])
def test_solved_wind_carries_gas_round_a_wall_to_the_outlet(leaky, model):
    wind = {
        "model": model,
        "cell": 0.02,
        "inlets": [{"points": [[-0.465, -0.2], [-0.465, 0]], "velocity": [0.1, 0]}],
        "outlets": [{"points": [[0.465, -0.2], [0.465, 0]]}],
    }
    walls = [wall((0, -0.26), (0, 0.1))]
    world = leaky((0.4, 0.2, 0), gas=[{"at": [-0.4, -0.1]}], walls=walls, wind=wind).wait(40)
    assert world.plume()["vented"] > 0.3 * world.plume()["released"]


def test_gas_slides_along_a_slanted_wall_with_the_wind_s_share_along_it(leaky):
    walls = [wall((-0.2, -0.2), (0.2, 0.2), thickness=0.0002)]
    leak = EXACT | {"at": [-0.2, -0.1]}
    world = leaky(gas=[leak], wind={"velocity": [0.1, 0]}, walls=walls).wait(3)
    sliding_s = 3 - 1 / 15 - 1
    assert world.filaments()[:2, 0] == pytest.approx([-0.1 + 0.05 * sliding_s] * 2, abs=3e-4)


def test_still_gas_fills_a_room_evenly_and_does_not_gather_on_its_walls(leaky):
    leak = {"at": [0, 0], "diffusivity": 2e-3, "filaments_per_s": 200}
    old = leaky(gas=[leak], walls=[ROOM]).wait(40).filaments()[Y, :7000]
    shares = np.histogram(old, 5, (-0.0495, 0.0495))[0] / len(old)
    assert shares == pytest.approx([0.2] * 5, rel=0.1)


def test_filaments_take_the_wind_of_their_own_place_and_height():
    wind = np.zeros((2, 6, 10, 3))
    wind[0, :, :5], wind[0, :, 5:], wind[1] = (0.1, 0, 0), (0, 0.1, 0), (-0.1, 0, 0)
    gas = gas_in(wind, gas=[EXACT, EXACT | {"height": 0.15}], air={"run_in": 2})
    assert live(gas, 0)[:2, 0] == pytest.approx([0.04, 0.155], abs=0.01)
    assert live(gas, 1)[:2, 0] == pytest.approx([-0.193, 0], abs=0.001)


@pytest.mark.parametrize(("name", "density"), [("methane", 0.554), ("propane", 1.523)])
def test_a_puff_rises_or_sinks_as_a_thermal(leaky, name, density):
    leak = EXACT | {"gas": name, "height": 0.1, "growth": 0, "grams_per_s": 150}
    heights = leaky(gas=[leak]).wait(10).filaments()[Z]
    share = 10 / (density * 28.96) * 0.024055 / (math.tau**1.5 * 0.6**3)
    speed = math.copysign(math.sqrt(9.81 * abs(1 - density) * share * 0.6), 1 - density)
    assert heights[0] - 0.1 == pytest.approx(speed / 100 * (10 - 1 / 15), rel=0.01)


def test_buoyancy_is_capped(leaky):
    leak = EXACT | {"gas": "hydrogen", "grams_per_s": 1e6}
    assert leaky(gas=[leak]).wait(2).filaments()[Z, 0] == pytest.approx(0.01 + 0.01 * (2 - 1 / 15))


def test_vapour_densities_follow_from_molar_masses():
    published = {"ethanol": 1.59, "propanol": 2.07, "acetone": 2.01, "propane": 1.52}
    published |= {"methane": 0.5537, "hydrogen": 0.0696, "helium": 0.138, "CO": 0.967}
    published |= {"fluorine": 1.31, "neon": 0.7, "butane": 2.0061, "CO2": 1.52, "biogas": 0.8}
    densities = {name: SPECIES[name].grams_per_mole / 28.96 for name in published}
    assert densities == pytest.approx(published, rel=0.007)


@pytest.mark.parametrize("name", ["chlorine", "hydrogen"])
def test_no_filament_passes_the_floor_or_the_ceiling(leaky, name):
    leak = {"at": [0, 0], "gas": name, "grams_per_s": 1e5, "diffusivity": 0.01}
    heights = leaky(gas=[leak], air={"ceiling": 0.02, "max_rise": 1}).wait(10).filaments()[Z]
    assert 0 <= heights.min() <= heights.max() <= 0.02


def test_a_leak_above_the_ceiling_is_refused(leaky):
    with pytest.raises(InputError, match=r"gas\[0\].height: found 0.05, which is above"):
        leaky(gas=[{"at": [0, 0], "height": 0.05}], air={"ceiling": 0.03})


def test_a_filament_retires_once_its_centre_is_faint(leaky):
    first_ppm = 1e6 * 10 / 15 / 16.04 * 0.024055 / (math.tau**1.5 * 0.6**3)
    world = leaky(gas=[EXACT], air={"faint_ppm": first_ppm / 27}).wait(20)
    tripled_s = 8 * 0.006**2 / 4e-5
    assert world.plume()["live"] == pytest.approx(15 * (tripled_s + 0.1), abs=1)
    assert world.is_accounted_for()


def test_an_hour_in_a_closed_room_stays_finite_and_bounded(leaky):
    world = leaky(gas=[{"at": [0, 0]}], walls=[ROOM], wind={"velocity": [0.05, 0.02]}).wait(3600)
    assert world.plume()["released"] == pytest.approx(15 * 3600, abs=1)
    assert (world.plume()["live"], world.plume()["vented"]) == (15 * 60, 0)
    assert world.is_accounted_for()
    assert np.isfinite(world.filaments()).all()
    assert (abs(world.filaments()[:2].T) < (0.1, 0.05)).all()
    inside, outside = world.field("gas", [0.09, 0.11], 0.04)
    assert 0 < inside < 1e6
    assert outside == 0


def test_each_episode_runs_its_plume_in_from_its_own_source():
    keys = {"gas": [EXACT], "air": {"run_in": 3}, "randomise": {"sources": True}}
    simulation = Simulation(scenario_file(**keys), engine="planar")
    state, sources = simulation.state, set()
    for _ in range(2):
        source = state.secrets["gas_source"][0, 0]
        assert state.kept["gas.plumes"][0, 0]["live"] == 45
        assert state.kept["gas.filaments"][0, 0, :2, 0] == pytest.approx(source)
        sources.add(tuple(source))
        simulation.reset(state.everywhere)
    assert len(sources) == 2


PLACES = st.tuples(st.floats(-0.45, 0.45), st.floats(-0.25, 0.25))
LINES = st.lists(PLACES, min_size=2, max_size=4).filter(lambda p: math.dist(*p[:2]) > 0.01)


@example(
    lines=[[(0, 0), (0.375, 0), (0, 0.25)]],
    thickness=0.0001,
    outlets=[],
    source=(0.25, 0.0625),
    edges="open",
    speed=1.0,
    diffusivity=0.01,
    seed=1,
).via("a sharp corner")
@given(
    lines=st.lists(LINES, max_size=6),
    thickness=st.sampled_from([0.0001, 0.002, 0.02]),
    outlets=st.lists(st.tuples(PLACES, PLACES), max_size=2),
    source=PLACES,
    edges=st.sampled_from(["open", "closed"]),
    speed=st.floats(0, 2),
    diffusivity=st.sampled_from([0, 3e-5, 0.01]),
    seed=st.integers(0, 1000),
)
def test_all_gas_is_accounted_for_and_none_crosses_a_wall(
    lines, thickness, outlets, source, edges, speed, diffusivity, seed
):
    # A triangle round the source, so that there is always a room to stay in.
    pen = [(source[0] + x, source[1] + y) for x, y in ((-0.3, -0.1), (0.3, -0.15), (0, 0.2))]
    keys = {
        "walls": [wall(*line, thickness=thickness) for line in (*lines, [*pen, pen[0]])],
        "wind": {"edges": edges, "outlets": [{"points": points} for points in outlets]},
        "gas": [{"at": source, "diffusivity": diffusivity, "filaments_per_s": 50}],
        "air": {"lifetime": 3},
    }
    scenario = scenario_file(**keys).scenario
    solids = shapely.union_all(list(solid_polygons(scenario).values()))
    assume(solids.distance(shapely.Point(source)) > 1e-5)
    rooms = shapely.get_parts(table_polygon(scenario).difference(solids))
    room = min(rooms, key=shapely.Point(source).distance).buffer(1e-6)
    gas = gas_in(np.random.default_rng(seed).uniform(-speed, speed, (2, 6, 10, 3)), **keys)
    for step in range(1, 61):
        gas.advance(1, np.ones(1, bool))
        plume = gas.cloud.plumes[0, 0]
        assert plume["released"] == 5 * step == plume["live"] + plume["vented"] + plume["retired"]
        assert np.count_nonzero(gas.cloud.filaments[0, 0, VARIANCE]) == plume["live"]
        assert shapely.contains_xy(room, *live(gas)[:2]).all()
    assert plume["vented"] == 0 or outlets or edges == "open"
