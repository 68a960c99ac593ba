import itertools
import math

import numpy as np
import pytest

from mrtable.mr_core.errors import InputError
from mrtable.vision.detector import detect
from mrtable.vision.emulated.camera import CameraMount, EmulatedCamera, mount_for
from support.vision import SCREEN_M, StillScreen, crowd, instant_camera, opencv_pixels, robot


def test_the_default_camera_is_a_metre_up_and_tilted_five_degrees():
    x, y, height = mount_for(SCREEN_M).model().position_m
    assert (math.hypot(x, y), height) == pytest.approx((math.tan(math.radians(5)), 1.0))


@pytest.mark.parametrize("size_px", [(800, 447), (1920, 1080), (3841, 2147)])
def test_a_mark_on_the_screen_appears_where_opencv_projects_it(size_px):
    screen = StillScreen(size_px)
    picture = np.zeros(size_px[::-1], np.uint8)
    left, top = int(0.9 * size_px[0]), int(0.1 * size_px[1])
    picture[top : top + 20, left : left + 20] = 200
    screen.show_pattern(picture)
    camera = instant_camera([], screen, noise=0.0)
    point = ((left + 10) / size_px[0] - 0.5) * 0.93, (0.5 - (top + 10) / size_px[1]) * 0.52
    (expected,) = opencv_pixels(camera.true_model, [point], 0.0)
    x, y = expected.astype(int)
    window = np.mgrid[y - 30 : y + 30, x - 30 : x + 30]
    light = camera.read(0.0).grey[*window]
    centroid = [np.average(axis, weights=light) for axis in window[::-1]]
    assert centroid == pytest.approx(expected, abs=0.05)


def test_a_tag_appears_where_opencv_projects_its_raised_corners():
    camera = instant_camera([robot(4, 0.4, -0.2, heading=math.pi / 2)])
    corners = [(0.39, -0.21), (0.41, -0.21), (0.41, -0.19), (0.39, -0.19)]
    (found,) = detect(camera.read(0.0).grey)
    assert found.tag == 4
    assert found.corners_px == pytest.approx(
        opencv_pixels(camera.true_model, corners, 0.025), abs=0.3
    )


@pytest.mark.parametrize(("fps", "lag"), [(30, 1), (60, 2), (15, 1)])
def test_a_frame_arrives_a_delay_after_its_exposure(fps, lag):
    robots = []
    camera = EmulatedCamera(StillScreen(), lambda: robots, CameraMount(), seed=0)
    for tick in range(8):
        robots[:] = [robot(tick, 0.0, 0.0)]
        frame = camera.read(100 + tick / fps)
        if tick < lag:
            assert frame is None
        else:
            assert frame.captured_at_s == pytest.approx(100 + (tick - lag) / fps + 1 / 30)
            assert [found.tag for found in detect(frame.grey[500:580, 920:1000])] == [tick - lag]
            assert [placed.tag for placed in camera.exposed_tags] == [tick - lag]


def test_the_seed_decides_the_noise():
    first, again, other = (instant_camera(crowd(), seed=seed).read(0).grey for seed in (1, 1, 2))
    assert (first == again).all()
    assert np.std(first.astype(float) - other) == pytest.approx(2 * math.sqrt(2), rel=0.05)


def test_a_covered_camera_photographs_darkness():
    camera = instant_camera(crowd(), StillScreen(grey=255))
    camera.covered = True
    assert camera.read(0.0).grey.max() < 25


@pytest.mark.parametrize("size_m", [SCREEN_M, (0.2, 0.1), (0.93, 0.523), (0.5, 1.0), (2.2, 1.24)])
def test_the_mount_for_a_screen_shows_readable_tags_past_its_corners(size_m):
    mount = mount_for(size_m)
    for sign in itertools.product((-1, 1), repeat=2):
        corner = np.multiply(sign, size_m) / 2
        pixels = opencv_pixels(mount.model(), [corner, corner + np.multiply(sign, 0.005)], 0.025)
        assert ((pixels > 0) & (pixels < mount.image_size)).all()
        assert math.dist(*pixels) / math.hypot(5, 5) * 20 > 22


def test_a_screen_too_large_for_4k_is_refused():
    with pytest.raises(InputError, match="4K"):
        mount_for((3.0, 2.0))
