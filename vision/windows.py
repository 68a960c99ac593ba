"""Looks for one tag in a small part of a frame, clipped to the brightness of its own paper."""

import math

import numpy as np

from mrtable.mr_core.ports import Image
from mrtable.vision.detector import FULL_WHITE, Detection, clipped, decimation_for, detect

# Any screen that is left brighter than the paper pulls the tag's edges towards it.
_CLIP_HEADROOM = 1.02


def find_in_window(
    grey: Image, box_px: tuple[int, int, int, int], tag: int, clip_level: int, decimation: int
) -> list[Detection]:
    """The tag's detections within a box (left, top, right, bottom) that lies in the frame."""
    left, top, right, bottom = box_px
    window = clipped(grey[top:bottom, left:right], clip_level)
    # The detector measures an edge over this distance. Nearer the border it reads a cut tag
    # correctly but misplaces it.
    rim = decimation + 1
    return [
        found
        for found in detect(window, decimation, (left, top))
        if found.tag == tag
        and all(
            left + rim <= x < right - rim and top + rim <= y < bottom - rim
            for x, y in found.corners_px.tolist()
        )
    ]


def second_look(grey: Image, rough: Detection) -> Detection:
    """A tag that was found at some other clip level, measured again at its own."""
    corners = rough.center_px + np.array([[-1], [1]]) * rough.side_px
    (left, top), (right, bottom) = corners.clip(0, grey.shape[::-1]).astype(int).tolist()
    level, decimation = clip_level_for(grey, rough), decimation_for(rough.side_px)
    again = find_in_window(grey, (left, top, right, bottom), rough.tag, level, decimation)
    return again[0] if again else rough


def clip_level_for(grey: Image, detection: Detection) -> int:
    """Just above the paper's brightness, which is read from the tag's own white cells."""
    x, y = detection.center_px.astype(int).tolist()
    reach = int(detection.side_px / 3)
    cells = grey[max(0, y - reach) : y + reach + 1, max(0, x - reach) : x + reach + 1]
    return min(FULL_WHITE, math.ceil(int(cells.max(initial=1)) * _CLIP_HEADROOM))
