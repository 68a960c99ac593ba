"""Calibrates a camera from a pattern that the screen shows it."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from mrtable.calibration.plane_fit import PlaneFit, PlaneView, fit_plane
from mrtable.calibration.screen_pattern import ScreenPattern
from mrtable.mr_core.errors import InputError
from mrtable.mr_core.ports import Camera, Clock, Image, Request, Screen
from mrtable.vision.camera_model import CameraModel, Floats

_LOOK_PERIOD_S = 0.15
_PATIENCE_S = 5.0  # for a window to open, and a camera to settle its exposure and focus
_STEADY_LOOKS = 3
_STEADY_PX = 0.5
_FEWEST_TAGS = 30
_FEWEST_TAGS_A_QUARTER = 3
_WORST_RMS_WIDTHS = 0.0008  # of the picture: 1.5 px at 1080p
_WORST_ERROR_M = 0.001
_WORST_ERROR_WITH_TAPE_M = 0.002
_WORST_HEIGHT_DOUBT = 0.15  # past this the error estimate, which is linear, means little
_TAPE_DISAGREEMENT = 0.2
_FOCAL_RANGE_WIDTHS = (0.25, 6.0)  # fields of view from 127 to 10 degrees
# A screen of the wrong stated shape looks like a steep tilt seen through a long lens.
_LONGEST_UNTAPED_FOCAL_WIDTHS = 2.0

_Look = dict[int, Floats]


class ScreenCalibration(NamedTuple):
    model: CameraModel
    rms_px: float
    """How closely the model fits the points."""
    points: int
    worst_error_m: float
    """An estimate, for anywhere over the screen at tag height."""


def calibrate_screen(
    camera: Camera,
    screen: Screen,
    clock: Clock,
    *,
    camera_height_m: float | None = None,
    tag_height_m: float = 0.025,
) -> ScreenCalibration:
    """The lens and the camera's pose, from pictures alone. Robots may stay on the screen.

    `camera_height_m` is from the glass straight up to the lens, good to about 20 mm. Raises
    InputError, saying what to change, rather than give a doubtful answer; and
    KeyboardInterrupt if the person at the screen quits.
    """
    if not 0 <= tag_height_m < math.inf:
        raise InputError(f"A tag height of {tag_height_m} is impossible. Give it in metres.")
    if camera_height_m is not None and not tag_height_m < camera_height_m < math.inf:
        raise InputError(
            f"`--camera-height` is {camera_height_m}, which is not above the tags. Give the "
            "distance from the screen up to the lens in metres, such as 1.05."
        )
    pattern = ScreenPattern(screen.size_px, screen.size_m)
    photo, found = _watch(pattern, camera, screen, clock)

    def view_of(look: _Look) -> PlaneView:
        points_m = np.array([pattern.centres_m[tag] for tag in look])
        image_size = (photo.shape[1], photo.shape[0])
        return PlaneView(points_m, np.array(list(look.values())), image_size, screen.size_m)

    rough = fit_plane(_without_strays(view_of(found)), tag_height_m, camera_height_m=None)
    _check_picture(rough, pattern)
    _check_coverage(view_of(found))
    view = view_of(pattern.refine(photo, rough.model, list(found)))
    fit = fit_plane(view, tag_height_m, camera_height_m=None)
    if camera_height_m is None:
        _check_height_is_fixed(fit)
    else:
        _check_tape(fit, camera_height_m)
        fit = fit_plane(view, tag_height_m, camera_height_m)
        if fit.worst_error_m > _WORST_ERROR_WITH_TAPE_M:
            raise InputError(
                f"Positions could be {fit.worst_error_m * 1000:.1f} mm out, as the camera read "
                f"only {fit.points} of the pattern's {len(pattern.centres_m)} tags well. Clear "
                "the screen's edges and corners, remove reflections, and check the focus."
            )
    return ScreenCalibration(fit.model, fit.rms_px, fit.points, fit.worst_error_m)


def _watch(
    pattern: ScreenPattern, camera: Camera, screen: Screen, clock: Clock
) -> tuple[Image, _Look]:
    """A photo of the pattern and the tags' centres in it, once the picture has settled."""
    looks: list[_Look] = []
    give_up_at_s = clock.now() + _PATIENCE_S
    while clock.now() < give_up_at_s:
        # Shown every time, since a window that is still opening can lose its first picture.
        screen.show_pattern(pattern.image)
        if Request.QUIT in screen.requests():
            raise KeyboardInterrupt
        if frame := camera.read(clock.now()):
            looks.append(pattern.find(frame.grey))
            if _is_steady(looks[-_STEADY_LOOKS:]):
                return frame.grey, looks[-1]
        clock.sleep_until(clock.now() + _LOOK_PERIOD_S)
    raise InputError(_why_unseen(looks, len(pattern.centres_m)))


