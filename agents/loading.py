"""Finds the agent that a name or a file stands for."""

import importlib
import itertools
import types
from collections.abc import Callable
from pathlib import Path

from mrtable.agents import Command, View
from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.scenario import Scenario
from mrtable.mr_core.files.toml import suggest
from mrtable.mr_core.user_code import describe_failure, private_imports, run_file

Act = Callable[[View], Command]

_MODULES = {"gas-seeker": "gas_seeker", "radiation-seeker": "radiation_seeker"}
NAMES = ("builtin", "idle", *_MODULES)
_module_numbers = itertools.count()


def load_agent(name: str, scenario: Scenario) -> Act:
    """A new agent. Each gets its own copy of a file, so globals are one robot's memory."""
    if name == "idle":
        return lambda _: Command.stop()
    if name in NAMES:
        module = _MODULES.get(name) or _builtin_for(scenario)
        return _act_of(importlib.import_module(f"mrtable.agents.builtin.{module}"), name)
    path = Path(name)
    if not path.is_file():
        raise InputError(
            f"--agent: there is no file {path}. Give a file, or a name. " + suggest(name, NAMES)
        )
    with private_imports(path.parent):
        return _act_of(run_file(path, f"agent_{next(_module_numbers)}"), name)


def _builtin_for(scenario: Scenario) -> str:
    if scenario.game == "search":
        return "radiation_seeker" if scenario.radiation else "gas_seeker"
    return {"navigate": "navigator", "rescue": "rescuer"}.get(scenario.game, "wanderer")


def _act_of(module: types.ModuleType, name: str) -> Act:
    try:
        owner = (
            module.Agent() if hasattr(module, "Agent") and not hasattr(module, "act") else module
        )
    except Exception as error:
        raise InputError(f"{name}: Agent() failed:\n{describe_failure(error)}") from None
    act: Act | None = getattr(owner, "act", None)
    if not callable(act):
        raise InputError(f"{name}: has no `def act(view)`, nor a class `Agent` with one. Add it.")
    return act
