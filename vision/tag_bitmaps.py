"""The tag36h11 bit patterns, the official way up."""

import math
from functools import cache

import cv2
import numpy as np

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.ports import Image
from mrtable.vision.detector import TAG_COUNT, detect

SQUARE_CELLS = 8
"""Across the black square, which is what a tag's size measures."""
BITMAP_CELLS = 10
"""Across the whole tag, with its white margin."""


def tag_bitmap(tag: int, cell_px: int = 1) -> Image:
    """The upright tag with its margin, in 0 and 255."""
    check_tag_id(tag)
    return _enlarged(np.rot90(_opencv_bitmap(tag), _quarter_turns_to_upright()), cell_px)


def check_tag_id(tag: int) -> None:
    if not 0 <= tag < TAG_COUNT:
        raise InputError(f"There is no tag {tag} in tag36h11. Use an id from 0 to {TAG_COUNT - 1}.")


def _opencv_bitmap(tag: int) -> Image:
    family = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_APRILTAG_36h11)
    square = cv2.aruco.generateImageMarker(family, tag, SQUARE_CELLS)
    return np.pad(np.asarray(square, dtype=np.uint8), 1, constant_values=255)


def _enlarged(bitmap: Image, cell_px: int) -> Image:
    return bitmap.repeat(cell_px, axis=0).repeat(cell_px, axis=1)


@cache
def _quarter_turns_to_upright() -> int:
    """OpenCV's releases differ in which way up they draw, so the official decoder is asked."""
    (seen,) = detect(_enlarged(_opencv_bitmap(0), 8))
    right, down = seen.corners_px[1] - seen.corners_px[0]
    return round(math.atan2(down, right) / (math.pi / 2))
