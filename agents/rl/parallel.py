"""One world as a PettingZoo environment, with an agent `robot_<id>` for each robot."""

import copy
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from mrtable.agents.rl.arena import Arena
from mrtable.agents.rl.face import Face
from mrtable.agents.rl.shard import Step
from mrtable.agents.rl.task import Task
from mrtable.mr_core.ports import Image
from mrtable.mr_core.records import Singles

Infos = dict[str, dict[str, Any]]


class TableParallelEnv(Face, ParallelEnv):  # type: ignore[misc]
    """A robot that shuts down is terminated and leaves `agents`; the others play on."""

    def __init__(
        self, scenario: str | Path, *, render_mode: str | None = None, **task: Any
    ) -> None:
        arena = Arena(Task(scenario, **task))
        Face.__init__(self, arena, render_mode)
        self._rows = {f"robot_{robot.id}": row for row, robot in enumerate(arena.scenario.robots)}
        self.possible_agents = list(self._rows)
        self.agents: list[str] = []
        self.observation_spaces = {a: copy.deepcopy(arena.observation_space) for a in self._rows}
        self.action_spaces = {agent: copy.deepcopy(arena.actions.space) for agent in self._rows}
        self._shape = arena.actions.space.shape or ()
        self._standing_still = np.zeros(self._shape, np.int8)

    def observation_space(self, agent: str) -> spaces.Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Singles], Infos]:
        out = self.arena.reset(seed)
        self.agents = list(self._rows)
        return self._by_agent(out.observations[0]), self._infos(out)

    def step(
        self, actions: dict[str, Any]
    ) -> tuple[dict[str, Singles], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """An agent that is left out stands still."""
        for agent, action in actions.items():
            if agent not in self._rows or np.shape(action) != self._shape:
                raise ValueError(
                    f"actions must be of shape {self._shape} for any of {self.possible_agents}, "
                    f"not of shape {np.shape(action)} for {agent!r}. Nothing was stepped."
                )
        out = self.arena.step(
            [actions.get(a, self._standing_still) for a in self._rows], "Disabled"
        )
        # Never both in one step, which RLlib would not see as the end.
        terminated = (out.terminated[0] | ~out.alive[0]) & ~out.truncated[0]
        result = (
            self._by_agent(out.observations[0]),
            self._by_agent(out.rewards[0].tolist()),
            self._by_agent(terminated.tolist()),
            self._by_agent(out.truncated[0].tolist()),
            self._infos(out),
        )
        self.agents = [agent for agent in self.agents if not (result[2][agent] or result[3][agent])]
        return result

    def state(self) -> Singles:
        return self.arena.critic_state().ravel()

    def render(self) -> Image | None:
        return self.arena.picture(0) if self.render_mode else None

    def _by_agent(self, rows: Any) -> dict[str, Any]:
        return {agent: rows[self._rows[agent]] for agent in self.agents}

    def _infos(self, out: Step) -> Infos:
        infos = self._by_agent(
            [
                self._info_of_one(out, row) | {"team": robot.team}
                for row, robot in enumerate(self.arena.scenario.robots)
            ]
        )
        if self._shape:
            # PettingZoo's tools hand any "action_mask" to `sample`, which a Box refuses.
            for info in infos.values():
                info["allowed"] = info.pop("action_mask")
        return infos
