"""Agent-steps per CPU second through `vector_env(...).step`, against VMAS in the same run.

Needs the benchmark group: uv run --group benchmark python benchmarks/training.py

Each step covers 0.1 s and includes observations, rewards and, on our side, resets. Both sides
get random actions made in advance, one thread, and their own best batch size.
"""

import itertools
import statistics
import time
from collections.abc import Callable

import numpy as np
import torch
import vmas

from mrtable.agents.rl import vector_env

ROUNDS = 5
OUR_BATCHES = (128, 512, 2048)
VMAS_BATCHES = (1024, 2048, 4096, 8192, 16384)
VMAS_12 = {"n_agents": 12, "n_lidar_rays": 16}
CASES = [
    ("navigate", {"robots": 12, "rays": 16}, VMAS_12, 30),
    ("navigate", {"robots": 4, "rays": 12}, {}, 10),
    ("rescue", {"robots": 12}, VMAS_12, 3),
]

Measure = Callable[[], float]


def ours(task: str, worlds: int, options: dict) -> Measure:
    """A measurement is one whole episode, since a fire or a plume costs more as it grows."""
    env = vector_env(task, worlds=worlds, ticks_per_step=3, threads=1, **options)
    env.reset(seed=0)
    rng = np.random.default_rng(0)
    actions = itertools.cycle(rng.uniform(-1, 1, (37, *env.action_space.shape)).astype(np.float32))
    steps = env.arena.scenario.ticks // 3 + 1
    env.step(next(actions))
    return timed(lambda: env.step(next(actions)), steps, env.num_envs)


def theirs(worlds: int, options: dict) -> Measure:
    env = vmas.make_env("navigation", num_envs=worlds, device="cpu", seed=0, **options)
    actions = itertools.cycle([env.get_random_actions() for _ in range(7)])
    env.step(next(actions))
    return timed(lambda: env.step(next(actions)), 16384 // worlds + 2, worlds * env.n_agents)


def timed(step: Callable[[], object], steps: int, agents: int) -> Measure:
    def measure() -> float:
        start = time.process_time()
        for _ in range(steps):
            step()
        return steps * agents / (time.process_time() - start)

    return measure


def best(candidates: dict[int, Measure]) -> tuple[int, Measure]:
    return max(candidates.items(), key=lambda candidate: candidate[1]())


def main() -> None:
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    print("| Task | Ours (worlds) | VMAS navigation (worlds) | Ratio | Target |")
    print("|---|---|---|---|---|")
    peers: dict[int, tuple[int, Measure]] = {}
    for task, options, peer_options, target in CASES:
        our_worlds, our = best({n: ours(task, n, options) for n in OUR_BATCHES})
        if id(peer_options) not in peers:
            peers[id(peer_options)] = best({n: theirs(n, peer_options) for n in VMAS_BATCHES})
        their_worlds, their = peers[id(peer_options)]
        rounds = [(our(), their()) for _ in range(ROUNDS)]
        our_rate, their_rate = (statistics.median(rates) for rates in zip(*rounds, strict=True))
        name = ", ".join([f"`{task}`", *(f"{count} {key}" for key, count in options.items())])
        print(
            f"| {name} | {our_rate / 1000:,.0f} k ({our_worlds}) | {their_rate / 1000:,.0f} k "
            f"({their_worlds}) | {our_rate / their_rate:.1f}x | {target}x |",
            flush=True,
        )


if __name__ == "__main__":
    main()
