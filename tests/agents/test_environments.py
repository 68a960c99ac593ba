import copy
import math
import multiprocessing
import sys
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import DictInfoToList, NormalizeObservation, RecordEpisodeStatistics

from mrtable.agents.rl import TASKS, parallel_env, single_env, vector_env
from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.toml import shipped_names
from mrtable.mr_core.views.viewer import Viewer

with warnings.catch_warnings(action="ignore"):
    from pettingzoo.test import parallel_api_test, parallel_seed_test

HARVEST = Path(__file__).parents[2] / "examples" / "harvest.toml"
EVERYTHING_RANDOM = {
    "start_poses": True,
    "sources": True,
    "motor_gain": [0.8, 1.2],
    "slip": [0, 0.05],
    "delay": [0, 0.1],
    "pose_noise": [0, 0.001],
    "dropped_frames": [0, 0.2],
}
SHORT = {"seconds": 2, "randomise": EVERYTHING_RANDOM}
every_task = pytest.mark.parametrize(
    "task", [*shipped_names("scenario"), HARVEST], ids=lambda task: Path(task).stem
)
both_spaces = pytest.mark.parametrize("actions", ["continuous", "discrete"])


def random_actions(env, steps, seed=0):
    shape = (steps, *env.action_space.shape)
    return np.random.default_rng(seed).uniform(-1, 0.6, shape).astype(np.float32)


def rollout(env, seed, actions):
    """Observations, rewards and endings, by step and row."""
    first, _ = env.reset(seed=seed)
    steps = [env.step(action)[:4] for action in actions]
    return np.array([np.column_stack([first, *step]) for step in steps])


@every_task
@both_spaces
@pytest.mark.parametrize("robots", [1, 3])
def test_gymnasium_accepts_the_single_environment(task, actions, robots):
    check_env(single_env(task, actions=actions, robots=robots, render_mode="rgb_array", trust=True))


@every_task
@both_spaces
def test_pettingzoo_accepts_the_parallel_environment(task, actions):
    def make():
        return parallel_env(task, actions=actions, settings={"seconds": 5}, trust=True)

    parallel_api_test(make(), num_cycles=60)
    parallel_seed_test(make, num_cycles=60)


@pytest.mark.parametrize("task", TASKS)
def test_the_shipped_tasks_are_registered(task):
    name = f"mrtable/{task.capitalize()}-v0"
    single, batch = gymnasium.make(name), gymnasium.make_vec(name, num_envs=3)
    assert (single.reset(seed=5)[0] == batch.reset(seed=4)[0][1]).all()


@every_task
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_world_is_the_same_alone_in_a_batch_and_on_any_thread(task, mode):
    def make(**options):
        return vector_env(
            task, robots=3, settings=SHORT, autoreset_mode=mode, trust=True, **options
        )

    batch = make(worlds=7)
    actions = random_actions(batch, 50)
    together = rollout(batch, 10, actions)
    assert together[:, :, -2:].any(), "no episode ended"
    assert (rollout(make(worlds=7, threads=3), 10, actions) == together).all()
    assert (rollout(make(), 14, actions[:, 12:15]) == together[:, 12:15]).all()


@every_task
def test_an_episode_does_not_depend_on_the_length_of_the_one_before(task):
    def second_episode(steps_in_first):
        env = vector_env(task, worlds=2, autoreset_mode="Disabled", trust=True)
        rollout(env, 3, random_actions(env, steps_in_first, seed=steps_in_first))
        return rollout(env, None, random_actions(env, 30)), env.arena.shards[0].state.digest()

    (short, short_digest), (long, long_digest) = second_episode(2), second_episode(80)
    assert (short == long).all()
    assert short_digest == long_digest


@every_task
def test_an_observation_holds_what_a_live_agents_view_does(task):
    env = vector_env(task, worlds=3, robots=8, settings=SHORT, trust=True)
    observations = rollout(env, 0, random_actions(env, 12))[-1][
        :, -3 - env.single_observation_space.shape[0] : -3
    ]
    state, layout = env.arena.shards[0].state, env.observation_layout
    diagonal = math.hypot(0.93, 0.52)
    for view, row in zip(Viewer(state).views(world=2), observations[16:], strict=True):
        x, y, heading = view.pose
        expected = {
            "pose": [x / diagonal, y / diagonal, math.cos(heading), math.sin(heading)],
            "scan": np.array(view.scan) / 0.2,
            "wheels": view.wheels,
        }
        for kind in layout.keys() & set(view.map.kinds):
            slots = [[1, s.ahead / diagonal, s.left / diagonal, s.value] for s in view.all(kind)]
            expected[kind] = np.ravel(slots + [[0] * 4] * 3)[: len(row[layout[kind]])]
        for name, reading in state.readings.items():
            expected[name] = [math.asinh(view.readings[name] / reading.typical)]
        assert expected.keys() == layout.keys()
        for name, values in expected.items():
            assert row[layout[name]] == pytest.approx(values, abs=2e-6), name


