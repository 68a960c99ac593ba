"""Fits a lens and its pose to one view of a flat screen, and says how far to trust the fit.

One view leaves some things nearly open: above all, a higher camera with a longer lens takes
almost the same picture. So all that a real rig can get slightly wrong is a parameter with a
prior, and what stays uncertain is carried through to positions at tag height.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import approx_fprime, least_squares

from mrtable.vision.camera_model import CameraModel, Floats

# Parameters. The lens's are in picture widths, not focal lengths, and the distance is per focal
# length, so that the focal length can change without dragging the others along.
_LOG_FOCAL = 0
_CENTRE = slice(1, 3)
_DISTORTION = slice(3, 8)
_STRETCH = 8  # of the screen's stated width, which may be a few millimetres out
_RVEC = slice(9, 12)
_SHIFT = slice(12, 14)
_LOG_DISTANCE = 14
_PRIOR_SIGMAS = np.array([1.0, 0.01, 0.01, 1.0, 1.0, 0.001, 0.001, 0.5, 0.005])
_DISTORTION_POWERS = np.array([2, 4, 1, 1, 6])

_TAPE_SIGMA_M = 0.01
_LEAST_NOISE_PX = 0.02  # a closer fit than this says little about errors that points share
_OUTLIER_MEDIANS = 4.0
_CONFIDENCE_SIGMAS = 2.5


class PlaneFit(NamedTuple):
    model: CameraModel
    rms_px: float
    points: int
    worst_error_m: float
    """Anywhere over the screen at tag height, with about 99% confidence."""
    height_doubt: float
    """The camera's height is within this fraction, with the same confidence."""


class PlaneView(NamedTuple):
    points_m: Floats
    pixels: Floats
    image_size: tuple[int, int]
    screen_size_m: tuple[float, float]

    def only(self, chosen: NDArray[np.bool_]) -> "PlaneView":
        return self._replace(points_m=self.points_m[chosen], pixels=self.pixels[chosen])


def fit_plane(view: PlaneView, tag_height_m: float, camera_height_m: float | None) -> PlaneFit:
    parameters = _first_guess(view, camera_height_m)
    noise_px = 1.0
    kept = view
    # Robots that cover part of a tag shift its centre. They are first outweighed, then dropped.
    for loss in ("soft_l1", "soft_l1", "linear"):
        solution = least_squares(
            _residuals,
            parameters,
            args=(kept, noise_px, camera_height_m),
            loss=loss,
            x_scale="jac",
            ftol=1e-5,
            max_nfev=60,
        )
        parameters = solution.x
        misses_px = np.hypot(*(_project(parameters, view, view.points_m) - view.pixels).T)
        typical_px = max(float(np.median(misses_px)), _LEAST_NOISE_PX)
        inliers = misses_px < _OUTLIER_MEDIANS * typical_px
        kept = view.only(inliers)
        noise_px = max(math.sqrt(np.mean(misses_px[inliers] ** 2) / 2), _LEAST_NOISE_PX)

    grid_m = _grid(view.screen_size_m)
    grid_px = _project(parameters, view, grid_m, tag_height_m)
    model = _without_stretch(parameters, view, grid_m, tag_height_m)
    position_sigma_m, height_sigma = _uncertainty(
        parameters, solution.jac, view, grid_px, tag_height_m
    )
    export_error_m = np.hypot(*(model.back_project(grid_px, tag_height_m) - grid_m).T).max()
    worst_error_m = _CONFIDENCE_SIGMAS * position_sigma_m + float(export_error_m)
    misses = model.project(kept.points_m) - kept.pixels
    return PlaneFit(
        model,
        rms_px=math.sqrt(np.mean(np.sum(misses**2, axis=1))),
        points=len(kept.pixels),
        worst_error_m=math.inf if math.isnan(worst_error_m) else worst_error_m,
        height_doubt=_CONFIDENCE_SIGMAS * height_sigma,
    )


