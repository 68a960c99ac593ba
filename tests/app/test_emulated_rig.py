"""The whole loop through pixels and bytes. `loop.clock` is the emulator, which holds the truth."""

import itertools
import math
from contextlib import ExitStack

import cv2
import msgspec
import pytest

from mrtable.app.live.report import summarise
from mrtable.app.live.wiring import open_table
from mrtable.app.options import RunOptions
from mrtable.app.run import run
from mrtable.games.simulation import Simulation
from mrtable.games.table import Table
from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.loading import load_scenario
from mrtable.mr_core.ports import Request
from mrtable.mr_core.world.inputs import Inputs
from mrtable.vision.detector import detect
from support.rigs import agent_file, emulated_loop, run_for, write
from support.worlds import RADIUS

ROBOT = "[[robots]]\nid = 0\npose = [-0.3, 0, 0]\n"
FULL_SPEED, CRUISE = "Command(1, 1)", "Command(0.3, 0.3)"
RIG = """
[screen]
size = [0.93, 0.52]
[[cameras]]
source = "emulated"
delay = 0.0334
[[links]]
name = "ir"
port = "emulated"
[[robots]]
id = 0
tag = 17
address = 5
"""


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def true_x(loop):
    return loop.clock.robots["x"][0]


def play_rescue(stack, **options):
    loop = open_table(RunOptions("rescue", seed=3, headless=True, fast=True, **options), stack)
    inputs = run_for(loop, 10)
    return summarise(loop), inputs


def test_the_rescue_game_is_tracked_well_repeats_and_replays_from_its_inputs(stack):
    summary, inputs = play_rescue(stack, rig="emulated")
    assert [robot["source"] for robot in summary["robots"]] == ["tracked"] * 6
    assert summary["tracking"]["recall"] >= 0.995
    assert summary["tracking"]["rms_error_m"] <= 0.001
    assert summary["outcomes"]["rescued"] >= 1
    assert play_rescue(stack, rig="emulated")[0]["digest"] == summary["digest"]
    replay = Table(Simulation(load_scenario("rescue"), seed=3))
    for record in msgspec.json.decode(msgspec.json.encode(inputs), type=list[Inputs]):
        replay.step(record)
    assert replay.state.digest() == summary["digest"]


def test_drawing_changes_nothing_but_the_seed_does(stack, tmp_path):
    undrawn, drawn = play_rescue(stack)[0], play_rescue(stack, video=tmp_path / "game.mp4")[0]
    assert "drawing" in drawn["stage_ms"].keys() - undrawn["stage_ms"].keys()
    assert drawn["digest"] == undrawn["digest"]
    other = open_table(RunOptions("rescue", seed=4, headless=True, fast=True), stack)
    run_for(other, 10)
    assert summarise(other)["robots"] != undrawn["robots"]


@pytest.mark.parametrize(
    ("obstacle", "face"), [("[[walls]]\npoints = [[0, -0.2], [0, 0.2]]", -0.002), ("", 0.465)]
)
def test_a_virtual_wall_or_the_edge_stops_a_robot_at_full_speed(stack, tmp_path, obstacle, face):
    loop = emulated_loop(stack, tmp_path, ROBOT + obstacle, FULL_SPEED)
    path = [true_x(loop) for _ in range(150) if loop.tick()]
    assert max(b - a for a, b in itertools.pairwise(path)) * 30 > 0.29
    assert face - 0.005 < max(path) + RADIUS < face + 0.003


def test_a_robot_drives_down_a_35_mm_street(stack, tmp_path):
    street = "".join(
        f"[[walls]]\npoints = [[-0.25, {y}], [0.05, {y}]]\n" for y in (-0.0195, 0.0195)
    )
    loop = emulated_loop(stack, tmp_path, ROBOT.replace("0, 0]", "0, 0.05]") + street, FULL_SPEED)
    for _ in range(200):
        loop.tick()
        if -0.25 < true_x(loop) < 0.05:
            assert abs(loop.clock.robots["y"][0]) + RADIUS < 0.0175 + 0.003
    assert true_x(loop) > 0.1


def cover(loop, on):
    loop.physical.camera.covered = on


def cut(loop, on):
    loop.physical.links["ir"].cut = on


def press_space(loop, on):
    presses = [Request.STOP if on else Request.RESUME]
    loop.screen.requests = lambda: [presses.pop()] if presses else []


@pytest.mark.parametrize("fault", [cover, cut, press_space])
def test_robots_stop_during_a_fault_and_drive_on_after_it(stack, tmp_path, fault):
    loop = emulated_loop(stack, tmp_path, ROBOT, CRUISE)
    run_for(loop, 1)
    fault(loop, True)
    at_fault = true_x(loop)
    assert at_fault > -0.25
    run_for(loop, 0.7)
    at_rest = true_x(loop)
    run_for(loop, 1)
    assert true_x(loop) == pytest.approx(at_rest, abs=1e-5)
    assert at_rest - at_fault < 0.09 * (0.25 + 0.03 + 0.05)
    fault(loop, False)
    run_for(loop, 1)
    assert true_x(loop) > at_rest + 0.04


def test_the_controller_knows_nothing_that_the_camera_did_not_show(stack, tmp_path):
    loop = emulated_loop(stack, tmp_path, ROBOT, "Command()")
    run_for(loop, 0.2)
    cover(loop, True)
    loop.clock.robots["x"][0] = 0.2
    run_for(loop, 0.5)
    assert summarise(loop)["robots"][0]["x"] == pytest.approx(-0.3, abs=0.001)
    cover(loop, False)
    run_for(loop, 0.5)
    assert summarise(loop)["robots"][0]["x"] == pytest.approx(0.2, abs=0.001)