def _is_steady(looks: list[_Look]) -> bool:
    shared = sorted(set(looks[0]).intersection(*looks))
    enough = max(_FEWEST_TAGS, 0.7 * max(map(len, looks)))
    if len(looks) < _STEADY_LOOKS or len(shared) < enough:
        return False
    centres = np.array([[look[tag] for tag in shared] for look in looks])
    return bool(np.median(np.ptp(centres, axis=0).max(axis=1)) <= _STEADY_PX)


def _why_unseen(looks: list[_Look], total: int) -> str:
    if len(looks) < _STEADY_LOOKS:
        return (
            f"The camera gave {len(looks)} frames in {_PATIENCE_S:g} s, too few to calibrate. "
            "Check its cable, and that no other program is using it."
        )
    most = max(map(len, looks))
    if most == 0:
        return (
            "The camera cannot see the calibration pattern. Uncover it, aim it at the screen "
            "that shows the pattern, focus it, and turn off any mirroring."
        )
    if most < _FEWEST_TAGS:
        return (
            f"The camera sees only {most} of the pattern's {total} tags. Let the whole screen "
            "fill its picture, clear the screen, and check the focus and for reflections."
        )
    return (
        "The calibration pattern does not hold still in the camera's picture. Steady the "
        "camera, lock its focus and exposure, and keep hands off the screen."
    )


def _without_strays(view: PlaneView) -> PlaneView:
    """Drops what is far from its place, such as a robot that carries one of the pattern's ids."""
    tolerance_px = 0.04 * max(view.image_size)  # room for a wide lens's distortion
    homography, near = cv2.findHomography(view.points_m, view.pixels, cv2.RANSAC, tolerance_px)
    if homography is None or near.sum() < _FEWEST_TAGS:
        raise InputError(
            "The camera sees too little of the pattern in its right order. Let the whole screen, "
            "and no other that shows the same picture, fill the camera's view."
        )
    return view.only(near.ravel() > 0)


def _check_picture(fit: PlaneFit, pattern: ScreenPattern) -> None:
    if not fit.rms_px <= _WORST_RMS_WIDTHS * max(fit.model.image_size):
        raise InputError(
            f"The pattern fits a flat screen only to {fit.rms_px:.1f} px. Check the width and "
            "height in `screen.size`, that the screen is flat, and that the lens is no fisheye."
        )
    centres_px = fit.model.project(list(pattern.centres_m.values()))
    if ((centres_px < 0) | (centres_px > fit.model.image_size)).any():
        raise InputError(
            "Part of the screen is outside the camera's picture. Raise or aim the camera so "
            "that it sees all four corners."
        )


def _check_coverage(view: PlaneView) -> None:
    """A lens is known only where it was measured."""
    quarters = (view.points_m > 0) @ np.array([1, 2])
    if np.bincount(quarters, minlength=4).min() < _FEWEST_TAGS_A_QUARTER:
        raise InputError(
            "A quarter or more of the pattern cannot be read. Clear the screen, spread the "
            "robots out, and check the focus and for reflections."
        )


def _check_height_is_fixed(fit: PlaneFit) -> None:
    if not (
        fit.height_doubt <= _WORST_HEIGHT_DOUBT
        and fit.worst_error_m <= _WORST_ERROR_M
        and _focal_widths(fit.model) <= _LONGEST_UNTAPED_FOCAL_WIDTHS
    ):
        raise InputError(
            "This view does not fix the camera's height, as is usual when it looks nearly "
            "straight down. With a tape measure, find the distance from the screen up to the "
            "lens, and give it in metres with `--camera-height`."
        )


def _check_tape(untaped: PlaneFit, camera_height_m: float) -> None:
    model = untaped.model
    ratio = camera_height_m / abs(model.position_m[2])
    shortest, longest = _FOCAL_RANGE_WIDTHS
    contradicted = abs(math.log(ratio)) > _TAPE_DISAGREEMENT + 2 * untaped.height_doubt
    if contradicted or not shortest <= ratio * _focal_widths(model) <= longest:
        raise InputError(
            f"`--camera-height` is {camera_height_m:g} m, which does not fit the picture. "
            "Measure again from the screen straight up to the lens, and check the width "
            "and height in `screen.size`. All are in metres."
        )


def _focal_widths(model: CameraModel) -> float:
    return float(model.camera_matrix[0, 0]) / max(model.image_size)
