"""`mrtable run` and `mrtable demo`."""

import dataclasses
import gc
import itertools
import json
import sys
from contextlib import ExitStack, redirect_stdout
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from mrtable.app.live.devices import memory_screen
from mrtable.app.live.emulator import Emulator
from mrtable.app.live.loop import Loop
from mrtable.app.live.report import in_words, summarise
from mrtable.app.live.wiring import open_table
from mrtable.app.options import RunOptions
from mrtable.display.window import has_screen
from mrtable.mr_core.errors import InputError

HEADLESS_DEMO_S = 20.0


def demo(options: RunOptions) -> None:
    """With nothing to watch, it is short and leaves a picture."""
    if not options.headless and not has_screen():
        print("There is no screen, so this plays a short game headless.", file=sys.stderr)
        options = dataclasses.replace(options, headless=True)
    if options.headless:
        names = (Path(f"mrtable-demo{f'-{n}' if n > 1 else ''}.png") for n in itertools.count(1))
        options = dataclasses.replace(
            options,
            seconds=options.seconds or HEADLESS_DEMO_S,
            screenshot=options.screenshot or next(name for name in names if not name.exists()),
        )
    run(options)


def run(options: RunOptions) -> None:
    _check_picture_path(options.screenshot)
    interrupted = False
    with ExitStack() as stack:
        if options.as_json:
            stack.enter_context(redirect_stdout(sys.stderr))
        loop = open_table(options, stack)
        try:
            _play(loop)
        except KeyboardInterrupt:
            interrupted = True
        finally:
            if loop.physical:
                loop.physical.stop(loop.clock.now())
    summary = summarise(loop)
    print(json.dumps(summary) if options.as_json else in_words(summary))
    if options.screenshot:
        canvas = memory_screen(loop.screen.size_m if loop.screen else loop.scene().backdrop.size)
        if isinstance(loop.clock, Emulator):
            canvas.bodies = loop.clock.bodies
        canvas.show(loop.scene())
        canvas.save(options.screenshot)
        print(f"Saved the last picture as {options.screenshot}", file=sys.stderr)
    if interrupted:
        raise KeyboardInterrupt


def _play(loop: Loop) -> None:
    # A full collection of all that has been imported would take several ticks.
    gc.freeze()
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Playing", total=loop.table.state.scenario.ticks)
        while not loop.finished:
            loop.tick()
            progress.advance(task)


def _check_picture_path(path: Path | None) -> None:
    """Now, rather than after the game."""
    if path and path.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise InputError(f"--screenshot {path}: give a name that ends in .png or .jpg.")
    if path and not path.parent.is_dir():
        raise InputError(f"--screenshot {path}: there is no folder {path.parent}. Make it first.")
