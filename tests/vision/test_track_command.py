import json

import cv2
import pytest

from mrtable.app.track import track
from mrtable.mr_core.errors import InputError
from mrtable.vision.emulated.camera import CameraMount
from mrtable.vision.tag_bitmaps import tag_bitmap
from support.vision import instant_camera, robot, write_video


@pytest.fixture
def tracked(capfd):
    def run(source, calibration=None):
        track(str(source), calibration, as_json=True)
        return [json.loads(line) for line in capfd.readouterr().out.splitlines()]

    return run


@pytest.fixture
def calibration(tmp_path):
    CameraMount().model().save(tmp_path / "camera.json")
    return tmp_path / "camera.json"


def ids(frame):
    return [tag["id"] for tag in frame["tags"]]


def test_room_photos_give_the_published_tags_and_no_others(shared_data, tracked):
    folder = shared_data / "vision" / "room_tags"
    rows = map(str.split, (folder / "groundtruth.txt").read_text().splitlines())
    published = {(name, int(tag)) for name, *tags in rows for tag in tags}
    found = [(frame["source"], tag) for frame in tracked(folder) for tag in ids(frame)]
    assert len(published) == 111
    assert set(found) <= published
    assert len(set(found)) == len(found) >= 109


@pytest.mark.parametrize(
    ("photo", "published"),
    [("screen_grid/taggridphoto.jpg", range(1, 41)), ("dark/tag1_640_480.jpg", [1])],
)
def test_a_monitor_and_a_dark_room_give_all_their_tags(shared_data, tracked, photo, published):
    (frame,) = tracked(shared_data / "vision" / photo)
    assert ids(frame) == list(published)


def test_a_folder_is_read_in_name_order_and_other_files_are_ignored(tmp_path, tracked):
    for name, tag in [("b.PNG", 2), ("a.jpg", 1), ("c.Jpeg", 3)]:
        (tmp_path / name).write_bytes(cv2.imencode(".png", tag_bitmap(tag, 8))[1])
    (tmp_path / "notes.txt").write_text("three tags")
    (tmp_path / "._a.jpg").write_text("metadata")
    frames = tracked(tmp_path)
    listing = [(frame["frame"], frame["source"], ids(frame)) for frame in frames]
    assert listing == [(0, "a.jpg", [1]), (1, "b.PNG", [2]), (2, "c.Jpeg", [3])]
    assert frames[0]["tags"][0].keys() == {"id", "center_px", "corners_px"}
    assert frames[0]["tags"][0]["center_px"] == pytest.approx([39.5, 39.5], abs=0.25)


def test_a_video_with_a_calibration_gives_poses(tmp_path, tracked, calibration):
    camera = instant_camera([robot(3, 0.3, -0.1, 1.0), robot(4, 0.0, 0.0, size=0.03)])
    video = write_video(tmp_path / "table.avi", [camera.read(n).grey for n in range(2)], fps=30)
    frames = tracked(video, calibration)
    assert [ids(frame) for frame in frames] == [[3, 4], [3, 4]]
    right, large = frames[1]["tags"]
    assert (right["x"], right["y"]) == pytest.approx((0.3, -0.1), abs=0.0002)
    assert right["heading"] == pytest.approx(1.0, abs=0.01)
    assert (right["size_ok"], large["size_ok"]) == (True, False)
    assert large["size_m"] == pytest.approx(0.03, rel=0.02)


def test_without_json_each_frame_is_one_readable_line(tmp_path, calibration, capsys):
    cv2.imwrite(str(tmp_path / "a.bmp"), instant_camera([robot(3, 0.3, -0.1)]).read(0).grey)
    track(str(tmp_path / "a.bmp"), calibration, as_json=False)
    (line,) = capsys.readouterr().out.splitlines()
    assert line.startswith("frame 0, a.bmp: tag 3 at (0.3000, -0.1000) m heading")


def test_bad_sources_are_named(tmp_path, tracked, calibration):
    (tmp_path / "empty").mkdir()
    (tmp_path / "broken.jpg").write_text("no picture")
    cv2.imwrite(str(tmp_path / "small.png"), tag_bitmap(0, 8))
    for name in ("empty", "broken.jpg", "absent.png", "absent"):
        with pytest.raises(InputError, match=name):
            tracked(tmp_path / name)
    with pytest.raises(InputError, match=r"camera\.json.*1920x1080.*80x80"):
        tracked(tmp_path / "small.png", calibration)
