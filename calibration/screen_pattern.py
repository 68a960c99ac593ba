"""The picture that the screen shows to the camera: a grid of tags, each naming its own place."""

import math
from collections import Counter

import cv2
import numpy as np
from numpy.typing import NDArray

from mrtable.mr_core.ports import Image
from mrtable.vision.camera_model import CameraModel, Floats
from mrtable.vision.detector import TAG_COUNT, detect
from mrtable.vision.tag_bitmaps import BITMAP_CELLS, tag_bitmap

_MOST_TAGS = 250
_WHITE = 200  # full white would bloom, and overexpose a camera set for a dark game
_SEARCH_WIDTH_PX = 960
_SAMPLES_PER_CELL = 4
_INSET_SAMPLES = 2  # the outer half of the margin is blurred with whatever lies beside it
_MISMATCH_MEDIANS = 2.0
_LEAST_MISMATCH = 0.01


class ScreenPattern:
    def __init__(self, size_px: tuple[int, int], size_m: tuple[float, float]) -> None:
        width, height = size_px
        # Whole pixels a cell, so that the picture holds every edge exactly where it is said to be.
        cell_px = math.ceil(math.sqrt(width * height / _MOST_TAGS) / BITMAP_CELLS)
        side_px = cell_px * BITMAP_CELLS
        self._cell_m = np.array([cell_px / width * size_m[0], -cell_px / height * size_m[1]])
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

    def refine(self, grey: Image, model: CameraModel, tags: list[int]) -> dict[int, Floats]:
        """The centres of these tags, from all their edges, given a model that is nearly right.

        This is several times finer than `find`. Tags that something partly hides are left out.
        """
        centres_m = np.array([self.centres_m[tag] for tag in tags])
        sample_m = self._cell_m / _SAMPLES_PER_CELL
        count = BITMAP_CELLS * _SAMPLES_PER_CELL - 2 * _INSET_SAMPLES
        steps = np.arange(count) - (count - 1) / 2
        offsets_m = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2) * sample_m
        pixels = model.project(centres_m[:, None] + offsets_m).astype(np.float32)
        sample_px = float(np.median(np.hypot(*(pixels[:, 1] - pixels[:, 0]).T)))
        smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 0.8 * sample_px)
        patches = cv2.remap(smooth, pixels[..., 0], pixels[..., 1], cv2.INTER_LINEAR)

        matches = np.array([_match(tag, np.asarray(patches[row])) for row, tag in enumerate(tags)])
        centres_px = model.project(centres_m + matches[:, :2] * sample_m)
        mismatch = matches[:, 2]
        clear = mismatch <= max(_MISMATCH_MEDIANS * np.median(mismatch), _LEAST_MISMATCH)
        return {tag: centres_px[index] for index, tag in enumerate(tags) if clear[index]}


def _match(tag: int, patch: NDArray[np.float32]) -> tuple[float, float, float]:
    """How many samples right and down the tag lies in a patch, and how unlike it the patch is."""
    ideal = np.asarray(cv2.GaussianBlur(tag_bitmap(tag, _SAMPLES_PER_CELL) / 255, (0, 0), 0.9))
    down, right = np.gradient(ideal)
    # Besides the shift: exposure, focus, and the bloom that moves all edges into the black.
    terms = [ideal, right, down, np.ones_like(ideal), cv2.Laplacian(ideal, -1), ideal * ideal]
    inner = slice(_INSET_SAMPLES, -_INSET_SAMPLES)
    basis = np.array(terms)[:, inner, inner].reshape(len(terms), -1)
    weights = np.linalg.solve(basis @ basis.T, basis @ patch)
    contrast = max(weights[0] + weights[-1], 1.0)
    mismatch = np.std(weights @ basis - patch) / contrast
    return -weights[1] / contrast, -weights[2] / contrast, mismatch


def _spread(length_px: int, side_px: int) -> list[int]:
    """Where tags start, for as many as fit from one edge to the other."""
    return [round(start) for start in np.linspace(0, length_px - side_px, length_px // side_px)]
