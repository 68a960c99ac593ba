"""A tag's square on the table: from a pose to its corners, and from pixels to a pose."""

import cmath
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.pose import Pose
from mrtable.vision.camera_model import CameraModel, Floats
from mrtable.vision.detector import Detection

# A unit tag's corners in a detection's order, as forward + i * left. Forward is the top edge.
_CORNERS = np.array([-1 + 1j, -1 - 1j, 1 - 1j, 1 + 1j]) / 2

_SIZE_TOLERANCE = 0.10  # blur and bloom shrink a 24 px square by up to about 5%
_WARP_TOLERANCE = 0.05


class TagMeasurement(NamedTuple):
    pose: Pose
    size_m: float
    warp_m: float
    """How far its worst corner is from the best square: a tilted or half-hidden tag has much."""

    def fits(self, size_m: float) -> bool:
        """Whether this is a level tag of that size, at the height that was assumed."""
        return (
            abs(self.size_m - size_m) <= _SIZE_TOLERANCE * size_m
            and self.warp_m <= _WARP_TOLERANCE * size_m
        )


def check_tag_dimensions(model: CameraModel, size_m: float, height_m: float) -> None:
    camera_height_m = model.position_m[2]
    if not 0 < size_m < camera_height_m:
        raise InputError(
            f"A tag size of {size_m} is impossible. Give the side of the black square in "
            "metres, such as 0.020."
        )
    if not 0 <= height_m < camera_height_m:
        raise InputError(
            f"A tag height of {height_m} is not between the screen and the camera, "
            f"{camera_height_m:.2f} m up. Give it in metres, such as 0.025."
        )


def square_corners(poses: Sequence[Pose], sides_m: ArrayLike) -> Floats:
    """Table points [tag, 4, 2], in a detection's order."""
    x, y, heading = np.array(poses, dtype=np.float64).reshape(-1, 3).T
    corners = (x + 1j * y)[:, None] + np.outer(np.asarray(sides_m) * np.exp(1j * heading), _CORNERS)
    return np.stack([corners.real, corners.imag], axis=-1)


def measure_tags(
    model: CameraModel, detections: Sequence[Detection], heights_m: ArrayLike
) -> list[TagMeasurement]:
    """The best square through each detection's corners, at one height or a height each."""
    if not detections:
        return []
    pixels = np.array([detection.corners_px for detection in detections])
    corners = model.back_project(pixels, np.reshape(heights_m, (-1, 1))) @ np.array([1, 1j])
    centres = corners.mean(axis=1)
    offsets = corners - centres[:, None]
    forwards = (offsets * (1 / _CORNERS)).mean(axis=1)
    warps = np.abs(offsets - np.outer(forwards, _CORNERS)).max(axis=1)
    return [
        TagMeasurement(Pose(centre.real, centre.imag, cmath.phase(forward)), abs(forward), warp)
        for centre, forward, warp in zip(
            centres.tolist(), forwards.tolist(), warps.tolist(), strict=True
        )
    ]
