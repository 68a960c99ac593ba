"""Runs on the emulated rig, and the installed command."""

import subprocess
import sys
from pathlib import Path

from mrtable.app.live.wiring import open_table
from mrtable.app.options import RunOptions

MRTABLE = str(Path(sys.executable).with_name("mrtable"))


def mrtable(*arguments, **options):
    command = [MRTABLE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def agent_file(folder, answer):
    text = f"from mrtable.agents import *\n\ndef act(view):\n    return {answer}\n"
    return write(folder / "agent.py", text)


def emulated_loop(stack, folder, scenario, answer, rig="emulated"):
    options = RunOptions(
        str(write(folder / "scenario.toml", scenario)),
        rig=str(rig),
        agents=[str(agent_file(folder, answer))],
        headless=True,
        fast=True,
    )
    return open_table(options, stack)


def run_for(loop, seconds):
    return [loop.tick() for _ in range(round(seconds * loop.table.state.scenario.rate))]
