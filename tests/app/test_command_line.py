import json
import os
import subprocess
import time

import cv2
import pytest

from support.rigs import MRTABLE, agent_file, mrtable, write

NO_SCREEN = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
RIG = """
[screen]
size = [0.93, 0.52]
[[cameras]]
source = {source}
calibration = "{calibration}"
[[links]]
name = "ir"
port = "{port}"
[[robots]]
id = 0
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    done = mrtable(
        "calibrate", "screen", "--rig", "emulated", "--headless", "--out", folder / "c.json"
    )
    assert done.returncode == 0, done.stderr
    video = cv2.VideoWriter(str(folder / "v.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 30, (64, 48))
    video.write(cv2.UMat(48, 64, cv2.CV_8UC3, (0, 0, 0)))
    video.release()
    good = {"source": '"v.avi"', "calibration": "c.json", "port": "loop://"}
    for name, change in {
        "no_camera": {"source": 97},
        "no_video": {"source": '"gone.mp4"'},
        "no_port": {"port": "no-such-port"},
        "no_calibration": {"calibration": "gone.json"},
        "small_video": {},
    }.items():
        write(folder / f"{name}.toml", RIG.format(**good | change))
    write(folder / "key.toml", "secnods = 3")
    write(folder / "type.toml", "seconds = 'long'")
    write(folder / "wall.toml", "[[robots]]\nid=0\npose=[0,0,0]\n[[walls]]\npoints=[[0,-1],[0,1]]")
    return folder


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run key.toml", "key.toml: secnods"),
        ("run type.toml", "type.toml: seconds"),
        ("run wall.toml", "wall.toml: robots[0].pose"),
        ("run gone.toml", "gone.toml"),
        ("run rescue --rig gone.toml", "gone.toml"),
        ("run rescue --agent gone.py", "gone.py"),
        ("run rescue --screenshot gone/a.png", "no folder gone"),
        ("run rescue --rig no_camera.toml", "no_camera.toml: cameras[0].source"),
        ("run rescue --rig no_camera.toml --fast", "Leave out --fast"),
        ("run rescue --rig no_video.toml", "gone.mp4"),
        ("run rescue --rig no_port.toml", "no_port.toml: links[0].port"),
        ("run rescue --rig no_calibration.toml", "gone.json"),
        ("run rescue --rig small_video.toml --fast", "64"),
        ("calibrate screen --rig sim", "cameras: missing"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(folder, arguments, words):
    done = mrtable(*arguments.split(), "--headless", "--json", cwd=folder)
    said = [line for line in done.stderr.splitlines() if not line.startswith("Compiling")]
    assert (done.returncode, done.stdout, len(said)) == (2, "", 1), done.stderr
    assert words in said[0]


def test_json_is_alone_on_standard_output_whatever_an_agent_prints(tmp_path):
    agent = agent_file(tmp_path, "print('hello') or Command(0.5, 0.5)")
    done = mrtable(
        "run", "rescue", "--headless", "--fast", "--json", "--seconds=1", "--agent", agent
    )
    summary = json.loads(done.stdout)
    assert {"engine", "seed", "ticks", "score", "digest", "tick_ms", "robots"} <= summary.keys()
    assert not {"tracking", "link"} & summary.keys()
    assert summary["ticks"] == 30
    assert done.stderr.count("hello") == 30 * 6


def test_with_no_screen_the_demo_says_so_and_saves_a_picture_over_nothing(tmp_path):
    earlier = write(tmp_path / "mrtable-demo.png", "mine")
    done = mrtable("demo", "--fast", "--seconds", "1", cwd=tmp_path, env=NO_SCREEN)
    assert done.returncode == 0
    assert done.stderr.startswith("There is no screen")
    assert "mrtable-demo-2.png" in done.stderr
    assert cv2.imread(str(tmp_path / "mrtable-demo-2.png")).shape[1] == 1920
    assert earlier.read_text() == "mine"


def test_list_names_what_is_shipped():
    assert {"rescue", "emulated", "sim", "micro"} <= set(mrtable("list").stdout.split())


def test_in_a_real_window_the_demo_plays_until_escape(program, tmp_path):
    started = tmp_path / "started"
    agent = agent_file(tmp_path, f"open({str(started)!r}, 'w').close() or Command()")
    xvfb = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1280x720x24", "-noreset"]
    with subprocess.Popen(xvfb, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as x:
        screen = NO_SCREEN | {"DISPLAY": f":{x.stdout.readline().strip()}"}
        command = [MRTABLE, "demo", "--json", "--agent", str(agent)]
        try:
            with subprocess.Popen(command, env=screen, stdout=subprocess.PIPE) as demo:
                while not started.exists() and demo.poll() is None:
                    time.sleep(0.1)
                keys = [
                    program("xdotool"),
                    "mousemove",
                    "640",
                    "360",
                    "sleep",
                    "0.5",
                    "key",
                    "Escape",
                ]
                subprocess.run(keys, env=screen, check=True)
                summary = json.loads(demo.communicate()[0])
        finally:
            x.terminate()
    assert 0 < summary["seconds"] < 60
    assert summary["tracking"]["recall"] == 1
