"""Reads the wind files of OpenFOAM (as ParaView exports them) and GADEN, in their own units."""

import csv
import gzip
import math
import re
import zlib
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.records import Floats

MAX_BYTES = 200_000_000
MAX_NUMBER = 1e9
HEADER_LINES = 20

_GZIP = b"\x1f\x8b"
_BINARY_HEADER = re.compile(rb"(.\0\0\0){2}", re.DOTALL)
_GRIDDED_NAME = re.compile(r"_[UVW](?=(\.gz)?$)")
# Without case or punctuation, so "Points:0" and "Points_0" are one name.
_PLACE_COLUMNS = ("points0 points1 points2", "pointsx pointsy pointsz", "x y z")
_WIND_COLUMNS = ("u0 u1 u2", "ux uy uz", "velocity0 velocity1 velocity2", "u v w")


class Cloud(NamedTuple):
    """Rows of x, y and z."""

    places: Floats
    velocity: Floats


class Block(NamedTuple):
    """Cubic cells."""

    corner: Floats
    cell: float
    velocity: Floats
    """By layer, row, column, and x, y, z."""


def read_wind(path: Path, occupancy: Path) -> Cloud | Block:
    """Only gridded and binary files need `occupancy`. An InputError starts with the file."""
    content = _content(path)
    if _GRIDDED_NAME.search(path.name):
        corner, cell, counts = _read_occupancy(occupancy, path)
        names = [_GRIDDED_NAME.sub(f"_{part}", path.name) for part in "UVW"]
        parts = [_read_component(path.with_name(name), counts) for name in names]
        return Block(corner, cell, np.stack(parts, axis=-1))
    if _BINARY_HEADER.match(content):
        corner, cell, counts = _read_occupancy(occupancy, path)
        return Block(corner, cell, _read_binary(path, content, counts))
    return _read_csv(path, _text(path, content).splitlines())


