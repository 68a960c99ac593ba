import cv2
import numpy as np
import pytest

from mrtable.display.video import VideoFile
from mrtable.mr_core.errors import InputError


@pytest.mark.parametrize("name", ["run.mp4", "run.avi"])
def test_a_video_plays_back_its_frames_at_its_rate(tmp_path, name):
    colours = [(200, 40, 40), (40, 200, 40), (40, 40, 200)]
    video = VideoFile(tmp_path / name, (64, 48), 25)
    for colour in colours:
        video.add(np.full((48, 64, 4), (*colour, 255), np.uint8))
    video.close()

    player = cv2.VideoCapture(str(tmp_path / name))
    assert player.get(cv2.CAP_PROP_FPS) == 25
    for colour in colours:
        assert player.read()[1].mean(axis=(0, 1)) == pytest.approx(colour, abs=8)
    assert not player.read()[0]
    player.release()


@pytest.mark.parametrize("name", ["missing/run.mp4", "run.gif"])
def test_a_video_that_cannot_be_written_is_named(tmp_path, name):
    with pytest.raises(InputError, match="run"):
        VideoFile(tmp_path / name, (64, 48), 30)
    assert not list(tmp_path.iterdir())


def test_a_frame_of_another_size_is_refused(tmp_path):
    video = VideoFile(tmp_path / "run.avi", (64, 48), 30)
    with pytest.raises(ValueError, match="48, 64"):
        video.add(np.zeros((64, 48, 4), np.uint8))
    video.close()
