import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from mrtable.mr_core.errors import InputError
from mrtable.vision import tag_bitmaps
from mrtable.vision.detector import detect
from mrtable.vision.tag_bitmaps import tag_bitmap
from support.vision import official_tag


@pytest.mark.parametrize("turns", range(4))
def test_bitmaps_are_the_official_ones_however_opencv_turns_them(shared_data, monkeypatch, turns):
    drawn, self_check = tag_bitmaps._opencv_bitmap, tag_bitmaps._quarter_turns_to_upright
    monkeypatch.setattr(tag_bitmaps, "_opencv_bitmap", lambda tag: np.rot90(drawn(tag), turns))
    monkeypatch.setattr(tag_bitmaps, "_quarter_turns_to_upright", self_check.__wrapped__)
    for tag in range(32):
        assert (tag_bitmap(tag) == official_tag(shared_data, tag)).all()


def test_corners_start_bottom_left_with_pixel_centres_at_whole_numbers(shared_data):
    (found,) = detect(official_tag(shared_data, 7).repeat(10, axis=0).repeat(10, axis=1))
    corners = np.array([[9.5, 89.5], [89.5, 89.5], [89.5, 9.5], [9.5, 9.5]])
    assert found.tag == 7
    assert found.corners_px == pytest.approx(corners, abs=0.25)


@pytest.mark.parametrize("shape", [(0, 80), (2, 80), (80, 2), (16, 80)])
def test_a_sliver_holds_no_tags(shape):
    assert detect(np.zeros(shape, np.uint8), decimation=8) == []


@pytest.mark.parametrize("image", [np.zeros((40, 40, 3), np.uint8), np.zeros((40, 40))])
def test_colour_and_float_images_are_refused(image):
    with pytest.raises(InputError, match="8-bit grey"):
        detect(image)


def test_threads_can_detect_at_the_same_time():
    pictures = [tag_bitmap(tag, 20) for tag in range(60)]
    with ThreadPoolExecutor(2) as pool:
        assert [found.tag for (found,) in pool.map(detect, pictures)] == list(range(60))


def test_a_detector_is_freed_without_touching_freed_memory():
    script = (
        "import threading; from mrtable.vision.tag_bitmaps import tag_bitmap\n"
        "thread = threading.Thread(target=tag_bitmap, args=(0,)); thread.start(); thread.join()"
    )
    poison = {"MALLOC_PERTURB_": "165", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    subprocess.run([sys.executable, "-c", script], env=os.environ | poison, check=True)
