"""A batch of worlds shared out among threads. Every environment is a thin face on this."""

import functools
import itertools
import operator
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from mrtable.agents.rl.critic import critic_parts
from mrtable.agents.rl.shard import Shard, Step
from mrtable.agents.rl.task import Task, check_count
from mrtable.games.scenes import SceneMaker
from mrtable.mr_core.ports import Image
from mrtable.mr_core.records import Mask, Singles
from mrtable.mr_core.views.generator import BOUND

MAX_WORLDS = 1_000_000
MAX_THREADS = 256
_PICTURE_PX = 960


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(MAX_THREADS, "mrtable")


class Arena:
    def __init__(self, task: Task, worlds: int = 1, threads: int = 1) -> None:
        check_count("worlds", worlds, MAX_WORLDS)
        check_count("threads", threads, MAX_THREADS)
        self._recipe = task, worlds, threads
        file = task.load()
        cuts = np.linspace(0, worlds, min(threads, worlds) + 1).astype(int).tolist()
        self.shards = [Shard(task, file, slice(*ends)) for ends in itertools.pairwise(cuts)]
        first = self.shards[0]
        self.scenario, self.worlds, self.robots = file.scenario, worlds, len(file.scenario.robots)
        self.steps_per_s = file.scenario.rate / task.ticks_per_step
        self.actions = first.actions
        self.outcome_names = list(first.state.outcomes)
        self.observation_layout = first.generator.columns
        self.observation_space = spaces.Box(-BOUND, BOUND, (first.generator.size,), np.float32)
        widths = {name: part[0].size for name, part in critic_parts(first.state).items()}
        ends = itertools.pairwise([0, *itertools.accumulate(widths.values())])
        self.state_layout = {name: slice(*end) for name, end in zip(widths, ends, strict=True)}
        self.state_space = spaces.Box(-BOUND, BOUND, (sum(widths.values()),), np.float32)
        self._seeded = False

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle is a new arena, waiting for its first reset."""
        return Arena, self._recipe

    def reset(self, seed: int | Sequence[int] | None, only: Mask | None = None) -> Step:
        """World k gets `seed + k`. With no seed, each world goes on to its next episode."""
        if seed is None and not self._seeded:
            seed = int(np.random.default_rng().integers(2**62))
        seeds = None if seed is None else self._seeds(seed)
        chosen = np.ones(self.worlds, np.bool_) if only is None or not self._seeded else only
        self._seeded = True
        out = self._new_step()

        def restart(shard: Shard) -> None:
            own_seeds = None if seeds is None else seeds[shard.worlds]
            shard.restart(
                np.flatnonzero(chosen[shard.worlds]), own_seeds, out.of_worlds(shard.worlds)
            )

        self._on_every_shard(restart)
        return out

    def step(self, actions: ArrayLike, autoreset: str) -> Step:
        """`autoreset` is the value of a Gymnasium `AutoresetMode`."""
        if not self._seeded:
            raise RuntimeError(
                "Call reset() before step(). A copy of an environment needs one too."
            )
        checked, out = self.actions.checked(actions, self.worlds * self.robots), self._new_step()
        if len(self.shards) == 1:
            self.shards[0].step(checked, autoreset, out)
            return out

        def step(shard: Shard) -> None:
            rows = slice(shard.worlds.start * self.robots, shard.worlds.stop * self.robots)
            shard.step(checked[rows], autoreset, out.of_worlds(shard.worlds))

        self._on_every_shard(step)
        return out

    def critic_state(self) -> Singles:
        rows = [
            np.hstack([part.reshape(len(part), -1) for part in critic_parts(shard.state).values()])
            for shard in self.shards
        ]
        return np.vstack(rows).clip(-BOUND, BOUND).astype(np.float32)

    def picture(self, world: int) -> Image:
        """As [row, column, RGB]."""
        index = next(k for k, shard in enumerate(self.shards) if world < shard.worlds.stop)
        self._canvas.show(self._scenes[index].scene(world - self.shards[index].worlds.start))
        return np.array(self._canvas.pixels()[:, :, 2::-1])

    @functools.cached_property
    def _scenes(self) -> list[SceneMaker]:
        return [SceneMaker(shard.simulation) for shard in self.shards]

    @functools.cached_property
    def _canvas(self) -> Any:
        from mrtable.display.canvas import Canvas

        width, height = self.scenario.table.size
        per_metre = _PICTURE_PX / max(width, height)
        return Canvas(
            (width, height), (2 * round(width * per_metre / 2), 2 * round(height * per_metre / 2))
        )

    def _seeds(self, seed: int | Sequence[int]) -> Any:
        if np.shape(seed) not in ((), (self.worlds,)):
            raise ValueError(f"Give one seed, or one for each of the {self.worlds} worlds.")
        seeds = [operator.index(each) for each in np.ravel(np.array(seed, object))]
        seeds = seeds if np.shape(seed) else [seeds[0] + world for world in range(self.worlds)]
        return np.array([each % 2**63 for each in seeds], np.int64)

    def _new_step(self) -> Step:
        """Fresh arrays, because learners keep what they are given."""
        rows, first = (self.worlds, self.robots), self.shards[0]
        return Step(
            observations=np.empty((*rows, first.generator.size), np.float32),
            rewards=np.zeros(rows, np.float32),
            terminated=np.zeros(rows, np.bool_),
            truncated=np.zeros(rows, np.bool_),
            alive=np.empty(rows, np.bool_),
            allowed=np.empty((*rows, first.allowed.shape[2]), np.bool_),
            final_observations=np.empty((*rows, first.generator.size), np.float32),
            outcomes=np.zeros((self.worlds, len(self.outcome_names))),
        )

    def _on_every_shard(self, work: Callable[[Shard], None]) -> None:
        others = [_pool(os.getpid()).submit(work, shard) for shard in self.shards[1:]]
        try:
            work(self.shards[0])
        finally:
            wait(others)
        for other in others:
            other.result()
