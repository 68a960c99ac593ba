import math

import numpy as np
import pytest

from mrtable.agents import Command
from mrtable.games.simulation import Simulation
from mrtable.mr_core.files.loading import ScenarioFile
from mrtable.mr_core.files.scenario import Scenario
from mrtable.mr_core.files.toml import find_file, load
from mrtable.mr_core.world.layer import Sketch
from mrtable.physics.gas.explosion.layer import Explosions
from support.worlds import body, box, play, robots_at, scenario_file, wall

SPIN = Command(-0.5, 0.5)
SIGMA = 0.02
BIG_LEAK = {"at": [0, 0], "gas": "propane", "grams_per_s": 3000}
GRAMS_PER_MOLE = {"methane": 16.04, "propane": 44.10, "CO2": 44.01}


def clouded(leaky, percents, *poses, **keys):
    """One still puff of each gas on the floor at the centre, with these shares at 10 mm."""
    air = {"max_rise": 0, "sparks_per_s": 1000, "explosions": True}
    still = {"at": [0.45, 0.25], "growth": 0, "diffusivity": 0, "filaments_per_s": 1}
    cubic_metres = math.tau**1.5 * (100 * SIGMA) ** 3 / 2 * math.exp(0.5 * (0.01 / SIGMA) ** 2)
    leaks = [
        still | {"gas": n, "grams_per_s": p / 100 * cubic_metres / 0.024055 * GRAMS_PER_MOLE[n]}
        for n, p in percents.items()
    ]
    world = leaky(*poses or [(0, 0, 0)], gas=leaks, air=air, **keys)
    world.gas.cloud.filaments[0, :, :, 0] = 0, 0, 0, SIGMA**2
    world.gas.cloud.plumes["live"][:] = world.gas.cloud.plumes["released"][:] = 1
    return world


def explosions(world):
    return world.state.outcomes["explosions"][0]


def blasts(world):
    sketch = Sketch()
    for layer in world.table.simulation.layers:
        layer.draw(0, sketch)
    return [token for token in sketch.tokens if token.kind == "blast"]


@pytest.mark.parametrize(
    ("percents", "explodes"),
    [
        ({"methane": 4.9}, False),
        ({"methane": 5.1}, True),
        ({"methane": 14.9}, True),
        ({"methane": 15.1}, False),
        ({"methane": 2.5, "propane": 1.0}, False),
        ({"methane": 2.5, "propane": 1.1}, True),
        ({"methane": 7.5, "propane": 4.8}, False),
        ({"CO2": 10}, False),
    ],
)
def test_a_spark_sets_off_a_mixture_only_within_its_limits(leaky, percents, explodes):
    world = clouded(leaky, percents)
    play(world.table, 0.2, SPIN)
    assert explosions(world) == explodes


def test_motors_at_rest_make_no_spark(leaky):
    world = clouded(leaky, {"methane": 10})
    play(world.table, 0.5)
    assert explosions(world) == 0


def test_sparks_come_at_the_rate_that_is_set():
    leak = BIG_LEAK | {"gas": "hydrogen", "grams_per_s": 60, "diffusivity": 0}
    air = {"run_in": 5, "sparks_per_s": 0.7, "max_rise": 0}
    file = scenario_file(gas=[leak], air=air, robots=robots_at((0, 0, 0)))
    simulation = Simulation(file, worlds=300, engine="planar")
    simulation.state.orders["left"][:], simulation.state.orders["right"][:] = -0.5, 0.5
    for _ in range(30):
        simulation.switch()
        simulation.advance()
    share = simulation.state.outcomes["explosions"].mean()
    assert share == pytest.approx(1 - math.exp(-0.7), abs=0.08)


def test_a_blast_burns_only_the_flammable_gas_and_is_drawn_for_a_second(leaky):
    world = clouded(leaky, {"methane": 10, "CO2": 1})
    play(world.table, 0.1, SPIN)
    assert [(world.plume(s)["burnt"], world.plume(s)["live"]) for s in (0, 1)] == [(1, 0), (0, 1)]
    assert world.is_accounted_for()
    kilograms_of_tnt = 0.1 * world.state.scenario.gas[0].grams_per_s * 50.0e3 / 4.184e6
    (blast,) = blasts(world)
    assert (blast.level, blast.radius) == pytest.approx(
        (1, 0.1 * kilograms_of_tnt ** (1 / 3)), 0.01
    )
    play(world.table, 0.5)
    assert blasts(world)[0].level == pytest.approx(0.5)
    play(world.table, 0.6)
    assert not blasts(world)


