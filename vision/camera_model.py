"""A lens and its place above the table: from table metres to pixels and back."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from mrtable.mr_core.errors import InputError
from mrtable.vision.calibration_file import (
    VERSION,
    CalibrationFile,
    read_calibration,
    write_calibration,
)

Floats = NDArray[np.float64]

_UNDISTORT_STEPS = 60
_UNDISTORT_TOLERANCE = 1e-7  # in focal lengths: under a thousandth of a pixel


@dataclass(frozen=True, eq=False)
class CameraModel:
    """OpenCV's pinhole model with five distortion terms. Pixel centres are at whole numbers."""

    image_size: tuple[int, int]
    """Width and height."""
    camera_matrix: Floats
    dist_coeffs: Floats
    """k1, k2, p1, p2, k3."""
    rvec: Floats | None = None
    tvec: Floats | None = None
    """With `rvec`, takes table metres to the camera. A lens-only model has neither."""
    screen_size_m: tuple[float, float] | None = None
    """The screen that it was calibrated on, if known."""
    path: Path | None = None
    """The file that it came from, for messages."""

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Raises InputError if the file is missing or malformed."""
        stored = read_calibration(Path(path))
        model = cls(
            stored.image_size,
            np.array(stored.camera_matrix),
            np.array(stored.dist_coeffs),
            None if stored.rvec is None else np.array(stored.rvec),
            None if stored.tvec is None else np.array(stored.tvec),
            stored.screen_size_m,
            Path(path),
        )
        if model.rvec is not None and not model.position_m[2] > 0:
            raise InputError(
                f"{path}: `rvec` and `tvec` put the camera at a height of "
                f"{model.position_m[2]:.3f} m, not above the table (x right, y up, z towards the "
                "camera). Correct them, or make a new file with `mrtable calibrate screen`."
            )
        return model

    def save(self, path: str | Path) -> None:
        """Raises InputError if the file cannot be written, and then leaves an old one whole."""
        top, middle, bottom = map(tuple, self.camera_matrix.tolist())
        stored = CalibrationFile(
            VERSION,
            self.image_size,
            (top, middle, bottom),
            tuple(self.dist_coeffs.tolist()),
            None if self.rvec is None else tuple(self.rvec.tolist()),
            None if self.tvec is None else tuple(self.tvec.tolist()),
            self.screen_size_m,
        )
        write_calibration(Path(path), stored)

    @cached_property
    def position_m(self) -> Floats:
        """The lens's x, y and height. Raises InputError for a lens-only model."""
        self.check_placed()
        return np.asarray(-self._rotation.T @ np.asarray(self.tvec))

    def check_placed(self) -> None:
        """Raises InputError for a lens-only model."""
        if self.rvec is None or self.tvec is None:
            raise InputError(
                f"{self._name}: there is a lens but no `rvec` and `tvec`, so pixels cannot be "
                "placed on the table. Run `mrtable calibrate screen`."
            )

    def check_image_size(self, size: tuple[int, int]) -> None:
        """Raises InputError unless pictures of this width and height are the calibrated ones."""
        if size != self.image_size:
            raise InputError(
                f"{self._name}: `image_size` is {self.image_size[0]}x{self.image_size[1]}, but "
                f"the picture is {size[0]}x{size[1]}. Set the camera to the calibrated size, or "
                "run `mrtable calibrate screen` again."
            )

    def project(self, points_m: ArrayLike, height_m: ArrayLike = 0.0) -> Floats:
        """Pixels [..., 2] of table points [..., 2] at one height, or a height [...] each."""
        points = np.asarray(points_m, dtype=np.float64)
        from_lens = np.empty((*points.shape[:-1], 3))
        from_lens[..., :2] = points
        from_lens[..., 2] = height_m
        from_lens -= self.position_m
        rays = from_lens @ self._rotation.T
        x, y = rays[..., 0] / rays[..., 2], rays[..., 1] / rays[..., 2]
        gain, shift_x, shift_y = self._distortion(x, y)
        (fx, _, cx), (_, fy, cy), _ = self.camera_matrix
        return np.stack([(x * gain + shift_x) * fx + cx, (y * gain + shift_y) * fy + cy], axis=-1)

    def back_project(self, pixels: ArrayLike, height_m: ArrayLike = 0.0) -> Floats:
        """Table points [..., 2] where the rays of pixels [..., 2] are at the given height.

        NaN where a ray never gets there, or the lens model cannot be inverted.
        """
        lens = self.position_m
        x, y = self._undistort(np.asarray(pixels, dtype=np.float64))
        rays = np.stack([x, y, np.ones_like(x)], axis=-1) @ self._rotation
        with np.errstate(all="ignore"):
            reach = (np.asarray(height_m) - lens[2]) / rays[..., 2]
            reach = np.where(reach > 0, reach, np.nan)
            return np.asarray(lens[:2] + rays[..., :2] * reach[..., None])

    @property
    def _name(self) -> str:
        return str(self.path or "Camera calibration")

    @cached_property
    def _rotation(self) -> Floats:
        return np.asarray(cv2.Rodrigues(np.asarray(self.rvec, dtype=np.float64))[0])

    def _distortion(self, x: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
        """The radial gain and the tangential shift of ideal image points."""
        k1, k2, p1, p2, k3 = self.dist_coeffs.tolist()
        r2 = x * x + y * y
        along = 2 * p2 * x + 2 * p1 * y
        return 1 + r2 * (k1 + r2 * (k2 + r2 * k3)), x * along + p2 * r2, y * along + p1 * r2

    def _undistort(self, pixels: Floats) -> tuple[Floats, Floats]:
        # cv2.undistortPoints stops after five steps, which is pixels short on a wide lens.
        (fx, _, cx), (_, fy, cy), _ = self.camera_matrix
        x = seen_x = (pixels[..., 0] - cx) / fx
        y = seen_y = (pixels[..., 1] - cy) / fy
        with np.errstate(all="ignore"):
            for _ in range(_UNDISTORT_STEPS):
                gain, shift_x, shift_y = self._distortion(x, y)
                next_x, next_y = (seen_x - shift_x) / gain, (seen_y - shift_y) / gain
                moving = np.hypot(next_x - x, next_y - y) > _UNDISTORT_TOLERANCE
                x, y = next_x, next_y
                if not moving.any():
                    break
        return np.where(moving, np.nan, x), np.where(moving, np.nan, y)
