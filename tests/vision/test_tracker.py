import math

import numpy as np
import pytest

from mrtable.mr_core.errors import InputError
from mrtable.vision import Tracker
from mrtable.vision.emulated.camera import CameraMount
from support.vision import StillScreen, crowd, instant_camera, official_tag, robot

TICK_S = 1 / 30


def assert_tracked(poses, robots, within_m=0.0003):
    assert poses.keys() == {placed.tag for placed in robots}
    for placed in robots:
        assert math.dist(poses[placed.tag][:2], placed.pose[:2]) < within_m
        turn = math.remainder(poses[placed.tag].heading - placed.pose.heading, math.tau)
        assert abs(turn) * placed.size / math.sqrt(2) < within_m  # how far it moves a corner


def play(tracker, camera, start_s, frames):
    return [tracker.update(*camera.read(start_s + n * TICK_S)) for n in range(frames)]


@pytest.mark.parametrize(("turns", "heading_deg"), [(0, 90), (1, 180), (2, -90), (3, 0)])
def test_an_official_tag_heads_towards_its_top_edge(shared_data, turns, heading_deg):
    # 2000 px a metre at tag height, so that a 20 mm square is 8 cells of 5 px.
    model = CameraMount(focal_px=1950, dist_coeffs=(0,) * 5, tilt_rad=0).model()
    grey = np.full((1080, 1920), 90, np.uint8)
    bitmap = np.rot90(official_tag(shared_data, 5), turns).repeat(5, axis=0).repeat(5, axis=1)
    grey[315:365, 1535:1585] = bitmap
    poses = Tracker(model, tags=[5]).update(grey, 0.0)
    assert_tracked(poses, [robot(5, 0.3, 0.1, math.radians(heading_deg))], within_m=0.0001)


@pytest.mark.parametrize(
    ("fps", "mount"),
    [
        (60, {}),
        (15, {}),
        (30, {"image_size": (1280, 720), "focal_px": 1200}),
        (30, {"image_size": (3840, 2160), "focal_px": 3600}),
        (30, {"tag_white": 90, "tag_black": 15}),
        (30, {"tag_white": 60, "tag_black": 10}),
    ],
)
def test_fast_spinning_robots_on_a_bright_screen_are_followed_in_windows(fps, mount):
    homes, robots = crowd(size_m=(0.89, 0.48)), []
    camera = instant_camera(robots, StillScreen(grey=235), **mount)
    tracker = Tracker(camera.true_model, tags=range(22))
    pixel_m = 1 / camera.true_model.camera_matrix[0, 0]
    for frame, step in enumerate([0, 1, 0, -1, 0, 1]):  # at 0.3 m/s, with dead reversals
        robots[:] = [
            robot(tag, x + step * 0.3 / fps, y, heading + 27 * frame / fps)
            for tag, (x, y, heading), *_ in homes
        ]
        assert_tracked(tracker.update(*camera.read(frame / fps)), robots, 0.6 * pixel_m)
    assert tracker.full_searches == 1


def test_a_tag_that_stays_missing_costs_four_searches_a_second():
    robots = crowd(3)
    camera = instant_camera(robots)
    tracker = Tracker(camera.true_model, tags=range(4))
    for poses in play(tracker, camera, 0.0, 30):
        assert_tracked(poses, robots)
    assert tracker.full_searches <= 5


def test_robots_are_found_soon_after_the_camera_is_uncovered():
    robots = crowd(6)
    camera = instant_camera(robots)
    tracker = Tracker(camera.true_model, tags=range(6))
    play(tracker, camera, 0.0, 2)
    camera.covered = True
    assert not any(play(tracker, camera, 2 * TICK_S, 17))
    camera.covered = False
    robots[:] = crowd(6, seed=1)
    assert_tracked(play(tracker, camera, 19 * TICK_S, 9)[-1], robots)


def test_a_robot_moved_by_hand_is_found_in_the_next_frame():
    robots = []
    camera = instant_camera(robots)
    tracker = Tracker(camera.true_model, tags=[0])
    for frame, x in enumerate([-0.3, 0.3, 0.3, 0.0]):
        robots[:] = [robot(0, x, 0.1)]
        assert_tracked(tracker.update(*camera.read(frame * TICK_S)), robots)


def test_robots_are_found_again_after_the_room_goes_dim():
    robots, screen = crowd(6), StillScreen(grey=235)
    lit = instant_camera(robots, screen)
    tracker = Tracker(lit.true_model, tags=range(6))
    play(tracker, lit, 0.0, 1)
    dim = instant_camera(robots, screen, tag_white=60, tag_black=10)
    assert_tracked(play(tracker, dim, TICK_S, 36)[-1], robots)


def test_a_robot_may_drive_out_of_the_picture():
    robots = []
    camera = instant_camera(robots)
    tracker = Tracker(camera.true_model, tags=[0])
    for frame in range(14):
        robots[:] = [robot(0, 0.0, 0.25 + 0.01 * frame)]
        if poses := tracker.update(*camera.read(frame * TICK_S)):
            assert_tracked(poses, robots)
    assert not poses


def test_wrong_sized_lifted_doubled_and_unlisted_tags_give_no_pose():
    good = robot(0, 0.0, 0.0)
    others = [robot(1, 0.1, 0.1, size=0.03), robot(2, 0.2, 0.0, height=0.2), robot(9, 0.3, 0.1)]
    twins = [robot(3, -0.1, 0.1), robot(3, -0.3, -0.1)]
    camera = instant_camera([good, *others, *twins])
    for poses in play(Tracker(camera.true_model, tags=range(4)), camera, 0.0, 3):
        assert_tracked(poses, [good])


def test_each_tag_may_have_its_own_size_and_height():
    robots = [robot(0, 0.4, 0.2), robot(1, -0.4, -0.2, size=0.04, height=0.08)]
    camera = instant_camera(robots)
    tracker = Tracker(camera.true_model, [0, 1], {0: 0.02, 1: 0.04}, {0: 0.025, 1: 0.08})
    for poses in play(tracker, camera, 0.0, 2):
        assert_tracked(poses, robots)


def test_a_frame_of_another_size_is_refused():
    with pytest.raises(InputError, match=r"1920x1080.*1280x720"):
        Tracker(CameraMount().model(), [0]).update(np.zeros((720, 1280), np.uint8), 0.0)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"tags": [587]}, "no tag 587"),
        ({"tags": [0], "tag_size": 20}, "size of 20"),
        ({"tags": [0], "tag_height": math.nan}, "height of nan"),
        ({"tags": [0, 1], "tag_size": {0: 0.02}}, r"no value for tags \[1\]"),
    ],
)
def test_impossible_tags_are_refused(arguments, complaint):
    with pytest.raises(InputError, match=complaint):
        Tracker(CameraMount().model(), **arguments)
