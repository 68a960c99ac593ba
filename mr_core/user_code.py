"""Runs a user's Python file, and reports its failures in the user's own lines."""

import sys
import traceback
import types
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mrtable.mr_core.errors import InputError

_USER_FOLDERS: set[str] = set()


def run_file(path: Path, module_name: str) -> types.ModuleType:
    module = types.ModuleType(module_name)
    module.__file__ = str(path.resolve())
    sys.modules[module_name] = module
    # Last, so that a user's `random.py` or `serial.py` cannot replace a library.
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)
        _USER_FOLDERS.add(folder)
    try:
        exec(compile(path.read_bytes(), module.__file__, "exec"), module.__dict__)
    except (Exception, SystemExit) as error:
        del sys.modules[module_name]
        raise InputError(f"{path} failed to load:\n{describe_failure(error)}") from None
    return module


@contextmanager
def private_imports(folder: Path) -> Iterator[None]:
    """What is imported from the folder meanwhile is forgotten, so that no other file shares it."""
    known, search_path = set(sys.modules), list(sys.path)
    sys.path[:] = [entry for entry in sys.path if entry not in _USER_FOLDERS]
    try:
        yield
    finally:
        sys.path[:] = dict.fromkeys(search_path + sys.path)
        for name in set(sys.modules) - known:
            module, top = sys.modules[name], folder.resolve() / name.partition(".")[0]
            places = [getattr(module, "__file__", None), *vars(module).get("__path__", ())]
            if any(
                p and (Path(p).is_relative_to(top) or Path(p).with_suffix("") == top)
                for p in places
            ):
                del sys.modules[name]


def describe_failure(error: BaseException) -> str:
    """The traceback without this project's frames, which are no help to the file's author."""
    frames = [
        traceback.FrameSummary(frame.f_code.co_filename, line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_globals.get("__name__", "").startswith(("mrtable.", "importlib"))
    ]
    return "".join(traceback.format_list(frames) + traceback.format_exception_only(error)).rstrip()
