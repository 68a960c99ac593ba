"""`mrtable track`: the tags in an image, a folder of images, a video or a camera's view."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from mrtable.mr_core.clocks import WallClock
from mrtable.mr_core.errors import InputError
from mrtable.mr_core.ports import Image
from mrtable.vision import CameraModel
from mrtable.vision.capture import pictures_from
from mrtable.vision.detector import Detection
from mrtable.vision.opencv_sources import read_image
from mrtable.vision.survey import survey
from mrtable.vision.tag_geometry import check_tag_dimensions, measure_tags

_IMAGE_SUFFIXES = (".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")


class _Picture(NamedTuple):
    source: str
    grey: Image
    is_still: bool


class _Tag(msgspec.Struct, frozen=True, omit_defaults=True):
    id: int
    center_px: list[float]
    corners_px: list[list[float]]
    x: float | None = None
    y: float | None = None
    heading: float | None = None
    size_m: float | None = None
    size_ok: bool | None = None


def track(
    source: str,
    calibration: Path | None,
    as_json: bool,
    tag_size: float = 0.020,
    tag_height: float = 0.025,
) -> None:
    """Prints a line for each frame. Raises InputError for a bad source or calibration."""
    model = None if calibration is None else CameraModel.load(calibration)
    if model is not None:
        check_tag_dimensions(model, tag_size, tag_height)
    for number, picture in enumerate(_pictures(source, model.image_size if model else None)):
        if model is not None:
            model.check_image_size((picture.grey.shape[1], picture.grey.shape[0]))
        tags = [
            _describe(detection, model, tag_size, tag_height)
            for detection in survey(picture.grey, thorough=picture.is_still)
        ]
        if as_json:
            line = json.dumps(
                {"frame": number, "source": picture.source, "tags": msgspec.to_builtins(tags)}
            )
        else:
            listing = "; ".join(map(_readable, tags)) or "no tags"
            line = f"frame {number}, {picture.source}: {listing}"
        print(line, flush=True)


def _pictures(source: str, size: tuple[int, int] | None) -> Iterator[_Picture]:
    path = Path(source)
    # A number is a camera even if a folder has that name; `./0` is the folder.
    is_path = bool(source) and not source.isdecimal() and "://" not in source
    if is_path and path.is_dir():
        for image in _images_in(path):
            yield _Picture(image.name, read_image(image), is_still=True)
    elif is_path and path.suffix.lower() in _IMAGE_SUFFIXES:
        yield _Picture(path.name, read_image(path), is_still=True)
    else:
        for grey in pictures_from(source, WallClock(), size):
            yield _Picture(path.name if is_path else source, grey, is_still=False)


def _images_in(folder: Path) -> list[Path]:
    try:
        paths = sorted(folder.iterdir(), key=lambda path: path.name)
    except OSError as error:
        raise InputError(f"{folder}: cannot list it ({error.strerror}). Check the path.") from None
    images = [
        path
        for path in paths
        # macOS leaves a hidden "._photo.jpg", which is no image, beside each copied photo.
        if path.suffix.lower() in _IMAGE_SUFFIXES and path.is_file() and path.name[0] != "."
    ]
    if not images:
        raise InputError(
            f"{folder}: no images here. Name a folder with {', '.join(_IMAGE_SUFFIXES)} files."
        )
    return images


def _describe(
    detection: Detection, model: CameraModel | None, tag_size: float, tag_height: float
) -> _Tag:
    tag = _Tag(
        detection.tag, detection.center_px.round(3).tolist(), detection.corners_px.round(3).tolist()
    )
    if model is None:
        return tag
    (measured,) = measure_tags(model, [detection], tag_height)
    if math.isnan(measured.size_m):  # its ray misses the table
        return tag
    x, y, heading, size_m = (round(value, 6) for value in (*measured.pose, measured.size_m))
    return msgspec.structs.replace(
        tag, x=x, y=y, heading=heading, size_m=size_m, size_ok=measured.fits(tag_size)
    )


def _readable(tag: _Tag) -> str:
    if tag.heading is None or tag.size_m is None:
        return f"tag {tag.id} at ({tag.center_px[0]:.1f}, {tag.center_px[1]:.1f}) px"
    degrees = math.degrees(tag.heading)
    warning = "" if tag.size_ok else f" (wrong size or tilted: {tag.size_m * 1000:.1f} mm)"
    return f"tag {tag.id} at ({tag.x:.4f}, {tag.y:.4f}) m heading {degrees:.1f} deg{warning}"