@pytest.mark.parametrize(
    ("actions", "bad", "words"),
    [
        ("continuous", np.zeros((8, 3)), r"shape \(8, 2\)"),
        ("continuous", np.zeros(16), r"shape \(8, 2\)"),
        ("continuous", [["a", "b"]] * 8, "hold numbers"),
        ("continuous", np.where(np.eye(8, 2, -6), np.nan, 0), '"left" of row 6 is nan'),
        ("continuous", np.full((8, 2), -np.inf), "finite"),
        ("discrete", np.zeros(8), "whole numbers"),
        ("discrete", np.arange(1, 9), "row 7 is 8"),
    ],
)
def test_bad_actions_are_refused_and_change_nothing(actions, bad, words):
    env, twin = (vector_env("navigate", worlds=2, threads=2, actions=actions) for _ in range(2))
    env.reset(seed=1)
    twin.reset(seed=1)
    with pytest.raises(ValueError, match=words):
        env.step(bad)
    good = env.action_space.sample()
    assert (env.step(good)[0] == twin.step(good)[0]).all()


def test_the_other_faces_refuse_bad_actions_too():
    single, parallel = single_env("navigate"), parallel_env("navigate")
    with pytest.raises(RuntimeError, match="reset"):
        single.step([0, 0])
    single.reset()
    parallel.reset()
    for step, bad in [
        (single.step, [0, 0, 0]),
        (single.step, [0, math.nan]),
        (parallel.step, {"robot_0": [0]}),
        (parallel.step, {"robot_9": [0, 0]}),
        (parallel.step, {"robot_1": [math.nan, 0]}),
    ]:
        with pytest.raises(ValueError, match="Nothing was stepped"):
            step(bad)
    assert single.step([1e300, 1])[0] in single.observation_space


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"worlds": 0}, "worlds: found 0"),
        ({"robots": 2.5}, "robots: found 2.5"),
        ({"rays": -1}, "senses.rays: found -1"),
        ({"actions": "box"}, "actions: found"),
        ({"engine": "planer"}, 'mean "planar"'),
        ({"settings": {"randomize": {}}}, 'mean "randomise"'),
        ({"settings": {"senses": {"slots": {"robots": 1}}}}, 'mean "robot"'),
    ],
)
def test_a_bad_option_is_named(options, words):
    with pytest.raises(InputError, match=words):
        vector_env("navigate", **options)


def test_next_step_and_same_step_resets_show_the_same_two_observations():
    later, sooner = (
        vector_env("navigate", worlds=2, settings={"seconds": 0.3}, autoreset_mode=mode)
        for mode in ("NextStep", "SameStep")
    )
    action = np.full((8, 2), 0.5)
    for env in (later, sooner):
        env.reset(seed=0)
        assert not any(env.step(action)[3].any() for _ in range(2))
    last, _, terminated, truncated, outcomes = later.step(action)
    first, rewards, _, ended_again, _ = later.step(action)
    same_first, _, _, _, info = sooner.step(action)
    assert (truncated & ~terminated & ~ended_again & (rewards == 0) & info["_final_obs"]).all()
    assert (info["final_obs"] == last).all()
    assert (same_first == first).all()
    assert (info["final_info"]["collisions"] == outcomes["collisions"]).all()


def test_a_reset_mask_restarts_only_its_worlds():
    env = vector_env("navigate", worlds=3, threads=2, autoreset_mode="Disabled")
    env.reset(seed=0)
    before = env.step(np.ones((12, 2)))[0]
    after, _ = env.reset(options={"reset_mask": np.arange(12) == 5})
    assert (after != before).any(axis=1).tolist() == [False] * 4 + [True] * 4 + [False] * 4


def test_gymnasiums_vector_wrappers_work():
    env = vector_env("navigate", worlds=2, settings={"seconds": 0.5})
    env = DictInfoToList(RecordEpisodeStatistics(NormalizeObservation(env)))
    env.reset(seed=0)
    *_, infos = [env.step(env.action_space.sample()) for _ in range(5)][-1]
    assert [info["episode"]["l"] for info in infos] == [5] * 8


def doomed(make, **options):
    """Robot 0 stands on a source that kills it at once, and robot 1 beside a victim."""
    settings = {
        "robots": [
            {"id": 0, "pose": [0.41, -0.21, 0]},
            {"id": 1, "team": "blue", "pose": [-0.13, 0.01, 0]},
        ],
        "limits": {"dose_sv": 0.001},
    }
    return make("rescue", settings=settings, **options)