@pytest.mark.parametrize("engine", ["planar", None], ids=["planar", "default engine"])
@pytest.mark.parametrize("shielded", [False, True])
def test_a_blast_throws_stops_and_kindles_what_no_wall_shields(leaky, shielded, engine):
    keys = {
        "engine": engine,
        "walls": [wall((0.03, -0.2), (0.03, 0.2))] * shielded,
        "debris": [{"at": [0.07, 0]}],
        "balls": [{"at": [0.07, 0.07]}],
        "fuel": [{"outline": box(0.04, -0.06, 0.07, -0.03)}],
    }
    world = clouded(leaky, {"methane": 10}, (0, 0, 0), (0.05, 0.035, 0), (-0.3, 0, 0), **keys)
    play(world.table, 0.5, SPIN)
    assert world.state.robots["active"][0].tolist() == [False, shielded, True]
    assert (body(world.table, 0)["x"] > 0.1) != shielded
    assert (body(world.table, 1)["y"] > 0.1) != shielded
    assert world.state.marks["fire"].marks["present"].any() != shielded


def test_a_plume_explodes_when_it_reaches_a_burning_building_and_the_flame_runs_back(leaky):
    keys = {
        "buildings": [{"outline": box(0.15, -0.03, 0.21, 0.03), "material": "wood"}],
        "fires": [{"at": [0.18, 0], "radius": 0.04}],
        "wind": {"velocity": [0.1, 0]},
    }
    world = leaky(gas=[BIG_LEAK | {"diffusivity": 3e-6}], **keys)
    play(world.table, 0.8)
    assert explosions(world) == 0
    while not explosions(world) and world.table.tick < 90:
        play(world.table, 0.1)
    assert explosions(world) == 1
    assert world.plume()["burnt"] == world.plume()["released"]


def test_a_flame_does_not_pass_a_wall(leaky):
    leaks = [BIG_LEAK | {"at": [x, 0]} for x in (-0.01, 0.01)]
    keys = {"walls": [wall((0, -0.26), (0, 0.26))], "air": {"sparks_per_s": 1000}}
    world = leaky((-0.03, 0, 0), gas=leaks, **keys)
    play(world.table, 2, SPIN)
    assert world.plume(0)["burnt"] > 0
    assert world.plume(1)["burnt"] == 0


def test_explosions_are_left_out_of_the_rescue_town_whose_leak_is_too_weak():
    path = find_file("rescue", "scenario")
    simulation = Simulation(ScenarioFile(load(path, Scenario), path), engine="planar")
    assert not any(isinstance(layer, Explosions) for layer in simulation.layers)


def test_a_weak_leak_that_can_fill_a_small_room_is_watched(leaky):
    room = wall(*box(-0.02, -0.02, 0.02, 0.02), (-0.02, -0.02))
    keys = {"gas": [{"at": [0, 0]}], "air": {"ceiling": 0.025, "lifetime": 300}}
    assert "explosions" in leaky(walls=[room], **keys).state.outcomes
    assert "explosions" not in leaky(**keys).state.outcomes


def test_a_world_depends_neither_on_its_batch_nor_on_the_episode_before():
    file = scenario_file(
        gas=[BIG_LEAK, {"at": [0.1, 0], "gas": "ethanol"}],
        air={"run_in": 1, "sparks_per_s": 3},
        wind={"velocity": [0.05, 0], "meander": 0.3, "edges": "closed"},
        sensors=[{"kind": "mox", "noise": 50}, {"kind": "pid", "at": [0.01, 0]}],
        robots=robots_at((0.08, 0.02, 0), (0.2, 0, 0)),
    )

    def digest(simulation, world):
        simulation.state.orders["left"][:], simulation.state.orders["right"][:] = -0.5, 0.5
        for _ in range(90):
            simulation.switch()
            simulation.advance()
        assert simulation.state.outcomes["explosions"][world] > 0
        return simulation.state.digest(world)

    batch, alone = Simulation(file, worlds=3, engine="planar"), Simulation(file, engine="planar")
    digest(alone, 0)
    alone.reseed(np.array([2]))
    assert digest(alone, 0) == digest(batch, 2)
