"""A screen, robots and scoring for tests that look through the emulated camera."""

import math

import cv2
import numpy as np

from mrtable.mr_core.pose import Pose
from mrtable.vision.emulated.camera import CameraMount, EmulatedCamera, PlacedTag

SCREEN_M = (0.93, 0.52)


class StillScreen:
    """Shows one grey level, until it is given a pattern."""

    def __init__(self, size_px=(1280, 716), size_m=SCREEN_M, grey=20):
        self.size_px = size_px
        self.size_m = size_m
        self.pending = []
        self.show_pattern(np.full(size_px[::-1], grey, np.uint8))

    def show_pattern(self, grey):
        assert grey.shape == self.size_px[::-1]
        self._pixels = cv2.cvtColor(grey, cv2.COLOR_GRAY2BGRA)

    def pixels(self):
        return self._pixels

    def requests(self):
        asked, self.pending = self.pending, []
        return asked


def robot(tag, x, y, heading=0.0, size=0.020, height=0.025):
    return PlacedTag(tag, Pose(x, y, heading), size, height, body_radius=0.0125)


def crowd(count=22, seed=0, size_m=SCREEN_M):
    """Robots in random cells of a grid that reaches the screen's edges."""
    random = np.random.default_rng(seed)
    across, up = (
        np.linspace(0.02 - side / 2, side / 2 - 0.02, int(side / 0.05)) for side in size_m
    )
    cells = random.permutation([(x, y) for x in across for y in up])[:count]
    return [robot(tag, *cell, random.uniform(-math.pi, math.pi)) for tag, cell in enumerate(cells)]


def instant_camera(robots, screen=None, seed=0, **mount):
    """Photographs the list as it is at each read, with no delay."""
    mount = CameraMount(delay_s=0.0, **mount)
    return EmulatedCamera(screen or StillScreen(), lambda: robots, mount, seed)


def opencv_pixels(model, points_m, height_m):
    points = np.array([(x, y, height_m) for x, y in points_m], dtype=float)
    pixels, _ = cv2.projectPoints(
        points, model.rvec, model.tvec, model.camera_matrix, model.dist_coeffs
    )
    return pixels.reshape(-1, 2)


def errors_at_tag_height(model, true_model, size_m=SCREEN_M):
    """Metres, on a grid over the whole screen."""
    across, up = (np.linspace(-side / 2, side / 2, 15) for side in size_m)
    points = np.array([(x, y) for x in across for y in up])
    found = model.back_project(opencv_pixels(true_model, points, 0.025), 0.025)
    return np.hypot(*(found - points).T)


def official_tag(shared_data, tag):
    path = shared_data / "vision" / "official_tags" / f"tag36_11_{tag:05}.png"
    return cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)


def write_video(path, pictures, fps):
    size = pictures[0].shape[::-1]
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), fps, size)
    for grey in pictures:
        writer.write(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR))
    writer.release()
    return str(path)