def tags_in(picture):
    return detect(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY))


def test_screenshots_and_videos_show_each_robot_with_its_own_tag_where_it_stands(tmp_path):
    options = RunOptions(
        str(write(tmp_path / "scenario.toml", "[[robots]]\nid = 0\npose = [-0.3, 0.1, 0.5]\n")),
        rig=str(write(tmp_path / "rig.toml", RIG)),
        agents=[str(agent_file(tmp_path, "Command()"))],
        headless=True,
        fast=True,
        seconds=0.2,
        screenshot=tmp_path / "last.png",
        video=tmp_path / "game.avi",
    )
    run(options)
    player = cv2.VideoCapture(str(options.video))
    pictures = [player.read()[1], cv2.imread(str(options.screenshot))]
    player.release()
    for picture in pictures:
        (seen,) = tags_in(picture)
        assert seen.tag == 17
        corners = (seen.corners_px / picture.shape[1::-1] - 0.5) * (0.93, -0.52)
        assert corners.mean(axis=0) == pytest.approx((-0.3, 0.1), abs=0.001)
        forwards = corners[3] - corners[0]
        assert forwards == pytest.approx((0.02 * math.cos(0.5), 0.02 * math.sin(0.5)), abs=0.001)


def test_the_camera_photographs_a_screen_with_no_robots_drawn_on_it(stack, tmp_path):
    loop = emulated_loop(stack, tmp_path, ROBOT, "Command()")
    run_for(loop, 0.2)
    assert len(tags_in(loop.screen.from_above())) == 1
    assert not tags_in(loop.screen.pixels())


def test_a_larger_field_is_fitted_to_the_screen_and_unlisted_robots_are_virtual(stack, tmp_path):
    scenario = f"[table]\nsize = [1.86, 1.04]\n{ROBOT}[[robots]]\nid = 1\npose = [0, 0.3, 0]\n"
    scenario += "[[walls]]\npoints = [[0.2, -0.2], [0.2, 0.2]]"
    loop = emulated_loop(stack, tmp_path, scenario, FULL_SPEED, write(tmp_path / "rig.toml", RIG))
    run_for(loop, 3)
    physical, virtual = summarise(loop)["robots"]
    assert (physical["source"], virtual["source"]) == ("tracked", "virtual")
    assert true_x(loop) + RADIUS == pytest.approx(0.198 / 2, abs=0.004)
    assert physical["x"] == pytest.approx(2 * true_x(loop), abs=0.001)
    assert math.hypot(virtual["x"], virtual["y"] - 0.3) > 0.7


WALL = "[[walls]]\npoints = [[0, -0.26], [0, 0.26]]\n"


def make_agents_slow(loop, ticks_lost):
    """Time passes for the robots while agents think, and the camera keeps its newest frame."""
    camera, answer, read, newest = (
        loop.physical.camera,
        loop.crew.answer,
        loop.physical.camera.read,
        [],
    )

    def think(*arguments):
        for _ in range(ticks_lost(loop.table.tick)):
            loop.clock.sleep_until(loop.clock.now() + 1 / 30)
            newest[:] = [read(loop.clock.now())]
        return answer(*arguments)

    loop.crew.answer = think
    camera.read = lambda now_s: newest.pop() if newest else read(now_s)


@pytest.mark.parametrize(
    "ticks_lost",
    [
        lambda _: 2,
        lambda _: 3,
        lambda _: 6,
        lambda tick: 6 * (tick % 5 == 4),
        lambda tick: 7 * (tick == 27),
    ],
    ids=["67 ms", "100 ms", "200 ms", "bursts", "one stall"],
)
def test_slow_agents_cannot_drive_a_robot_through_a_wall(stack, tmp_path, ticks_lost):
    loop = emulated_loop(stack, tmp_path, ROBOT + WALL, FULL_SPEED)
    make_agents_slow(loop, ticks_lost)
    furthest = max(true_x(loop) for _ in range(90) if loop.tick())
    assert -0.1 < furthest + RADIUS < -0.002 + 0.003


def test_a_covered_camera_stops_the_robots_in_real_seconds_however_slow_the_ticks(stack, tmp_path):
    loop = emulated_loop(stack, tmp_path, ROBOT, FULL_SPEED)
    make_agents_slow(loop, lambda _: 6)
    run_for(loop, 5 / 30)
    cover(loop, True)
    run_for(loop, 2 / 30)
    assert loop.physical.links["ir"].wheels(loop.clock.now() + 0.01) == {0: (0, 0)}
    assert "slowed" in loop.scene().banner


def test_a_slow_link_still_stops_robots_at_walls_and_a_slower_one_is_refused(stack, tmp_path):
    def loop_at(baud):
        rig = write(
            tmp_path / "rig.toml", RIG.replace('name = "ir"', f'name = "ir"\nbaud = {baud}')
        )
        return emulated_loop(stack, tmp_path, ROBOT + WALL, FULL_SPEED, rig)

    loop = loop_at(2400)
    assert -0.01 < max(true_x(loop) for _ in range(90) if loop.tick()) + RADIUS < -0.002 + 0.003
    with pytest.raises(InputError, match=r"links\[0\].baud: at 1200 .* 10.0 commands a second"):
        loop_at(1200)
