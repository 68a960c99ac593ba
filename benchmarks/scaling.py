"""Threads, a single environment, memory and start-up. Run it with nothing else running."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc

import numpy as np

from mrtable.agents.rl import single_env, vector_env

STEPS = 101
ROUNDS = 7
READY = """
import time
start = time.perf_counter()
from mrtable.agents.rl import vector_env
env = vector_env({task!r}, worlds=64)
env.reset()
for _ in range(5):
    env.step(env.action_space.sample())
print(time.perf_counter() - start)
"""


def thread_gain(task: str, worlds: int, robots: int) -> float:
    envs = [vector_env(task, worlds=worlds, robots=robots, threads=threads) for threads in (1, 2)]
    shape = (7, *envs[0].action_space.shape)
    actions = np.random.default_rng(0).uniform(-1, 1, shape).astype(np.float32)

    def seconds(env) -> float:
        start = time.perf_counter()
        for step in range(STEPS):
            env.step(actions[step % len(actions)])
        return time.perf_counter() - start

    for env in envs:
        env.reset(seed=0)
    return statistics.median(seconds(envs[0]) / seconds(envs[1]) for _ in range(ROUNDS))


def single_steps_per_s(steps: int = 30_000) -> float:
    env = single_env("navigate")
    env.reset(seed=0)
    actions = np.random.default_rng(0).uniform(-1, 1, (steps, 2)).astype(np.float32)
    start = time.perf_counter()
    for action in actions:
        if any(env.step(action)[2:4]):
            env.reset()
    return steps / (time.perf_counter() - start)


def rescue_megabytes(worlds: int) -> float:
    tracemalloc.start()
    env = vector_env("rescue", worlds=worlds, robots=12)
    env.reset(seed=0)
    env.step(env.action_space.sample())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def seconds_until_ready(task: str) -> tuple[float, float]:
    """In a new process: with an empty cache, and then with the one that it left."""
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-c", READY.format(task=task)]
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        cold, warm = (float(subprocess.check_output(command, env=environment)) for _ in range(2))
    return cold, warm


def main() -> None:
    print("| Measure | Result |\n|---|---|")
    batches = ("navigate", 1024, 4), ("navigate", 4096, 4), ("navigate", 1024, 12)
    for task, worlds, robots in (*batches, ("rescue", 1024, 12)):
        gain = thread_gain(task, worlds, robots)
        print(f"| Two threads to one: `{task}`, {worlds} worlds of {robots} robots | {gain:.2f}x |")
    print(f'| `single_env("navigate")` | {single_steps_per_s():,.0f} steps a second |')
    sizes = ", ".join(f"{rescue_megabytes(worlds):.0f}" for worlds in (1024, 2048, 4096))
    print(f"| Peak allocation of 1024, 2048 and 4096 `rescue` worlds | {sizes} MB |")
    for task in ("navigate", "rescue"):
        cold, warm = seconds_until_ready(task)
        print(f"| From import to stepping `{task}` | {warm:.1f} s; first time {cold:.0f} s |")


if __name__ == "__main__":
    main()
