"""Finds the rules that a scenario names: one of ours, or the user's own file.

A game is a module with `layers(state, rules)` and, if it has settings, a class `Rules`.
"""

import hashlib
import importlib
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType

from mrtable.mr_core.errors import InputError, prefixed
from mrtable.mr_core.files.loading import ScenarioFile
from mrtable.mr_core.files.toml import Settings, convert, suggest
from mrtable.mr_core.user_code import run_file
from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import State

GAMES = ("free", "navigate", "rescue", "search")

Game = Callable[[State], Iterable[Layer]]


def load_game(file: ScenarioFile) -> Game:
    name = file.scenario.game
    if name == "free":
        convert(file.scenario.rules, Settings, "rules.")
        return lambda _: []
    with prefixed("game: "):
        if name in GAMES:
            module = importlib.import_module(f"mrtable.games.{name}")
        elif name.endswith(".py"):
            module = _users_game(file.path.parent / name, file.trusted)
        else:
            raise InputError(f'found "{name}", which is no .py file. {suggest(name, GAMES)}')
    rules = convert(file.scenario.rules, getattr(module, "Rules", Settings), "rules.")
    return lambda state: _checked(module.layers(state, rules), name)


def _checked(layers: object, game: str) -> list[Layer]:
    if not isinstance(layers, list) or not all(isinstance(layer, Layer) for layer in layers):
        raise InputError(f"game: `layers` in {game} returned {layers!r}. Return a list of Layers.")
    return layers


def _users_game(path: Path, trusted: bool) -> ModuleType:
    if not path.is_file():
        raise InputError(f"there is no file {path}. Give its path from the scenario's folder.")
    if not trusted:
        raise InputError(
            f"{path} is a program, which could do anything on this computer. If it is yours or "
            "you trust it, add --trust (in Python, trust=True)."
        )
    # One module for each text of the file, so that its kernels are compiled once and cached.
    name = "game_" + hashlib.sha256(bytes(path.resolve()) + path.read_bytes()).hexdigest()[:16]
    module = sys.modules.get(name) or run_file(path, name)
    if not callable(getattr(module, "layers", None)):
        raise InputError(f"{path} has no `def layers(state, rules)`. Add it.")
    return module
