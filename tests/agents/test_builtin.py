import math
from pathlib import Path

import numpy as np
import pytest

from mrtable.agents.crew import Crew
from mrtable.games.simulation import Simulation
from mrtable.games.table import Table
from mrtable.mr_core.files.loading import load_scenario
from mrtable.mr_core.views.viewer import Viewer
from mrtable.mr_core.world.inputs import Inputs
from support.worlds import box, robot, table_of, wall

EXAMPLES = Path(__file__).parents[2] / "examples"


def ticks(table, agent="builtin"):
    crew, viewer = Crew(table.state.scenario, [agent]), Viewer(table.state)
    while not table.finished:
        views = viewer.views()
        table.step(Inputs(crew.answer(views, table.state.actions)))
        yield views
    assert not crew.failures


def errand(**keys):
    places = {"victims": [{"at": [0.15, 0]}], "refuges": [{"at": [-0.2, 0]}]}
    return table_of((-0.12, 0, 0), game="rescue", seconds=40, **places | keys)


def test_the_team_rescues_everyone_in_the_shipped_game_unharmed():
    table = Table(Simulation(load_scenario("rescue"), seed=11))
    for _ in ticks(table):
        pass
    assert table.state.outcomes["rescued"][0] == len(table.state.scenario.victims)
    assert table.state.robots["active"].all()


def test_a_rescuer_pushes_debris_out_of_the_only_street():
    blocks = [
        {"outline": box(-0.05, 0.025, 0.05, 0.26)},
        {"outline": box(-0.05, -0.26, 0.05, -0.025)},
    ]
    table = errand(buildings=blocks, debris=[{"at": [0, 0]}])
    list(ticks(table))
    assert table.state.outcomes["rescued"][0] == 1
    assert table.state.bodies["x"][0, 0] > 0.04


def test_a_rescuer_goes_round_a_fire():
    table = errand(fires=[{"at": [0, 0], "radius": 0.03}])
    assert max(views[0].readings["temp"] for views in ticks(table)) < 100
    assert table.state.outcomes["rescued"][0] == 1


def test_a_rescuer_backs_away_from_a_strong_source():
    def dose(activity_gbq):
        table = errand(radiation=[{"at": [0, 0], "activity_gbq": activity_gbq}])
        *_, last = ticks(table)
        assert table.state.outcomes["rescued"][0] == 1
        return last[0].readings["dose"] / activity_gbq

    assert dose(50_000) < 0.3 * dose(50)


@pytest.mark.parametrize("agent", ["builtin", str(EXAMPLES / "rescuer.py")])
def test_a_rescue_needs_no_pose_in_the_open(agent):
    table = errand(senses={"pose": "none", "sight": 0.5})
    list(ticks(table, agent))
    assert table.state.outcomes["rescued"][0] == 1


def test_in_a_free_game_a_robot_roams():
    table = table_of((-0.2, 0, 0), walls=[wall((0, -0.2), (0, 0.2))], seconds=30)
    path = np.array([(robot(table)["x"], robot(table)["y"]) for _ in ticks(table)])
    assert sum(map(math.dist, path[:-1], path[1:])) > 2


@pytest.mark.parametrize(
    ("task", "games"), [("navigate", 10), ("search", 10), ("lost-source", 5), ("gas-leak", 5)]
)
def test_the_built_in_agent_solves_the_shipped_task(task, games):
    successes = []
    for seed in range(100, 100 + games):
        table = Table(Simulation(load_scenario(task), seed=seed, engine="planar"))
        list(ticks(table))
        successes.append(table.state.outcomes["success"][0])
    assert np.mean(successes) >= (0.9 if task in ("navigate", "search") else 0.8)


def test_the_team_rescues_most_victims_in_the_storm():
    table = Table(Simulation(load_scenario("storm"), seed=100))
    list(ticks(table))
    assert table.state.outcomes["rescued"][0] >= 6


def test_the_gas_seeker_follows_a_plume_upwind_in_any_game():
    wind = {"velocity": [0.06, 0.02], "meander": 0.1}
    keys = {"wind": wind, "air": {"run_in": 15}, "sensors": [{"kind": "anemometer"}]}
    table = table_of((0.3, 0.1, 0), gas=[{"at": [-0.3, -0.1]}], seconds=20, **keys)
    list(ticks(table, "gas-seeker"))
    assert math.dist((robot(table)["x"], robot(table)["y"]), (-0.3, -0.1)) < 0.1
