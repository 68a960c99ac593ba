"""Finds every tag in a picture about which nothing is known."""

import cv2
import numpy as np

from mrtable.mr_core.ports import Image
from mrtable.vision.detector import CLIP_LADDER, FULL_WHITE, Detection, clipped, detect, distinct

_FINE_WIDTH_PX = 1400
_LARGEST_TO_ENLARGE_PX = 1300


def survey(grey: Image, *, thorough: bool) -> list[Detection]:
    """Tags in order of id. `thorough` is slower, and also finds tiny and faint ones."""
    fine = max(1, round(max(grey.shape) / _FINE_WIDTH_PX))
    found = detect(grey, fine) if thorough else []
    for level in CLIP_LADDER:
        picture = clipped(grey, level)
        found += detect(picture, fine if thorough or level == FULL_WHITE else 2 * fine)
    if thorough:
        found += detect(grey, 2 * fine)
        found += _detect_tiny(grey, fine)
    return distinct(found)


def _detect_tiny(grey: Image, fine: int) -> list[Detection]:
    if fine > 1:
        return detect(clipped(grey, FULL_WHITE))
    if max(grey.shape) > _LARGEST_TO_ENLARGE_PX:
        return []
    doubled = cv2.resize(grey, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    return [
        Detection(tag, (center_px - 0.5) / 2, (corners_px - 0.5) / 2)
        for tag, center_px, corners_px in detect(doubled.astype(np.uint8))
    ]
