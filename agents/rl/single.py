"""One world as a plain Gymnasium environment."""

import operator
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space

from mrtable.agents.rl.arena import Arena
from mrtable.agents.rl.face import Face
from mrtable.agents.rl.task import Task
from mrtable.mr_core.ports import Image
from mrtable.mr_core.records import Singles


class SingleEnv(Face, gymnasium.Env[Singles, Any]):
    """With several `robots`, their observations and actions are joined and their rewards added."""

    def __init__(
        self, scenario: str | Path, *, robots: int = 1, render_mode: str | None = None, **task: Any
    ) -> None:
        arena = Arena(Task(scenario, robots=robots, **task))
        Face.__init__(self, arena, render_mode)
        self.observation_space = spaces.flatten_space(batch_space(arena.observation_space, robots))  # type: ignore[assignment]
        self.action_space = arena.actions.space
        self._action_rows = (robots, *(self.action_space.shape or ()))
        if robots > 1:
            joint = batch_space(self.action_space, robots)
            self.action_space = (
                spaces.flatten_space(joint) if isinstance(joint, spaces.Box) else joint
            )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Singles, dict[str, Any]]:
        super().reset(seed=None if seed is None else operator.index(seed))
        out = self.arena.reset(seed)
        return out.observations.ravel(), self._info_of_one(out, slice(None))

    def step(self, action: Any) -> tuple[Singles, float, bool, bool, dict[str, Any]]:
        action = np.asarray(action)
        if action.shape != self.action_space.shape:
            raise ValueError(
                f"the action must have shape {self.action_space.shape}, not {action.shape}. "
                "Nothing was stepped."
            )
        out = self.arena.step(action.reshape(self._action_rows), "Disabled")
        return (
            out.observations.ravel(),
            sum(out.rewards[0].tolist()),
            out.terminated.item(0),
            out.truncated.item(0),
            self._info_of_one(out, slice(None)),
        )

    def state(self) -> Singles:
        return self.arena.critic_state().ravel()

    def render(self) -> Image | None:
        return self.arena.picture(0) if self.render_mode else None
