"""The picture that the screen shows to the camera: a grid of tags, each naming its own place."""

import math
from collections import Counter

import numpy as np

from mrtable.mr_core.ports import Image
from mrtable.vision.camera_model import Floats
from mrtable.vision.detector import TAG_COUNT, detect
from mrtable.vision.tag_bitmaps import BITMAP_CELLS, tag_bitmap

_MOST_TAGS = 250
_WHITE = 200  # full white would bloom, and overexpose a camera set for a dark game
_SEARCH_WIDTH_PX = 960


class ScreenPattern:
    def __init__(self, size_px: tuple[int, int], size_m: tuple[float, float]) -> None:
        width, height = size_px
        # Whole pixels a cell, so that the picture holds every edge exactly where it is said to be.
        cell_px = math.ceil(math.sqrt(width * height / _MOST_TAGS) / BITMAP_CELLS)
        side_px = cell_px * BITMAP_CELLS
        self.image: Image = np.full((height, width), _WHITE, dtype=np.uint8)
        self.centres_m: dict[int, tuple[float, float]] = {}
        """The table point of each tag in the pattern."""
        for top in _spread(height, side_px):
            for left in _spread(width, side_px):
                tag = TAG_COUNT - 1 - len(self.centres_m)  # robots tend to have the low ids
                bitmap = np.minimum(tag_bitmap(tag, cell_px), _WHITE)
                self.image[top : top + side_px, left : left + side_px] = bitmap
                self.centres_m[tag] = (
                    ((left + side_px / 2) / width - 0.5) * size_m[0],
                    (0.5 - (top + side_px / 2) / height) * size_m[1],
                )

    def find(self, grey: Image) -> dict[int, Floats]:
        """The pixel at the centre of each of the pattern's tags that a photo shows just once.

        Centres, unlike corners, stay put when white blooms into black.
        """
        detections = detect(grey, max(1, round(max(grey.shape) / _SEARCH_WIDTH_PX)))
        counts = Counter(detection.tag for detection in detections)
        return {
            detection.tag: detection.center_px
            for detection in detections
            if detection.tag in self.centres_m and counts[detection.tag] == 1
        }


def _spread(length_px: int, side_px: int) -> list[int]:
    """Where tags start, for as many as fit from one edge to the other."""
    return [round(start) for start in np.linspace(0, length_px - side_px, length_px // side_px)]
