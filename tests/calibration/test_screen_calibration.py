import math
from types import SimpleNamespace

import numpy as np
import pytest

from mrtable.calibration.screen import calibrate_screen
from mrtable.mr_core.clocks import SteppedClock
from mrtable.mr_core.errors import InputError
from mrtable.mr_core.ports import Request
from mrtable.vision import CameraModel
from mrtable.vision.emulated.camera import CameraMount, EmulatedCamera, mount_for
from support.vision import SCREEN_M, StillScreen, crowd, errors_at_tag_height, robot

DEFAULT = CameraMount()
VERTICAL = CameraMount(tilt_rad=0.0)
SMALL = CameraMount(image_size=(960, 540), focal_px=900)


def calibrate(mount=DEFAULT, screen=None, robots=(), spoil=None, stated_m=None, **options):
    screen = screen or StillScreen()
    camera = EmulatedCamera(screen, lambda: robots, mount, seed=0)
    screen.size_m = stated_m or screen.size_m

    def read(now_s):
        frame = camera.read(now_s)
        return frame._replace(grey=spoil(frame.grey)) if frame and spoil else frame

    # Only `read` is passed on, so the emulator's truth is out of reach.
    return calibrate_screen(SimpleNamespace(read=read), screen, SteppedClock(), **options)


def worst_error_m(result, mount, size_m=SCREEN_M):
    return errors_at_tag_height(result.model, mount.model(), size_m).max()


@pytest.mark.parametrize("size_px", [(800, 447), (1280, 716), (1920, 1080), (3840, 2160)])
def test_pictures_alone_place_tags_within_half_a_millimetre_among_22_robots(size_px):
    result = calibrate(screen=StillScreen(size_px), robots=crowd(22))
    assert worst_error_m(result, DEFAULT) < min(0.0005, result.worst_error_m)
    assert result.rms_px < 0.1


@pytest.mark.parametrize("size_m", [(0.3, 0.2), (0.6, 0.6), (1.2, 0.8)])
def test_the_mount_for_another_screen_needs_no_tape_measure(size_m, tmp_path):
    screen = StillScreen((1200, round(1200 * size_m[1] / size_m[0])), size_m)
    result = calibrate(mount_for(size_m), screen, crowd(6, size_m=size_m))
    assert worst_error_m(result, mount_for(size_m), size_m) < 0.0005
    result.model.save(tmp_path / "camera.json")
    assert CameraModel.load(tmp_path / "camera.json").screen_size_m == size_m


def test_an_upside_down_off_centre_lens_at_a_steep_tilt_is_fitted():
    mount = CameraMount(
        focal_px=1500,
        dist_coeffs=(-0.2, 0.08, 0.001, -0.0005, 0.0),
        centre_offset_px=(20, -15),
        tilt_rad=math.radians(25),
        roll_rad=math.pi,
    )
    assert worst_error_m(calibrate(mount), mount) < 0.0005


def test_robots_that_carry_the_patterns_ids_do_no_harm():
    robots = [placed._replace(tag=586 - placed.tag) for placed in crowd(22)]
    robots.append(robot(500, 0.4, 0.2))
    assert worst_error_m(calibrate(robots=robots), DEFAULT) < 0.0005


@pytest.mark.parametrize("tilt_deg", [0, 1])
def test_a_nearly_vertical_camera_asks_for_a_tape_measure(tilt_deg):
    with pytest.raises(InputError, match=r"tape measure.*--camera-height"):
        calibrate(CameraMount(tilt_rad=math.radians(tilt_deg)))


def test_a_tape_measure_20_mm_out_is_good_enough():
    assert worst_error_m(calibrate(VERTICAL, camera_height_m=1.02), VERTICAL) < 0.0005


@pytest.mark.parametrize("depth_m", [0.523, 0.55, 0.6])
def test_a_wrongly_measured_screen_is_not_taken_for_tilt(depth_m):
    # Tilt about the long axis and a wrong depth both just squash the picture.
    mount = CameraMount(azimuth_rad=-math.pi / 2)
    with pytest.raises(InputError, match="--camera-height"):
        calibrate(mount, stated_m=(0.93, depth_m))


@pytest.mark.parametrize(
    ("mount", "height"), [(DEFAULT, 1.6), (VERTICAL, 100.0), (DEFAULT, 0.0), (DEFAULT, math.nan)]
)
def test_a_height_that_cannot_be_true_is_refused(mount, height):
    with pytest.raises(InputError, match="`--camera-height` is"):
        calibrate(mount, camera_height_m=height)


def test_a_screen_partly_out_of_view_is_refused():
    with pytest.raises(InputError, match="all four corners"):
        calibrate(CameraMount(height_m=0.75), camera_height_m=0.75)


def test_a_mostly_hidden_screen_is_refused():
    def hide(grey):
        grey[:, 800:] = 40
        return grey

    with pytest.raises(InputError, match=r"[Cc]lear the screen"):
        calibrate(spoil=hide, camera_height_m=1.0)


@pytest.mark.parametrize("spoil", [np.zeros_like, np.fliplr])
def test_a_covered_or_mirrored_camera_is_told_what_to_change(spoil):
    with pytest.raises(InputError, match=r"Uncover.*mirroring"):
        calibrate(SMALL, spoil=spoil)


def test_a_camera_that_gives_no_frames_is_reported():
    with pytest.raises(InputError, match="gave 0 frames"):
        calibrate_screen(SimpleNamespace(read=lambda _: None), StillScreen(), SteppedClock())


def test_a_slow_camera_is_waited_for():
    assert worst_error_m(calibrate(CameraMount(delay_s=1.0)), DEFAULT) < 0.0005


def test_quitting_interrupts_the_calibration():
    screen = StillScreen()
    screen.pending = [Request.QUIT]
    with pytest.raises(KeyboardInterrupt):
        calibrate(screen=screen)
