import subprocess
import sys
import time
from contextlib import closing

import cv2
import numpy as np
import pytest

from mrtable.mr_core.clocks import SteppedClock, WallClock
from mrtable.mr_core.errors import InputError
from mrtable.vision.capture import open_camera, pictures_from
from support.vision import write_video


@pytest.fixture
def video(tmp_path):
    pictures = [np.full((48, 64), 20 * number, np.uint8) for number in range(10)]
    return write_video(tmp_path / "ramp.avi", pictures, fps=50)


@pytest.fixture
def webcam(monkeypatch):
    """Stands in for OpenCV's capture: tears its first frame, gives three, and is unplugged."""

    class Webcam:
        def __init__(self):
            self.settings, self.grabs, self.released = {}, 0, False
            self.isOpened = lambda: True
            self.set = self.settings.__setitem__

        def grab(self):
            self.grabs += 1
            return 1 < self.grabs <= 4

        def retrieve(self):
            return True, np.full((48, 64, 3), 20 * self.grabs, np.uint8)

        def release(self):
            self.released = True

    device = Webcam()
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: device)
    return device


def number_of(frame):
    return round(frame.grey.mean() / 20)


def wait_for(answer):
    deadline = time.perf_counter() + 5
    while not (result := answer()):
        assert time.perf_counter() < deadline
        time.sleep(0.002)
    return result


def test_in_lockstep_each_read_gives_the_next_frame_until_the_end(video):
    with closing(open_camera(video, SteppedClock(), lockstep=True)) as camera:
        frames = [camera.read(float(tick)) for tick in range(12)]
    assert [(number_of(f), f.captured_at_s) for f in frames[:10]] == [(n, n) for n in range(10)]
    assert frames[10:] == [None, None]


def test_a_live_video_keeps_to_its_frame_rate(video):
    clock = SteppedClock()
    with closing(open_camera(video, clock, lockstep=False)) as camera:
        for number in range(3):
            clock.sleep_until(number / 50)
            frame = wait_for(lambda: camera.read(clock.now()))
            assert (number_of(frame), frame.captured_at_s) == (number, number / 50)
            time.sleep(0.03)
            assert camera.read(clock.now()) is None


def test_a_device_is_asked_for_its_size_and_only_its_newest_frame_is_kept(webcam):
    with closing(open_camera(0, WallClock(), lockstep=False, size=(1920, 1080))) as camera:
        wait_for(lambda: webcam.released)
        assert number_of(camera.read(0.0)) == 4
        assert camera.read(0.0) is None
    assert webcam.settings[cv2.CAP_PROP_FRAME_WIDTH] == 1920
    assert webcam.settings[cv2.CAP_PROP_FRAME_HEIGHT] == 1080


@pytest.mark.usefixtures("webcam")
def test_waiting_on_an_unplugged_camera_ends_with_a_message():
    with pytest.raises(InputError, match="Camera 0 has stopped"):
        list(pictures_from("0", WallClock()))


@pytest.mark.parametrize("source", [97, "97", -1, 10**12])
def test_a_missing_camera_gets_one_message_and_no_log(source, capfd):
    with pytest.raises(InputError, match=f"Camera {source} cannot be opened"):
        open_camera(source, WallClock(), lockstep=False)
    assert capfd.readouterr() == ("", "")


def test_a_missing_or_broken_video_gets_one_message_and_no_log(tmp_path):
    broken = {"empty.mp4": b"", "text.mp4": b"no video" * 100, "text.mjpeg": b"no video" * 100}
    for name, content in broken.items():
        (tmp_path / name).write_bytes(content)
    names = [*broken, "absent.mp4"]
    # In a new process, because OpenCV reads FFmpeg's log level only at its first use.
    script = f"""
from mrtable.vision.capture import InputError, open_camera
for name in {names}:
    try:
        open_camera(name, None, lockstep=True)
    except InputError as error:
        print(error)
"""
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert [line.split(":")[0] for line in run.stdout.splitlines()] == names
    assert run.stderr == ""