def _first_guess(view: PlaneView, camera_height_m: float | None) -> Floats:
    parameters = np.zeros(_LOG_DISTANCE + 1)
    if camera_height_m is not None:
        pixels_per_m = math.sqrt(view.pixels.var(axis=0).sum() / view.points_m.var(axis=0).sum())
        parameters[_LOG_FOCAL] = math.log(pixels_per_m * camera_height_m / max(view.image_size))
    lens = _camera(parameters, view)
    points = np.pad(view.points_m, ((0, 0), (0, 1)))
    _, rvec, tvec = cv2.solvePnP(
        points, view.pixels, lens.camera_matrix, lens.dist_coeffs, flags=cv2.SOLVEPNP_SQPNP
    )
    parameters[_RVEC] = rvec.ravel()
    parameters[_SHIFT] = tvec.ravel()[:2]
    parameters[_LOG_DISTANCE] = math.log(abs(tvec.ravel()[2])) - parameters[_LOG_FOCAL]
    return parameters


def _camera(parameters: Floats, view: PlaneView) -> CameraModel:
    width_px = max(view.image_size)
    focal = math.exp(parameters[_LOG_FOCAL])
    cx, cy = (np.array(view.image_size) - 1) / 2 + parameters[_CENTRE] * width_px
    return CameraModel(
        view.image_size,
        np.array([[focal * width_px, 0, cx], [0, focal * width_px, cy], [0, 0, 1]]),
        parameters[_DISTORTION] * focal**_DISTORTION_POWERS,
        parameters[_RVEC].copy(),
        np.append(parameters[_SHIFT], focal * math.exp(parameters[_LOG_DISTANCE])),
    )


def _project(parameters: Floats, view: PlaneView, points_m: Floats, height_m: float = 0) -> Floats:
    return _camera(parameters, view).project(points_m * (1 + parameters[_STRETCH], 1), height_m)


def _residuals(
    parameters: Floats, view: PlaneView, noise_px: float, camera_height_m: float | None
) -> Floats:
    """Each in its own standard deviations."""
    misses = (_project(parameters, view, view.points_m) - view.pixels).ravel() / noise_px
    priors = parameters[: len(_PRIOR_SIGMAS)] / _PRIOR_SIGMAS
    if camera_height_m is None:
        return np.concatenate([misses, priors])
    tape = (_camera(parameters, view).position_m[2] - camera_height_m) / _TAPE_SIGMA_M
    return np.concatenate([misses, priors, [tape]])


def _uncertainty(
    parameters: Floats, jacobian: Floats, view: PlaneView, grid_px: Floats, tag_height_m: float
) -> tuple[float, float]:
    """Standard deviations of the least certain position, and of the camera's relative height."""

    def outcomes(trial: Floats) -> Floats:
        camera = _camera(trial, view)
        points_m = camera.back_project(grid_px, tag_height_m) / (1 + trial[_STRETCH], 1)
        return np.append(points_m, math.log(abs(camera.position_m[2])))

    sensitivity = approx_fprime(parameters, outcomes, 1e-5)
    variances = np.sum((sensitivity @ np.linalg.pinv(jacobian)) ** 2, axis=1)
    return math.sqrt(variances[:-1].reshape(-1, 2).sum(axis=1).max()), math.sqrt(variances[-1])


def _without_stretch(
    parameters: Floats, view: PlaneView, grid_m: Floats, tag_height_m: float
) -> CameraModel:
    """The nearest camera in OpenCV's model, where unequal focal lengths stand in for stretch."""
    fitted = _camera(parameters, view)
    heights_m = np.repeat([0.0, max(tag_height_m, 0.025)], len(grid_m))
    points_m = np.tile(grid_m, (2, 1))
    pixels = fitted.project(points_m * (1 + parameters[_STRETCH], 1), heights_m)

    def camera(terms: Floats) -> CameraModel:
        (fx, fy, cx, cy), dist_coeffs, rvec, tvec = np.split(terms, [4, 9, 12])
        matrix = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
        return CameraModel(view.image_size, matrix, dist_coeffs, rvec, tvec, view.screen_size_m)

    pinhole = fitted.camera_matrix[[0, 1, 0, 1], [0, 1, 2, 2]]
    start = np.concatenate(
        [pinhole, fitted.dist_coeffs, parameters[_RVEC], np.asarray(fitted.tvec)]
    )
    solution = least_squares(
        lambda terms: (camera(terms).project(points_m, heights_m) - pixels).ravel(),
        start,
        x_scale="jac",
        max_nfev=10,
    )
    return camera(solution.x)


def _grid(size_m: tuple[float, float]) -> Floats:
    across, up = np.meshgrid(np.linspace(-0.5, 0.5, 9), np.linspace(-0.5, 0.5, 7))
    return np.stack([across.ravel() * size_m[0], up.ravel() * size_m[1]], axis=-1)
