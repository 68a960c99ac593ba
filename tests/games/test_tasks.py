import math

import numpy as np
import pytest

from mrtable.agents import Command, Vector
from mrtable.agents.rl import single_env, vector_env
from support.worlds import drive, play, table_of, view_of

SOURCE = {"radiation": [{"at": [0.2, 0.1]}]}


def outcomes(table):
    return {name: values[0] for name, values in table.state.outcomes.items()}


def test_reaching_the_goal_ends_navigation_and_earns_the_progress_and_the_bonus():
    env = single_env("navigate")
    observation, _ = env.reset(seed=2)

    def goal():
        return Vector(*observation[env.observation_layout["goal"]][1:3] * math.hypot(0.93, 0.52))

    start, earned, terminated, truncated = goal().distance, 0.0, False, False
    while not (terminated or truncated):
        command = Command.toward(goal(), speed=0.4)
        observation, reward, terminated, truncated, info = env.step([command.left, command.right])
        earned += reward
    assert (terminated, info["success"], info["collisions"]) == (True, 1, 0)
    assert earned == pytest.approx(5 * (start - 0.015) + 1, abs=0.02)


def test_goals_leave_room_for_every_robot():
    env = vector_env("navigate", worlds=50, robots=22)
    env.reset(seed=0)
    goals = env.arena.shards[0].state.marks["goal"].marks
    places = goals["x"] + 1j * goals["y"]
    apart = abs(places[:, :, None] - places[:, None, :]) + np.eye(22)
    assert apart.min() > 0.034 + 0.015


def test_pressing_against_another_robot_is_one_collision_each_and_costs_by_the_second():
    table = table_of((-0.1, 0, 0), (0.1, 0, math.pi), game="navigate")
    play(table, 3, Command(1, 1), Command(1, 1))
    assert outcomes(table)["collisions"] == 2
    assert table.state.rewards[0] == pytest.approx([-1 / 30] * 2, abs=1e-4)


@pytest.mark.parametrize(("left", "success"), [(0.1, 1), (0.14, 0)])
def test_a_declaration_ends_a_search_and_reports_how_it_went(left, success):
    table = table_of((0, 0, 0), game="search", **SOURCE)
    drive(table, 1, 0.5, 0.5)
    drive(table, 1, 0, 0)
    play(table, 1 / 30, Command().doing("declare", Vector(0.05, left)))
    assert table.finished
    assert table.state.rewards[0, 0] == pytest.approx(2 * success - 1)
    expected = {
        "success": success,
        "declared": 1,
        "error_m": left - 0.1,
        "time_s": 61 / 30,
        "path_m": 0.15,
    }
    assert outcomes(table) == pytest.approx(expected, abs=1e-4)


def test_a_search_that_runs_out_of_time_fails_even_on_top_of_the_source():
    table = table_of((0.2, 0.1, 0), game="search", seconds=1, gas=[{"at": [0.2, 0.1]}])
    play(table, 1)
    assert view_of(table).readings["gas"] > 0
    assert (table.finished, outcomes(table)["success"], outcomes(table)["declared"]) == (True, 0, 0)


def test_a_policys_aim_is_a_share_of_the_aim_range():
    settings = {
        "robots": [{"id": 0, "pose": [0.3, 0.05, math.pi / 2]}],
        "randomise": {"sources": False},
    }
    env = single_env("search", settings=settings)
    env.reset()
    assert env.action_names == ["left", "right", "declare", "aim_ahead", "aim_left"]
    assert not env.step([0, 0, 0.4, 1, 0])[2]
    assert env.step([0, 0, 0.6, 1, 0])[4]["error_m"] == pytest.approx(0, abs=1e-6)


def test_no_goal_lies_under_debris():
    block = {"at": [0, 0], "size": [0.2, 0.2, 0.02]}
    env = vector_env("navigate", worlds=200, settings={"debris": [block]})
    env.reset(seed=0)
    goals = env.arena.shards[0].state.marks["goal"].marks
    assert np.maximum(abs(goals["x"]), abs(goals["y"])).min() > 0.1
