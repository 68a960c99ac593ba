"""pupil-apriltags for tag36h11, with its traps fenced off."""

import threading
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
import pupil_apriltags

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.ports import Image
from mrtable.vision.camera_model import Floats

TAG_COUNT = 587
"""The family's ids are 0 to 586."""
FULL_WHITE = 255
CLIP_LADDER = (FULL_WHITE, 135, 100, 72, 52)
"""Levels to try on unknown paper. Clipping works from 1 to 1.4 times its brightness."""

_SMALLEST_SIDE_PX = 16  # the library segfaults on slivers
_DECIMATED_TAG_PX = 16  # below this, after decimation, it starts to miss tags
_DIMMED_WHITE = 60

_per_thread = threading.local()


class Detection(NamedTuple):
    tag: int
    center_px: Floats
    corners_px: Floats
    """Of the upright tag's black square: bottom left, bottom right, top right, top left."""

    @property
    def side_px(self) -> float:
        return float(np.hypot(*(self.corners_px[2] - self.corners_px[0]))) / 2**0.5


def detect(
    grey: Image, decimation: int = 1, origin_px: tuple[int, int] = (0, 0)
) -> list[Detection]:
    """The tags in an 8-bit grey image, whose first pixel is at `origin_px` of a larger one."""
    check_grey(grey)
    if min(grey.shape) < _SMALLEST_SIDE_PX * decimation:
        return []
    # Two threads in one detector segfault, and each detector takes 35 MB: so one a thread.
    if not hasattr(_per_thread, "detector"):
        _per_thread.detector = _Detector(families="tag36h11")
    detector = _per_thread.detector
    detector.tag_detector_ptr.contents.quad_decimate = decimation
    shift = np.subtract(origin_px, 0.5)  # the library has pixel centres at +0.5
    return [
        Detection(found.tag_id, found.center + shift, found.corners + shift)
        for found in detector.detect(grey)
    ]


def check_grey(grey: Image) -> None:
    if grey.ndim != 2 or grey.dtype != np.uint8:
        raise InputError(
            f"Expected an 8-bit grey image, but got {grey.dtype} of shape {grey.shape}. "
            "Convert it first, for example with cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)."
        )


def decimation_for(tag_px: float) -> int:
    """The coarsest search that still finds a black square of this side."""
    return max(1, int(tag_px / _DECIMATED_TAG_PX))


def clipped(grey: Image, white: int) -> Image:
    """The image with nothing brighter than `white`, and then dimmed.

    The library thresholds midway between local extremes, so a screen that outshines the paper
    hides a tag's margin unless it is clipped. It skips regions that vary by under five grey
    levels, so dimming saves it from tracing the sensor's noise.
    """
    return np.asarray(cv2.LUT(grey, _clipping_table(white)))


@cache
def _clipping_table(white: int) -> Image:
    gain = min(1.0, _DIMMED_WHITE / white)
    return np.rint(np.minimum(np.arange(256), white) * gain).astype(np.uint8)


def distinct(detections: Iterable[Detection]) -> list[Detection]:
    """The first detection of each physical tag. Two tags with the same id both stay."""
    kept: dict[int, list[Detection]] = {}
    for new in detections:
        namesakes = kept.setdefault(new.tag, [])
        if all(np.hypot(*(new.center_px - old.center_px)) > old.side_px / 2 for old in namesakes):
            namesakes.append(new)
    return [detection for tag in sorted(kept) for detection in kept[tag]]


class _Detector(pupil_apriltags.Detector):  # type: ignore[misc]
    def __del__(self) -> None:
        # The library frees the family first, which the detector then writes to.
        if getattr(self, "tag_detector_ptr", None) is not None:
            self.libc.apriltag_detector_destroy.restype = None
            self.libc.apriltag_detector_destroy(self.tag_detector_ptr)
            self.libc.tag36h11_destroy.restype = None
            for family in self.tag_families.values():
                self.libc.tag36h11_destroy(family)
