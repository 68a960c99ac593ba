"""Reads TOML into settings, and explains what is wrong with a file in its own terms."""

import difflib
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, inspect

from mrtable import configs
from mrtable.mr_core.errors import InputError

MAX_FILE_BYTES = 2_000_000

# Every number has bounds, which also keeps out TOML's nan and inf.
Coordinate = Annotated[float, Meta(ge=-10, le=10)]
Place = tuple[Coordinate, Coordinate]
Outline = Annotated[tuple[Place, ...], Meta(min_length=3, max_length=200)]
Speed = Annotated[float, Meta(ge=-2, le=2, description="table metres a second")]
Length = Annotated[float, Meta(ge=0.0001, le=10)]
Extent = Annotated[float, Meta(ge=0.1, le=10)]
Angle = Annotated[float, Meta(ge=-7, le=7, description="radians")]
Share = Annotated[float, Meta(ge=0, le=1)]
Seconds = Annotated[float, Meta(ge=0, le=1e6)]
Delay = Annotated[float, Meta(ge=0, le=0.3, description="seconds")]
RobotId = Annotated[int, Meta(ge=0, le=586)]
Version = Annotated[int, Meta(ge=1, le=1, description="a later version needs a newer mrtable")]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


Loaded = TypeVar("Loaded", bound=Settings)


def shipped_names(kind: str) -> list[str]:
    """`kind` is "scenario", "rig" or "profile"."""
    return sorted(path.stem for path in _shipped_folder(kind).glob("*.toml"))


def find_file(name: str | Path, kind: str, folder: Path = Path()) -> Path:
    """The shipped file with this name, or else the user's file, relative to `folder`."""
    if name in shipped_names(kind):
        return _shipped_folder(kind) / f"{name}.toml"
    if not (folder / name).is_file():
        raise InputError(
            f"There is no {kind} file {folder / name}, and no shipped {kind} has that name. "
            + suggest(str(name), shipped_names(kind))
        )
    return folder / name


def load(path: Path, schema: type[Loaded]) -> Loaded:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES:,} bytes.")
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}.") from None
    except RecursionError:
        raise InputError(f"{path}: its brackets are nested too deeply.") from None
    if not document:
        raise InputError(f"{path}: empty. Check that it was saved.")
    return convert(document, schema, f"{path}: ")


def convert(document: dict[str, Any], schema: type[Loaded], where: str) -> Loaded:
    """`where` opens the message of the InputError, which goes on with the key."""
    try:
        return msgspec.convert(document, schema)
    except msgspec.ValidationError as error:
        raise InputError(where + _explain(str(error), document, schema)) from None


def suggest(found: str, choices: Iterable[str]) -> str:
    by_lower = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(found.lower(), by_lower, n=1)
    if close:
        return f'Did you mean "{by_lower[close[0]]}"?'
    return f"Choose from: {', '.join(by_lower.values())}." if by_lower else "Remove it."


def _shipped_folder(kind: str) -> Path:
    return Path(configs.__file__).parent / f"{kind}s"


def _explain(complaint: str, document: dict[str, Any], schema: type[Settings]) -> str:
    problem, _, location = complaint.partition(" - at `$")
    key = location.strip(".`")
    found, expected = _follow(key, document, inspect.type_info(schema))
    named = re.fullmatch(r"Object (contains unknown|missing required) field `(.*)`", problem, re.S)
    if named and isinstance(expected, inspect.StructType):
        full_key = f"{key}.{named[2]}".lstrip(".")
        if named[1] == "missing required":
            return f"{full_key}: missing. Add this key."
        return f"{full_key}: unknown key. " + suggest(named[2], (f.name for f in expected.fields))
    shown = msgspec.json.encode(found).decode() if isinstance(found, str | bool) else str(found)
    shown = shown if len(shown) <= 60 else shown[:57] + "..."
    if isinstance(expected, inspect.LiteralType):
        return f"{key}: found {shown}. " + suggest(str(found), map(str, expected.values))
    return f"{key}: found {shown}. Give {_describe(expected)}."


def _follow(key: str, found: Any, expected: inspect.Type) -> tuple[Any, inspect.Type]:
    """The value at a key such as `robots[0].pose`, and the type that belongs there."""
    for name, index in re.findall(r"(\w+)|\[(\d+)\]", key):
        if isinstance(expected, inspect.StructType):
            expected = next(field.type for field in expected.fields if field.name == name)
        elif isinstance(expected, inspect.TupleType):
            expected = expected.item_types[int(index)]
        elif isinstance(expected, inspect.VarTupleType):
            expected = expected.item_type
        found = found[name or int(index)]
        if isinstance(expected, inspect.UnionType) and expected.includes_none:
            expected = expected.types[0]
    return found, expected


def _describe(expected: inspect.Type) -> str:
    match expected:
        case inspect.Metadata(type=inner, extra_json_schema={"description": note}):
            return f"{_describe(inner)} ({note})"
        case inspect.FloatType(ge=low, le=high) | inspect.IntType(ge=low, le=high):
            number = "a whole number" if isinstance(expected, inspect.IntType) else "a number"
            return number if low is None or high is None else f"{number} from {low:g} to {high:g}"
        case inspect.BoolType():
            return "true or false"
        case inspect.StrType():
            return "text in quotes"
        case inspect.TupleType(item_types=items):
            return f"a list of {len(items)} numbers"
        case inspect.VarTupleType(item_type=inspect.StructType(), max_length=most):
            return f"up to {most} tables, each under a heading in [[double brackets]]"
        case inspect.VarTupleType(item_type=item, min_length=least, max_length=most):
            return f"a list of {least or 0} to {most} items, each {_describe(item)}"
        case inspect.UnionType(types=choices):
            return ", or ".join(map(_describe, choices))
        case inspect.DictType(value_type=value) if not isinstance(value, inspect.AnyType):
            return f"a table whose values are each {_describe(value)}"
    return "a table, under a heading in [single brackets]"
