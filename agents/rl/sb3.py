"""The batched environment in the form that Stable-Baselines3 takes."""

from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv

from mrtable.agents.rl.vector import Info, TableVectorEnv
from mrtable.mr_core.ports import Image
from mrtable.mr_core.records import Mask, Singles

Indices = int | list[int] | None


class TableVecEnv(VecEnv):  # type: ignore[misc]
    def __init__(self, scenario: str | Path, **options: Any) -> None:
        self.env = env = TableVectorEnv(scenario, autoreset_mode=AutoresetMode.SAME_STEP, **options)
        self._returns, self._lengths = np.zeros(env.num_envs), np.zeros(env.num_envs, np.int64)
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)

    def reset(self) -> Singles:
        observations, info = self.env.reset(seed=self._seeds[0])
        self._reset_seeds()
        self._returns[:] = self._lengths[:] = 0
        self._masks = info["action_mask"]
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Singles, Singles, Mask, list[Info]]:
        observations, rewards, terminated, truncated, info = self.env.step(self._actions)
        self._masks = info["action_mask"]
        self._returns += rewards
        self._lengths += 1
        dones = terminated | truncated
        infos: list[Info] = [{} for _ in range(self.num_envs)]
        for row in np.flatnonzero(dones).tolist():
            infos[row] = {
                name: info["final_info"][name][row] for name in self.env.arena.outcome_names
            }
            infos[row]["terminal_observation"] = info["final_obs"][row]
            infos[row]["TimeLimit.truncated"] = bool(truncated[row])
            infos[row]["episode"] = {"r": self._returns[row], "l": self._lengths[row]}
        self._returns[dones] = self._lengths[dones] = 0
        return observations, rewards, dones, infos

    def close(self) -> None:
        self.env.close()

    def get_images(self) -> list[Image]:
        return list(self.env.render() or ())

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        value = self.action_masks if attr_name == "action_masks" else getattr(self.env, attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        setattr(self.env, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: Indices = None, **kwargs: Any
    ) -> list[Any]:
        """All rows share one environment, so the method is called once."""
        if method_name == "action_masks":
            return [self._masks[row] for row in self._get_indices(indices)]
        result = getattr(self.env, method_name)(*args, **kwargs)
        return [result for _ in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: Indices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def action_masks(self) -> Mask:
        """For sb3-contrib's MaskablePPO."""
        return np.asarray(self._masks)
