import importlib.util

import numpy as np
import pytest

from mrtable.agents.rl import sb3_env, vector_env
from mrtable.mr_core.errors import InputError

HAS_SB3 = importlib.util.find_spec("stable_baselines3") is not None
needs_sb3 = pytest.mark.skipif(not HAS_SB3, reason='needs the "train" extra')


@pytest.mark.skipif(HAS_SB3, reason='needs the "train" extra to be missing')
def test_without_the_extra_the_error_names_its_install_command():
    with pytest.raises(InputError, match=r"pip install \"\.\[train\]\""):
        sb3_env("navigate")


@needs_sb3
def test_an_ending_carries_the_last_observation_and_the_episodes_return():
    options = {"worlds": 2, "settings": {"seconds": 0.3}}
    env, plain = sb3_env("navigate", **options), vector_env("navigate", **options)
    env.seed(3)
    assert (env.reset() == plain.reset(seed=3)[0]).all()
    action = np.full((8, 2), 0.5)
    steps = [plain.step(action) for _ in range(3)]
    _, _, dones, infos = [env.step(action) for _ in range(3)][-1]
    assert dones.all()
    assert (np.array([info["terminal_observation"] for info in infos]) == steps[-1][0]).all()
    assert all(info["TimeLimit.truncated"] for info in infos)
    assert [info["episode"]["r"] for info in infos] == pytest.approx(sum(s[1] for s in steps), 1e-5)


@needs_sb3
def test_ppo_learns_to_approach_its_goal():
    from stable_baselines3 import PPO

    env = sb3_env("navigate", worlds=64)
    model = PPO("MlpPolicy", env, n_steps=16, batch_size=512, learning_rate=2e-3, seed=0)
    model.learn(150_000)
    # Standing still earns 0, and driving straight to an average goal about 2.9.
    assert np.mean([episode["r"] for episode in model.ep_info_buffer]) > 1
