"""Typed arrays of records.

A `Record` class lists fields; an array of it is a numpy structured array. Kernels read
`robots[world, row].x`, and numpy code reads the same memory as `robots["x"]`. One array per
subject keeps a call from Python cheap, whatever the number of fields.
"""

import functools
import typing
from collections.abc import Iterator
from typing import Any, Protocol, TypeVar, cast, overload

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]


class Record:
    """Fields are float, int, bool, another record or `Annotated[Floats, length]`."""


Row = TypeVar("Row", bound=Record)


class Rows(Protocol[Row]):
    """One axis of records."""

    @overload
    def __getitem__(self, key: int) -> Row: ...
    @overload
    def __getitem__(self, key: str) -> NDArray[Any]: ...
    @overload
    def __getitem__(self, key: slice) -> "Rows[Row]": ...
    def __setitem__(self, key: int, value: Row) -> None: ...
    def __iter__(self) -> Iterator[Row]: ...
    def __len__(self) -> int: ...


class Batch(Protocol[Row]):
    """Records by world, then by row."""

    @property
    def shape(self) -> tuple[int, int]: ...
    @overload
    def __getitem__(self, key: int) -> Rows[Row]: ...
    @overload
    def __getitem__(self, key: tuple[int, int]) -> Row: ...
    @overload
    def __getitem__(self, key: str) -> NDArray[Any]: ...
    def __setitem__(self, key: Any, value: Any) -> None: ...
    def __len__(self) -> int: ...


def new_rows(record: type[Row], count: int, /, **fields: Any) -> Rows[Row]:
    """Zeroed records, with the named fields filled in."""
    return cast(Rows[Row], _filled(record, (count,), fields))


def new_batch(record: type[Row], worlds: int, count: int, /, **fields: Any) -> Batch[Row]:
    return cast(Batch[Row], _filled(record, (worlds, count), fields))


def values_of(rows: Rows[Row], *fields: str) -> list[Any]:
    """For each record, a tuple of these fields as Python values."""
    return list(zip(*(rows[name].tolist() for name in fields), strict=True))


def _filled(record: Any, shape: tuple[int, ...], fields: dict[str, Any]) -> NDArray[Any]:
    array = np.zeros(shape, _dtype(record))
    for name, value in fields.items():
        array[name] = value
    return array


@functools.cache
def _dtype(kind: Any) -> np.dtype[Any]:
    if typing.get_origin(kind) is typing.Annotated:
        return np.dtype((np.float64, kind.__metadata__))
    if issubclass(kind, Record):
        hints = typing.get_type_hints(kind, include_extras=True)
        return np.dtype([(name, _dtype(hint)) for name, hint in hints.items()], align=True)
    return np.dtype({float: "f8", int: "i8", bool: "?"}[kind])
