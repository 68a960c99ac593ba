import pytest

from mrtable.agents import Command
from mrtable.games.scenes import SceneMaker
from support.worlds import drive, play, table_of, view_of, wall

LOAD, UNLOAD = Command().doing("load"), Command().doing("unload")


def rescue(*poses, victims=({"at": [0.025, 0]},), **keys):
    refuges = [{"at": [0.2, 0], "radius": 0.05}]
    return table_of(*poses, game="rescue", victims=list(victims), refuges=refuges, **keys)


def test_a_victim_carried_to_the_refuge_scores_and_ends_the_game():
    table = rescue((0, 0, 0), victims=[{"at": [0.025, 0], "health": 0.5, "damage": 0}])
    assert view_of(table).actions == ("load",)
    play(table, 0.1, LOAD)
    assert view_of(table).actions == ("unload",)
    drive(table, 1.4, 0.5, 0.5)
    assert view_of(table).readings["in_refuge"] == 1
    assert not table.finished
    play(table, 0.1, UNLOAD)
    assert table.finished
    assert table.state.score[0, 0] == pytest.approx(1.5, abs=0.001)
    assert SceneMaker(table.simulation).scene().status == "1 of 1 rescued"


def test_a_victim_unloaded_in_the_street_waits_there():
    table = rescue((0, 0, 0))
    play(table, 0.1, LOAD)
    drive(table, 0.5, -0.5, -0.5)
    drive(table, 0.5, 0, 0)
    play(table, 0.1, UNLOAD)
    assert view_of(table).nearest("victim").distance < 0.001
    assert table.state.score[0, 0] == 0


@pytest.mark.parametrize(
    "keys", [{"victims": [{"at": [0.04, 0]}]}, {"walls": [wall((0.018, -0.1), (0.018, 0.1))]}]
)
def test_a_victim_out_of_reach_or_behind_a_wall_cannot_be_loaded(keys):
    table = rescue((0, 0, 0), **keys)
    assert not view_of(table).can("load")
    play(table, 0.1, LOAD)
    assert view_of(table).readings["carrying"] == 0


def test_two_robots_cannot_both_load_one_victim():
    table = rescue((0, 0, 0), (0.05, 0, 0))
    play(table, 0.1, LOAD, LOAD)
    assert table.state.readings["carrying"].values.sum() == 1


@pytest.mark.parametrize(("damage", "minutes"), [(3, 376), (15, 286), (100, 81)])
def test_a_victim_dies_when_robocup_rescue_says(damage, minutes):
    table = rescue(victims=[{"at": [0, 0], "damage": damage}], time_scale=120, rate=10, seconds=999)
    while not table.finished:
        play(table, 0.1)
    assert table.tick / 10 * 2 == pytest.approx(minutes, rel=0.02)
    assert table.state.outcomes["dead"][0] == 1


def test_fire_harms_a_victim_beside_it():
    table = rescue(victims=[{"at": [0.02, 0]}, {"at": [-0.2, 0]}], fires=[{"at": [0, 0]}])
    play(table, 30)
    near, far = table.state.marks["victim"].marks["value"][0]
    assert 1 - near > 1.5 * (1 - far) > 0


def test_a_robot_that_shuts_down_drops_its_victim_for_another():
    source = {"at": [0, 0], "activity_gbq": 1e6}
    table = rescue((0, 0, 0), (0, 0.2, 0), radiation=[source], limits={"dose_sv": 0.5})
    play(table, 0.2, LOAD)
    assert view_of(table, 1).nearest("victim") is None
    play(table, 1)
    assert view_of(table, 1).nearest("victim").distance == pytest.approx(0.2, abs=0.001)
