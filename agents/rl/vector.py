"""The natively batched Gymnasium environment. Row `world * robots + k` is that world's robot k."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from mrtable.agents.rl.arena import Arena
from mrtable.agents.rl.face import Face
from mrtable.agents.rl.shard import Step
from mrtable.agents.rl.task import Task
from mrtable.mr_core.ports import Image
from mrtable.mr_core.records import Mask, Singles

Info = dict[str, Any]


class TableVectorEnv(Face, VectorEnv[Singles, NDArray[Any], NDArray[Any]]):
    def __init__(
        self,
        scenario: str | Path,
        *,
        worlds: int = 1,
        threads: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **task: Any,
    ) -> None:
        self._autoreset = AutoresetMode(autoreset_mode)
        arena = Arena(Task(scenario, **task), worlds, threads)
        Face.__init__(self, arena, render_mode)
        self.metadata["autoreset_mode"] = self._autoreset
        self.worlds, self.robots = arena.worlds, arena.robots
        self.num_envs = arena.worlds * arena.robots
        self.single_observation_space = arena.observation_space
        self.single_action_space = arena.actions.space
        self.observation_space = batch_space(arena.observation_space, self.num_envs)
        self.action_space = batch_space(arena.actions.space, self.num_envs)
        self.teams = np.tile(arena.shards[0].state.robots["team"][0], worlds)
        """By row, an index into `team_names`."""
        self._every_row = np.ones(self.num_envs, np.bool_)
        self.teams.flags.writeable = self._every_row.flags.writeable = False

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: Info | None = None
    ) -> tuple[Singles, Info]:
        """With `options={"reset_mask": rows}`, only the worlds of those rows restart."""
        super().reset(seed=seed if isinstance(seed, int) else None)
        only = (options or {}).get("reset_mask")
        if only is not None:
            if np.shape(only) != (self.num_envs,):
                raise ValueError(
                    f"reset_mask must have shape ({self.num_envs},), one for each row."
                )
            only = np.asarray(np.reshape(only, (self.worlds, self.robots)).any(axis=1))
        out = self.arena.reset(seed, only)
        return self._rows(out.observations), self._masks(out)

    def step(self, actions: NDArray[Any]) -> tuple[Singles, Singles, Mask, Mask, Info]:
        out = self.arena.step(actions, self._autoreset.value)
        info = self._masks(out)
        terminated, truncated = out.terminated.ravel(), out.truncated.ravel()
        if (ended := terminated | truncated).any():
            outcomes = self._outcomes(out, ended)
            if self._autoreset is AutoresetMode.SAME_STEP:
                final = self._rows(out.final_observations)
                final[~ended] = 0
                info.update(
                    final_obs=final, _final_obs=ended, final_info=outcomes, _final_info=ended
                )
            else:
                info.update(outcomes)
        return self._rows(out.observations), out.rewards.ravel(), terminated, truncated, info

    def state(self) -> Singles:
        """A row for each world, laid out as `state_layout` says."""
        return self.arena.critic_state()

    def render(self) -> tuple[Image, ...] | None:
        """A picture of each world."""
        return tuple(map(self.arena.picture, range(self.worlds))) if self.render_mode else None

    def _rows(self, array: NDArray[Any]) -> NDArray[Any]:
        return array.reshape(self.num_envs, array.shape[2])

    def _masks(self, out: Step) -> Info:
        info = {
            "alive": out.alive.ravel(),
            "team": self.teams,
            "action_mask": self._rows(out.allowed),
        }
        return info | {f"_{key}": self._every_row for key in info}

    def _outcomes(self, out: Step, ended: Mask) -> Info:
        by_row = np.repeat(out.outcomes.T, self.robots, axis=1)
        outcomes = dict(zip(self.arena.outcome_names, by_row, strict=True))
        return outcomes | {f"_{name}": ended for name in outcomes}
