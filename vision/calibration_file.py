"""The JSON file that holds a camera calibration."""

import contextlib
import json
import math
import os
from pathlib import Path
from typing import Annotated

import msgspec

from mrtable.mr_core.errors import InputError

VERSION = 1
_REMEDY = "Correct it, or make a new one with `mrtable calibrate screen`."

Triple = tuple[float, float, float]
_Pixels = Annotated[int, msgspec.Meta(gt=0)]
_Metres = Annotated[float, msgspec.Meta(gt=0)]


class _Versioned(msgspec.Struct, frozen=True):
    version: Annotated[int, msgspec.Meta(ge=1)]


class CalibrationFile(_Versioned, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    image_size: tuple[_Pixels, _Pixels]
    camera_matrix: tuple[Triple, Triple, Triple]
    dist_coeffs: tuple[float, float, float, float, float]
    rvec: Triple | None = None
    tvec: Triple | None = None
    screen_size_m: tuple[_Metres, _Metres] | None = None

    def __post_init__(self) -> None:
        (fx, skew, _), (below_fx, fy, _), last_row = self.camera_matrix
        if not (fx > 0 and fy > 0 and skew == below_fx == 0 and last_row == (0, 0, 1)):
            raise ValueError(
                "`camera_matrix` must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]] with fx and fy "
                f"above 0, but is {[list(row) for row in self.camera_matrix]}"
            )
        if (self.rvec is None) != (self.tvec is None):
            raise ValueError("`rvec` and `tvec` go together, but only one of them is given")


def read_calibration(path: Path) -> CalibrationFile:
    try:
        document = _parse(path)
        # The version comes first, since a newer file may have keys that this one lacks.
        version = msgspec.convert(document, _Versioned).version
        if version > VERSION:
            raise InputError(
                f"{path}: `version` is {version}, but this mrtable reads version {VERSION}. "
                "Upgrade mrtable, or make a new file with `mrtable calibrate screen`."
            )
        return msgspec.convert(document, CalibrationFile)
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {str(error).replace('`$.', '`')}. {_REMEDY}") from None


def _parse(path: Path) -> object:
    try:
        # Unlike msgspec, this parser takes NaN and Infinity, so their key can be named.
        document = json.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise InputError(
            f"{path}: no such calibration file. Make it with `mrtable calibrate screen`."
        ) from None
    except OSError as error:
        raise InputError(
            f"{path}: cannot read the calibration ({error.strerror}). Check the path."
        ) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not a JSON calibration ({error}). {_REMEDY}") from None
    if isinstance(document, dict):
        for key, value in document.items():
            if not _is_finite(value):
                raise InputError(f"{path}: `{key}` must be finite, but is {value}. {_REMEDY}")
    return document


def _is_finite(value: object) -> bool:
    if isinstance(value, list):
        return all(map(_is_finite, value))
    return not isinstance(value, float) or math.isfinite(value)


def write_calibration(path: Path, calibration: CalibrationFile) -> None:
    """Replaces the file in one step, so a failure leaves the old one whole."""
    draft = path.parent / f".{path.name}.{os.getpid()}.tmp"
    try:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(calibration)) + b"\n")
        draft.replace(path)
    except OSError as error:
        with contextlib.suppress(OSError):
            draft.unlink()
        raise InputError(
            f"{path}: cannot write the calibration ({error.strerror}). "
            "Name a file in a folder that exists and can be written to."
        ) from None