def test_masks_say_who_is_alive_whose_team_a_row_is_and_what_it_may_do():
    env = doomed(vector_env, worlds=2, actions="discrete")
    load, unload = env.action_names.index("load"), env.action_names.index("unload")
    _, info = env.reset(seed=0)
    assert [env.team_names[team] for team in info["team"]] == ["red", "blue"] * 2
    assert info["action_mask"][:, load].tolist() == [False, True] * 2
    *_, info = env.step([0, load, 0, unload])
    assert info["alive"].tolist() == [False, True] * 2
    assert info["action_mask"][:, unload].tolist() == [False, True, False, False]


def test_a_pettingzoo_agent_that_shuts_down_leaves_and_the_rest_play_on():
    env = doomed(parallel_env)
    env.reset(seed=0)
    _, _, terminated, _, _ = env.step({"robot_1": [0, 0, 1, 1]})
    assert terminated == {"robot_0": True, "robot_1": False}
    observations = env.step({})[0]
    assert list(observations) == env.agents == ["robot_1"]
    assert observations["robot_1"][env.observation_layout["carrying"]] > 0


def test_the_critic_sees_the_source_that_robots_cannot():
    env = vector_env("search", worlds=5, threads=2)
    env.reset(seed=0)
    state = env.state()
    assert all(row in env.state_space for row in state)
    places = np.vstack(
        [shard.state.secrets["radiation_source"][:, 0] for shard in env.arena.shards]
    )
    assert state[:, env.state_layout["radiation_source"]] == pytest.approx(
        places / math.hypot(0.93, 0.52)
    )
    assert len(np.unique(places, axis=0)) == 5


def test_each_episode_draws_motors_from_the_scenarios_ranges():
    env = vector_env("navigate", worlds=500, settings={"randomise": EVERYTHING_RANDOM})
    env.reset(seed=0)
    state = env.arena.shards[0].state
    first = state.robots.copy()
    env.reset()
    eyes = state.kept["eyes"]
    for values, key in [
        (state.robots["gain_left"], "motor_gain"),
        (state.robots["gain_right"], "motor_gain"),
        (state.robots["slip"], "slip"),
        (state.robots["delay"], "delay"),
        (eyes["noise"], "pose_noise"),
        (eyes["drop_chance"], "dropped_frames"),
    ]:
        low, high = EVERYTHING_RANDOM[key]
        expected = np.linspace(low, high, 5)
        assert np.percentile(values, [0, 25, 50, 75, 100]) == pytest.approx(
            expected, abs=0.04 * (high - low)
        )
    assert (first["delay"] != state.robots["delay"]).all()
    assert (first["heading"] != state.robots["heading"]).all()


def test_a_picture_shows_a_robot_where_it_is():
    def picture(x):
        settings = {"game": "free", "robots": [{"id": 0, "pose": [x, 0.13, 0]}]}
        env = single_env("navigate", render_mode="rgb_array", settings=settings)
        env.reset()
        return env.render().astype(int)

    rows, columns = np.nonzero((picture(0.2325) - picture(-0.3)).max(axis=2) > 60)
    assert (np.median(rows), np.median(columns)) == pytest.approx((536 / 4, 960 * 3 / 4), abs=4)


def step_in_child(env):
    env.step(np.zeros((8, 2)))


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_threaded_environment_works_in_a_forked_child():
    env = vector_env("navigate", worlds=2, threads=2)
    env.reset()
    step_in_child(env)
    child = multiprocessing.get_context("fork").Process(
        target=step_in_child, args=(env,), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_a_copy_is_a_new_environment_that_shares_nothing():
    env = vector_env("rescue", worlds=2)
    actions = random_actions(env, 20)
    expected = rollout(env, 1, actions)
    twin = copy.deepcopy(env)
    with pytest.raises(RuntimeError, match="reset"):
        twin.step(actions[0])
    assert (rollout(twin, 1, actions) == expected).all()


def test_numpy_numbers_work_as_seeds_and_options():
    plain = vector_env("navigate", worlds=2, rays=8, settings={"seconds": 2.0})
    numpy = vector_env("navigate", worlds=2, rays=np.int64(8), settings={"seconds": np.float64(2)})
    for seed in (np.int64(3), np.arange(3, 5), list(np.arange(3, 5))):
        assert (numpy.reset(seed=seed)[0] == plain.reset(seed=3)[0]).all()
    with pytest.raises(TypeError):
        plain.reset(seed=1.5)


def test_outcomes_are_those_of_the_last_tick_however_long_a_step_is():
    def burnt(ticks_per_step):
        env = single_env("rescue", ticks_per_step=ticks_per_step, settings={"seconds": 10})
        env.reset(seed=0)
        while not any((step := env.step(np.zeros(4)))[2:4]):
            pass
        return step[4]["burnt"]

    assert burnt(3) == burnt(1000) > 0
