"""Times each stage of a live tick, on the emulated rig and in the shipped rescue town.

Run it with nothing else running: python benchmarks/tick.py
"""

import gc
import tempfile
from contextlib import ExitStack
from pathlib import Path

from mrtable.app.live.wiring import open_table
from mrtable.app.options import RunOptions
from mrtable.mr_core.files.toml import find_file

SECONDS = 30
TICK_MS = 1000 / 30
SHIPPED_ROBOTS = 6


def measure(robots: int, folder: Path) -> dict[str, dict[str, float]]:
    extra = "".join(f"\n[[robots]]\nid = {k}\n" for k in range(SHIPPED_ROBOTS, robots))
    scenario = folder / f"rescue-{robots}.toml"
    scenario.write_text(find_file("rescue", "scenario").read_text() + extra)
    options = RunOptions(str(scenario), "emulated", seconds=SECONDS, headless=True, fast=True)
    with ExitStack() as stack:
        loop = open_table(options, stack)
        gc.freeze()
        while not loop.finished:
            loop.tick()
    stages = loop.stopwatch.stages()
    emulator = {"emulator: robots": stages.pop("waiting"), "emulator: photo": stages.pop("camera")}
    return stages | {"**controller**": loop.stopwatch.controller()} | emulator


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        few, many = (measure(robots, Path(folder)) for robots in (6, 22))
    print("| Stage | 6 robots, ms (p50 / p99) | 22 robots | 22 robots, share of a 30 Hz tick |")
    print("|---|---|---|---|")
    for stage in few:
        cells = [f"{run[stage]['p50']:.2f} / {run[stage]['p99']:.2f}" for run in (few, many)]
        print(f"| {stage} | {cells[0]} | {cells[1]} | {many[stage]['p50'] / TICK_MS:.1%} |")


if __name__ == "__main__":
    main()
