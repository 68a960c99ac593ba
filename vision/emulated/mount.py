"""Where an emulated camera hangs, and how good it is."""

import math

import cv2
import msgspec
import numpy as np

from mrtable.mr_core.errors import InputError
from mrtable.vision.camera_model import CameraModel

_DEFAULT_SCREEN_M = (0.93, 0.52)
_RESOLUTIONS = ((1920, 1080), (2560, 1440), (3840, 2160))
_TAG_SIZE_M = 0.020
_FEWEST_TAG_PX = 30
# A screen that fills less of the picture needs more tilt to calibrate without a tape measure.
_OTHER_TILT_RAD = math.radians(12)


class CameraMount(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A camera aimed at the middle of the screen. The defaults suit one of 0.93 x 0.52 m."""

    image_size: tuple[int, int] = (1920, 1080)
    focal_px: float = 1800.0
    dist_coeffs: tuple[float, float, float, float, float] = (-0.12, 0.05, 0.0, 0.0, 0.0)
    centre_offset_px: tuple[float, float] = (0.0, 0.0)
    """Of the optical axis from the middle of the picture."""
    height_m: float = 1.0
    tilt_rad: float = math.radians(5)
    """From straight down."""
    azimuth_rad: float = math.radians(-135)
    """The direction from the middle of the screen to the point below a tilted camera."""
    roll_rad: float = 0.0
    blur_px: float = 0.8
    noise: float = 2.0
    """The standard deviation, in grey levels."""
    tag_black: int = 30
    tag_white: int = 180
    delay_s: float = 1 / 30

    def model(self) -> CameraModel:
        cx, cy = (np.array(self.image_size) - 1) / 2 + self.centre_offset_px
        matrix = np.array([[self.focal_px, 0, cx], [0, self.focal_px, cy], [0, 0, 1]])
        tilt_axis = np.array([-math.sin(self.azimuth_rad), math.cos(self.azimuth_rad), 0.0])
        tilt = cv2.Rodrigues(tilt_axis * self.tilt_rad)[0]
        roll = cv2.Rodrigues(np.array([0.0, 0.0, self.roll_rad]))[0]
        looking_down = np.diag([1.0, -1.0, -1.0])
        rvec = cv2.Rodrigues((tilt @ roll @ looking_down).T)[0].ravel()
        tvec = np.array([0.0, 0.0, self.height_m / math.cos(self.tilt_rad)])
        return CameraModel(
            self.image_size, matrix, np.array(self.dist_coeffs), rvec.astype(np.float64), tvec
        )


def mount_for(screen_size_m: tuple[float, float]) -> CameraMount:
    """The default camera, moved to see the whole screen, with pixels enough for a 20 mm tag.

    Raises InputError for a screen that needs more than 4K.
    """
    default = CameraMount()
    if tuple(screen_size_m) == _DEFAULT_SCREEN_M:
        return default
    scale = max(side / usual for side, usual in zip(screen_size_m, _DEFAULT_SCREEN_M, strict=True))
    # Robots do not shrink with the screen, so a small one needs a wider margin.
    height_m = default.height_m * max(scale, 1 - 0.9 * (1 - scale))
    for image_size in _RESOLUTIONS:
        focal_px = default.focal_px * image_size[0] / default.image_size[0]
        largest_scale = focal_px * _TAG_SIZE_M / _FEWEST_TAG_PX / default.height_m
        if scale <= largest_scale:
            return CameraMount(
                image_size=image_size,
                focal_px=focal_px,
                height_m=height_m,
                tilt_rad=_OTHER_TILT_RAD,
            )
    width_m, depth_m = (side * largest_scale for side in _DEFAULT_SCREEN_M)
    raise InputError(
        f"A screen of {screen_size_m[0]:g} x {screen_size_m[1]:g} m is too large for one emulated "
        f"4K camera to read 20 mm tags on. Keep it within {width_m:.2f} x {depth_m:.2f} m, or use "
        "`--rig sim`."
    )