def _content(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise InputError(f"{path}: no such file. Give its path from the scenario's folder.")
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == _GZIP else file
            content = stream.read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{path}: its gzip data is damaged or cut short. Copy it again.") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    if len(content) > MAX_BYTES:
        raise InputError(
            f"{path}: unpacked, it is past the limit of {MAX_BYTES:,} bytes. Export fewer points."
        )
    if not content.strip():
        raise InputError(f"{path}: empty. Export it again.")
    return content


def _text(path: Path, content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it again as UTF-8.") from None


def _number(text: str, path: Path, line: int, mark: str = ".") -> float:
    """`mark` is accepted as a decimal mark, besides the point."""
    try:
        if abs(value := float(text.replace(mark, "."))) <= MAX_NUMBER:
            return value
    except ValueError:
        pass
    raise InputError(
        f'{path}: line {line}: found "{text[:40]}" where a number up to {MAX_NUMBER:g} belongs.'
    )


def _read_csv(path: Path, lines: list[str]) -> Cloud:
    values = array("d")
    try:
        header, delimiter, width, columns = _find_header(path, lines)
        mark = "." if delimiter == "," else ","
        for line, row in _rows(lines, header, delimiter):
            if len(row) < width or any(map(str.strip, row[width:])):
                raise InputError(
                    f"{path}: line {line}: {len(row)} values under {width} headings. "
                    "The file is damaged or cut short."
                )
            values.extend([_number(row[k], path, line, mark) for k in columns])
    except csv.Error as error:
        raise InputError(f"{path}: not valid CSV: {error}.") from None
    if not values:
        raise InputError(f"{path}: has headings but no points. Export it again.")
    table = np.array(values).reshape(-1, 6)
    if 2 * len(np.unique(table[:, :3], axis=0)) <= len(table):
        raise InputError(f"{path}: its points repeat. Export each time to a file of its own.")
    return Cloud(table[:, :3], table[:, 3:])


def _rows(lines: list[str], skipped: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        if any(map(str.strip, row)) and not row[0].startswith("# "):
            yield skipped + reader.line_num, row


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, int, list[int]]:
    """Its line, its delimiter, how many headings it has, and the columns of place and wind."""
    for line, text in enumerate(lines[:HEADER_LINES], 1):
        for delimiter in ",;\t":
            row = next(csv.reader([text.rstrip(delimiter)], delimiter=delimiter), [])
            names = [re.sub(r"[\W_]", "", name.lower()) for name in row]
            wanted = _named(names, _PLACE_COLUMNS) + _named(names, _WIND_COLUMNS)
            if len(wanted) < 6:
                continue
            if twice := [row[names.index(name)] for name in wanted if names.count(name) > 1]:
                raise InputError(f'{path}: line {line}: two columns are "{twice[0]}". Remove one.')
            return line, delimiter, len(names), [names.index(name) for name in wanted]
    raise InputError(
        f"{path}: needs columns named Points:0, Points:1, Points:2, U:0, U:1 and U:2, "
        f"but starts with {''.join(lines[:1])[:80]!r}."
    )


def _named(names: list[str], choices: tuple[str, ...]) -> list[str]:
    return next((triple for triple in map(str.split, choices) if set(triple) <= set(names)), [])


def _read_occupancy(path: Path, wind: Path) -> tuple[Floats, float, tuple[int, ...]]:
    """The lowest corner, the cell, and how many cells there are in x, y and z."""
    if not path.is_file():
        raise InputError(
            f"{wind}: needs GADEN's occupancy file to place its cells, and there is no {path}. "
            "Name it in wind.occupancy."
        )
    lines = _text(path, _content(path)).splitlines()[:4]
    header = {
        words[0]: [_number(word, path, line) for word in words[1:]]
        for line, words in enumerate(map(str.split, lines), 1)
        if words and words[0].startswith("#")
    }
    corner, counts, cell = (
        header.get(key, []) for key in ("#env_min(m)", "#num_cells", "#cell_size(m)")
    )
    if (len(corner), len(counts), len(cell)) != (3, 3, 1) or min(counts) < 1 or cell[0] < 1e-9:
        raise InputError(
            f"{path}: its first four lines must give #env_min(m) x y z, #num_cells nx ny nz "
            "and #cell_size(m) h, with sizes above zero."
        )
    return np.array(corner), cell[0], tuple(map(int, counts))


def _read_component(path: Path, counts: tuple[int, ...]) -> Floats:
    """For each layer, a line of values along y for each x, and then a semicolon."""
    columns, rows, layers = counts
    values = array("d")
    for line, text in enumerate(_text(path, _content(path)).splitlines(), 1):
        words = [] if text.startswith("#") else text.replace(";", " ").split()
        if words and len(words) != rows:
            raise InputError(
                f"{path}: line {line}: {len(words)} values, but the occupancy file has {rows} "
                "cells in y. One is damaged, or they are of different scenes."
            )
        values.extend([_number(word, path, line) for word in words])
    _check_count(path, len(values), math.prod(counts), "values")
    return np.array(values).reshape(layers, columns, rows).swapaxes(1, 2)


def _read_binary(path: Path, content: bytes, counts: tuple[int, ...]) -> Floats:
    """Two int32 of version, then three float32 for each cell, with x changing fastest."""
    _check_count(path, len(content), 8 + 12 * math.prod(counts), "bytes")
    velocity = np.frombuffer(content, "<f4", offset=8).reshape(*counts[::-1], 3)
    if not (np.isfinite(velocity).all() and abs(velocity).max() <= MAX_NUMBER):
        raise InputError(f"{path}: holds values that are not speeds. The file is damaged.")
    return velocity.astype(float)


def _check_count(path: Path, found: int, expected: int, things: str) -> None:
    if found != expected:
        raise InputError(
            f"{path}: {found:,} {things}, but the occupancy file's cells need {expected:,}. "
            "It is cut short, or they are of different scenes."
        )
