import os
import subprocess
import sys

import cv2
import numpy as np
import pytest

from mrtable.display.canvas import Canvas
from mrtable.mr_core.errors import InputError
from support.scenes import TABLE, bodies, city


@pytest.fixture
def canvas():
    return Canvas(TABLE, (465, 260))


def test_pixels_are_an_opaque_contiguous_view_of_what_is_showing(canvas):
    pixels = canvas.pixels()
    canvas.show(city())
    assert pixels.shape == (260, 465, 4)
    assert pixels.flags.c_contiguous
    assert pixels[..., :3].any()
    assert (pixels[..., 3] == 255).all()


def test_a_pattern_is_shown_pixel_for_pixel(canvas):
    pattern = np.random.default_rng(0).integers(0, 256, (260, 465), np.uint8)
    canvas.show_pattern(pattern)
    assert (canvas.pixels()[..., :3] == pattern[..., None]).all()


def test_a_pattern_of_another_size_is_refused(canvas):
    with pytest.raises(ValueError, match="260, 465"):
        canvas.show_pattern(np.zeros((465, 260), np.uint8))


def test_a_picture_does_not_depend_on_what_was_shown_before(canvas):
    fresh = Canvas(TABLE, (465, 260))
    fresh.show(city(21.0))
    for time_s in (20.0, 35.5, 21.03):
        canvas.show(city(time_s, robots=22))
    canvas.show_pattern(np.full((260, 465), 255, np.uint8))
    canvas.show(city(21.0))
    assert np.array_equal(canvas.pixels(), fresh.pixels())


def test_another_process_draws_the_same_pixels_silently_with_no_video_driver(canvas, tmp_path):
    script = (
        "import sys; from mrtable.display.canvas import Canvas; from support.scenes import *;"
        "canvas = Canvas(TABLE, (465, 260)); canvas.show(city()); canvas.save(sys.argv[1])"
    )
    env = os.environ | {"SDL_VIDEODRIVER": "none", "PYTHONPATH": os.pathsep.join(sys.path)}
    env.pop("PYGAME_HIDE_SUPPORT_PROMPT", None)
    path = tmp_path / "city.png"
    assert subprocess.check_output([sys.executable, "-c", script, path], env=env) == b""
    canvas.show(city())
    assert np.array_equal(cv2.imread(str(path)), canvas.pixels()[..., :3])


def test_bodies_are_seen_from_above_but_are_not_on_the_screen(canvas):
    canvas.show(city())
    bare = canvas.pixels().copy()
    canvas.bodies = bodies
    canvas.show(city())
    assert not np.array_equal(canvas.from_above(), bare)
    assert np.array_equal(canvas.pixels(), bare)


def test_bodies_cost_nothing_while_nobody_looks(canvas):
    canvas.bodies = lambda: pytest.fail("The bodies were asked for.")
    canvas.show(city())
    canvas.pixels()


def test_a_jpeg_is_saved_by_its_suffix(canvas, tmp_path):
    canvas.save(tmp_path / "café.JPG")
    assert (tmp_path / "café.JPG").read_bytes().startswith(b"\xff\xd8")


@pytest.mark.parametrize("name", ["missing/city.png", "city.txt", "city"])
def test_a_picture_that_cannot_be_saved_is_named(canvas, tmp_path, name):
    with pytest.raises(InputError, match="city"):
        canvas.save(tmp_path / name)
    assert not list(tmp_path.iterdir())
