"""The worlds that one thread steps: ticks, rewards, endings, resets and observations."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mrtable.agents.rl.actions import ContinuousActions, DiscreteActions
from mrtable.agents.rl.task import Task
from mrtable.games.simulation import Simulation
from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.loading import ScenarioFile
from mrtable.mr_core.files.toml import suggest
from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.records import Batch, Floats, Ints, Mask, Rows, Singles
from mrtable.mr_core.views.generator import Generator
from mrtable.mr_core.world.entities import Robot, World

DEFAULT_SLOTS = 3


class Step(NamedTuple):
    """New arrays for each step, by world and then by robot, for the shards to fill in."""

    observations: Singles
    rewards: Singles
    terminated: Mask
    truncated: Mask
    alive: Mask
    allowed: Mask
    final_observations: Singles
    """Written only for the worlds that end, and only if they restart in the same step."""
    outcomes: Floats
    """By world and outcome, for the worlds that end."""

    def of_worlds(self, worlds: slice) -> "Step":
        return Step._make(array[worlds] for array in self)


class Shard:
    def __init__(self, task: Task, file: ScenarioFile, worlds: slice) -> None:
        self.worlds = worlds
        self.simulation = Simulation(file, worlds=worlds.stop - worlds.start, engine=task.engine)
        self.state = state = self.simulation.state
        slots = file.scenario.senses.slots
        self.generator = Generator(state, lambda kind: slots.get(kind, DEFAULT_SLOTS))
        for kind in slots.keys() - self.generator.kinds.keys():
            raise InputError(
                f"{file.path}: senses.slots.{kind}: this scenario has no such kind of thing. "
                + suggest(kind, self.generator.kinds)
            )
        self.actions = (DiscreteActions if task.actions == "discrete" else ContinuousActions)(state)
        self._ticks_per_step, self._last_tick = task.ticks_per_step, file.scenario.ticks
        columns = self.actions.always_allowed + len(state.actions)
        self.allowed = np.ones((*state.robots.shape, columns), np.bool_)
        self._allowed_by_row = self.allowed.reshape(state.rewards.size, columns)
        self._ended = np.zeros(len(state.worlds), np.bool_)
        self._endings = np.zeros(len(state.worlds), np.int64)
        self._is_users_game = file.scenario.game.endswith(".py")
        self._waiting = self._ended.nonzero()[0]
        """The worlds that ended in the last step, and restart in this one."""

    def restart(self, fresh: Ints, seeds: Ints | None, out: Step) -> None:
        """`seeds` has one for each of the shard's worlds."""
        if seeds is not None:
            self.state.worlds["seed"][fresh] = seeds[fresh]
            self.state.worlds["episode"][fresh] = -1
        self.simulation.reset(fresh)
        self._waiting = np.setdiff1d(self._waiting, fresh)
        self._observe(out)

    def step(self, actions: NDArray[Any], autoreset: str, out: Step) -> None:
        state, simulation = self.state, self.simulation
        self.actions.give(actions, self._allowed_by_row, state.orders)
        self._ended.fill(False)
        if len(self._waiting):
            self._ended[self._waiting] = True
        any_ended = False
        for _ in range(self._ticks_per_step):
            simulation.switch()
            simulation.advance()
            tally = (self._ended, out.rewards, out.terminated, out.truncated, self._endings)
            if count := _collect(
                state.worlds, state.robots, state.rewards, self._last_tick, *tally
            ):
                # Now, because a world ticks on until the step is over.
                for column, values in enumerate(state.outcomes.values()):
                    out.outcomes[self._endings[:count], column] = values[self._endings[:count]]
                any_ended = True
        fresh, self._waiting = self._waiting, self._waiting[:0]
        if any_ended:
            self._ended[fresh] = False
            ended = self._ended.nonzero()[0]
            if autoreset == "NextStep":
                self._waiting = ended
            elif autoreset == "SameStep":
                self.generator.write(out.final_observations, ended)
                fresh = ended
        if len(fresh):
            simulation.reset(fresh)
        self._observe(out)

    def _observe(self, out: Step) -> None:
        self.generator.write(out.observations, self.state.everywhere)
        out.alive[:] = self.state.robots["active"]
        for column, action in enumerate(self.state.actions.values(), self.actions.always_allowed):
            np.logical_and(action.allowed, out.alive, out=self.allowed[:, :, column])
        out.allowed[:] = self.allowed
        if self._is_users_game:
            self._check_numbers(out)

    def _check_numbers(self, out: Step) -> None:
        """One NaN would ruin a training run without a word."""
        if not (np.isfinite(out.rewards).all() and np.isfinite(out.observations).all()):
            columns = self.generator.columns.items()
            bad = [n for n, part in columns if not np.isfinite(out.observations[..., part]).all()]
            where = ", ".join(bad) or "the rewards"
            raise InputError(f"{self.state.scenario.game}: made NaN or infinity in {where}.")


@kernel
def _collect(
    worlds: Rows[World],
    robots: Batch[Robot],
    rewards: Floats,
    last_tick: int,
    ended: Mask,
    earned: Singles,
    terminated: Mask,
    truncated: Mask,
    endings: Ints,
) -> int:
    """Add up a tick's rewards in the worlds that are still playing, and list those that end."""
    count = 0
    for w, world in enumerate(worlds):
        if not ended[w]:
            anyone_left = False
            for r, robot in enumerate(robots[w]):
                earned[w, r] += rewards[w, r]
                anyone_left |= robot.active
            over = world.over or not anyone_left
            if over or world.tick >= last_tick:
                terminated[w, :], truncated[w, :] = over, not over
                ended[w] = world.over = True
                endings[count] = w
                count += 1
    return count
