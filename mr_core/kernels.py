"""How functions are compiled with numba, and cached without ever running stale code."""

import ast
import functools
import hashlib
import math
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import caching, event

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    # All of fast math except assuming that NaN and infinity never occur.
    "fastmath": {"afn", "arcp", "contract", "nsz", "reassoc"},
    # Private to numba. Reference counting can cost 30 times a small helper's own work.
    # Without it nothing can allocate, so callers hand in scratch arrays.
    "_nrt": False,
}


def inline(function: Function) -> Function:
    """A helper, compiled into each kernel that calls it."""
    return cast(Function, numba.njit(function, forceinline=True, **_OPTIONS))


def outlined(function: Function) -> Function:
    """A large helper, compiled once and then called, which keeps compiling short."""
    return cast(Function, numba.njit(function, **_OPTIONS))


def inline_slice(function: Function) -> Function:
    """A helper that returns part of an array, which numba allows only if it is pasted in."""
    return cast(Function, numba.njit(function, inline="always", **_OPTIONS))


def kernel(function: Function) -> Function:
    """A function that Python calls. It releases the GIL and is cached on disk.

    numba's own cache misses edits to helpers, constants and records in other files, so the
    cache folder is named after the text of all the project's modules that the kernel can reach.
    """
    _announce_compiling()
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("mrtable")
    outer = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(Path(root, _fingerprint(function.__module__)))
    try:
        dispatcher = numba.njit(function, cache=True, **_OPTIONS)
    finally:
        numba.config.CACHE_DIR = outer
    dispatcher._cache._cache_file.__class__ = _FilesBySignature
    return cast(Function, dispatcher)


class _FilesBySignature(caching.IndexDataCacheFile):  # type: ignore[misc]
    """numba numbers a kernel's files in turn, so two processes that compile it at once for
    different arguments can take one number, and each then loads the other's code.
    """

    def save(self, key: Any, data: Any) -> None:
        name = self._data_name(int(hashlib.sha256(repr(key).encode()).hexdigest()[:12], 16))
        self._save_data(name, data)
        self._save_index(self._load_index() | {key: name})


@functools.cache
def _fingerprint(module: str) -> str:
    reached, waiting = {module}, [module]
    while waiting:
        found = set(_read_module(waiting.pop())[1]) - reached
        reached |= found
        waiting += found
    texts = [_read_module(name)[0] for name in sorted(reached)]
    return hashlib.sha256(b"\0".join(texts)).hexdigest()[:16]


@functools.cache
def _read_module(module: str) -> tuple[bytes, list[str]]:
    """A loaded module's text, and the modules of the same top package that it imports."""
    text = Path(sys.modules[module].__file__ or "").read_bytes()
    packages = {"mrtable", module.partition(".")[0]}
    return text, [
        name
        for name in _imported_names(text)
        if name.partition(".")[0] in packages and getattr(sys.modules.get(name), "__file__", None)
    ]


def _imported_names(text: bytes) -> Iterator[str]:
    for statement in ast.parse(text).body:
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom) and statement.module:
            yield statement.module
            yield from (f"{statement.module}.{alias.name}" for alias in statement.names)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and started.data["dispatcher"].targetoptions.get("_nrt") is False:
            self.said = True
            print("Compiling the simulation; later runs start at once.", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


@functools.cache
def _announce_compiling() -> None:
    event.register("numba:compile", _CompileNotice())


@inline
def is_finite(value: float) -> bool:
    """numba's `math.isfinite` subtracts the value from itself, which fast math may fold to zero."""
    return abs(value) < math.inf
