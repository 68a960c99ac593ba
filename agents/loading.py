"""Finds the agent that a name or a file stands for."""

import importlib
import itertools
import sys
import traceback
import types
from collections.abc import Callable
from pathlib import Path

from mrtable.agents import Command, View
from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.toml import suggest

Act = Callable[[View], Command]

NAMES = ("builtin", "idle")
_BUILTIN_FOR_GAME = {"rescue": "rescuer"}
_module_numbers = itertools.count()


def load_agent(name: str, game: str) -> Act:
    """A new agent. Each gets its own copy of a file, so globals are one robot's memory."""
    if name == "idle":
        return lambda _: Command.stop()
    if name == "builtin":
        module = _BUILTIN_FOR_GAME.get(game, "wanderer")
        return _act_of(importlib.import_module(f"mrtable.agents.builtin.{module}"), name)
    path = Path(name)
    if not path.is_file():
        raise InputError(
            f"--agent: there is no file {path}. Give a file, or a name. " + suggest(name, NAMES)
        )
    try:
        return _act_of(_run_file(path.resolve()), name)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{path} failed to load:\n{describe_failure(error)}") from None


def describe_failure(error: BaseException) -> str:
    """The traceback without this project's frames, which are no help to an agent's author."""
    frames = [
        traceback.FrameSummary(frame.f_code.co_filename, line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_globals.get("__name__", "").startswith(("mrtable.", "importlib"))
    ]
    return "".join(traceback.format_list(frames) + traceback.format_exception_only(error)).rstrip()


def _run_file(path: Path) -> types.ModuleType:
    module = types.ModuleType(f"agent_{next(_module_numbers)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    # Last, so that a user's `random.py` or `serial.py` cannot replace a library.
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
    return module


def _act_of(module: types.ModuleType, name: str) -> Act:
    owner = module.Agent() if hasattr(module, "Agent") and not hasattr(module, "act") else module
    act: Act | None = getattr(owner, "act", None)
    if not callable(act):
        raise InputError(f"{name}: has no `def act(view)`, nor a class `Agent` with one. Add it.")
    return act
