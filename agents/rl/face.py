"""What every kind of environment shows of its arena."""

from typing import Any

import numpy as np

from mrtable.agents.rl.arena import Arena
from mrtable.agents.rl.shard import Step
from mrtable.mr_core.errors import InputError


class Face:
    metadata: dict[str, Any] = {"name": "mrtable", "render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(self, arena: Arena, render_mode: str | None) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(
                f'render_mode: found {render_mode!r}. Give "rgb_array"; for a window, wrap the '
                "environment in Gymnasium's HumanRendering."
            )
        self.arena, self.render_mode = arena, render_mode
        self.metadata = self.metadata | {"render_fps": arena.steps_per_s}
        self.observation_layout = arena.observation_layout
        """By name, the columns of one robot's observation."""
        self.action_names = arena.actions.names
        self.state_layout, self.state_space = arena.state_layout, arena.state_space
        self.team_names = arena.scenario.teams

    def _info_of_one(self, out: Step, rows: int | slice) -> dict[str, Any]:
        """For some robots of the first world. Gymnasium's `sample` takes a mask as int8."""
        info: dict[str, Any] = {"action_mask": out.allowed[0, rows].ravel().view(np.int8)}
        if out.terminated[0, 0] or out.truncated[0, 0]:
            info.update(zip(self.arena.outcome_names, out.outcomes[0].tolist(), strict=True))
        return info
