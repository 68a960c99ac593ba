"""Reinforcement-learning environments over any scenario. Importing registers the shipped tasks.

Every maker takes the options of `Task`.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium

from mrtable.agents.rl.single import SingleEnv
from mrtable.agents.rl.vector import TableVectorEnv
from mrtable.mr_core.errors import InputError

if TYPE_CHECKING:
    from mrtable.agents.rl.parallel import TableParallelEnv
    from mrtable.agents.rl.sb3 import TableVecEnv

TASKS = ("navigate", "rescue", "search")


def vector_env(scenario: str | Path, **options: Any) -> TableVectorEnv:
    """A Gymnasium `VectorEnv` with a row for each robot of each of `worlds`."""
    return TableVectorEnv(scenario, **options)


def single_env(scenario: str | Path, **options: Any) -> SingleEnv:
    """A Gymnasium `Env` with one robot, or with all `robots` under one policy."""
    env = SingleEnv(scenario, **options)
    entry_point = f"{SingleEnv.__module__}:SingleEnv"
    arguments = {"scenario": scenario} | options
    env.spec = gymnasium.envs.registration.EnvSpec(
        "mrtable/Scenario-v0", entry_point, kwargs=arguments
    )
    return env


def parallel_env(scenario: str | Path, **options: Any) -> "TableParallelEnv":
    """A PettingZoo `ParallelEnv` with an agent for each robot."""
    from mrtable.agents.rl.parallel import TableParallelEnv

    return TableParallelEnv(scenario, **options)


def sb3_env(scenario: str | Path, **options: Any) -> "TableVecEnv":
    """A Stable-Baselines3 `VecEnv` with a row for each robot of each of `worlds`."""
    try:
        from mrtable.agents.rl.sb3 import TableVecEnv
    except ModuleNotFoundError as error:
        raise InputError(
            f'{error.name} is not installed. In the clone, run: pip install ".[train]"'
        ) from None
    return TableVecEnv(scenario, **options)


def _registered_vector_env(scenario: str, num_envs: int, **options: Any) -> TableVectorEnv:
    """`gymnasium.make_vec` counts rows, and by default a registered task has one robot."""
    robots = options.setdefault("robots", 1)
    if num_envs % robots:
        raise InputError(f"num_envs: found {num_envs}. Give a multiple of the {robots} robots.")
    return TableVectorEnv(scenario, worlds=num_envs // robots, **options)


for _task in TASKS:
    gymnasium.register(
        f"mrtable/{_task.capitalize()}-v0",
        entry_point=f"{SingleEnv.__module__}:SingleEnv",
        vector_entry_point=f"{__name__}:_registered_vector_env",
        kwargs={"scenario": _task},
    )
