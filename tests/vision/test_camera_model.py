import dataclasses
import json
import math

import numpy as np
import pytest

from mrtable.mr_core.errors import InputError
from mrtable.vision import CameraModel, Tracker
from mrtable.vision.emulated.camera import CameraMount
from support.vision import opencv_pixels

STRAIGHT_DOWN = {
    "version": 1,
    "image_size": [1920, 1080],
    "camera_matrix": [[1800, 0, 960], [0, 1800, 540], [0, 0, 1]],
    "dist_coeffs": [0, 0, 0, 0, 0],
    "rvec": [math.pi, 0, 0],
    "tvec": [0, 0, 1],
}
POINTS = np.random.default_rng(0).uniform((-0.46, -0.26), (0.46, 0.26), (50, 2))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "camera.json"


def write(path, **changes):
    document = {key: value for key, value in (STRAIGHT_DOWN | changes).items() if value is not None}
    path.write_text(json.dumps(document), encoding="utf-8-sig")
    return path


def test_a_raised_point_is_nearer_the_camera_by_similar_triangles(path):
    model = CameraModel.load(write(path))
    pixel = (960 + 720, 540 - 360)
    assert model.back_project(pixel) == pytest.approx([0.4, 0.2])
    assert model.back_project(pixel, 0.025) == pytest.approx([0.39, 0.195])


@pytest.mark.parametrize("height", [0.0, 0.025])
def test_projection_and_its_inverse_agree_with_opencv_on_a_wide_lens(height):
    lens = (-0.3, 0.1, 0.002, -0.001, -0.01)
    model = CameraMount(focal_px=1000, height_m=0.6, tilt_rad=0.3, dist_coeffs=lens).model()
    pixels = opencv_pixels(model, POINTS, height)
    assert model.project(POINTS, height) == pytest.approx(pixels, abs=1e-6)
    assert model.back_project(pixels, height) == pytest.approx(POINTS, abs=1e-6)


def test_a_ray_above_the_horizon_meets_no_table():
    assert np.isnan(CameraMount(tilt_rad=1.5).model().back_project((1900, 10))).all()


def test_a_saved_model_holds_the_documented_keys(path, tmp_path):
    model = dataclasses.replace(CameraModel.load(write(path)), screen_size_m=(0.93, 0.52))
    model.save(path)
    assert json.loads(path.read_text()) == STRAIGHT_DOWN | {"screen_size_m": [0.93, 0.52]}
    assert CameraModel.load(str(path)).screen_size_m == (0.93, 0.52)
    assert list(tmp_path.iterdir()) == [path]


def test_a_failed_save_leaves_nothing_behind(tmp_path):
    (tmp_path / "folder").mkdir()
    for target in (tmp_path / "folder", tmp_path / "absent" / "camera.json"):
        with pytest.raises(InputError, match="cannot write"):
            CameraMount().model().save(target)
    assert [entry.name for entry in tmp_path.iterdir()] == ["folder"]


def test_a_lens_only_file_loads_but_cannot_track(path):
    model = CameraModel.load(write(path, rvec=None, tvec=None))
    with pytest.raises(InputError, match=r"camera\.json.*`rvec`.*calibrate screen"):
        Tracker(model, tags=[0])


@pytest.mark.parametrize(
    ("changes", "key"),
    [
        ({"version": 2, "cameras": []}, "version"),
        ({"version": None}, "version"),
        ({"rvecs": [0, 0, 0]}, "rvecs"),
        ({"image_size": [1920, 0]}, "image_size"),
        ({"camera_matrix": [1800, 960, 540]}, "camera_matrix"),
        ({"camera_matrix": [[1800, 0, 0], [0, 1800, 0], [960, 540, 1]]}, "camera_matrix"),
        ({"dist_coeffs": [0, 0, 0]}, "dist_coeffs"),
        ({"dist_coeffs": [math.nan, 0, 0, 0, 0]}, "dist_coeffs"),
        ({"tvec": [0, 0, math.inf]}, "tvec"),
        ({"tvec": None}, "tvec"),
        ({"rvec": [0, 0, 0]}, "rvec"),
    ],
)
def test_a_bad_value_is_reported_with_file_key_and_remedy(path, changes, key):
    with pytest.raises(InputError, match=rf"camera\.json.*`{key}.*calibrate screen"):
        CameraModel.load(write(path, **changes))


@pytest.mark.parametrize("content", [None, b"", b"version = 1", b"[1]", b"\xff\xd8\xff"])
def test_a_file_that_is_missing_or_no_calibration_is_reported(path, content):
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=r"camera\.json.*calibrate screen"):
        CameraModel.load(path)
