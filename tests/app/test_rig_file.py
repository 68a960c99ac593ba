"""A rig file with a video file as its camera and a pty as its port, through the real command."""

import os
import re
import select
import signal
import subprocess

import cv2
import pytest

from mrtable.display.canvas import Canvas
from mrtable.mr_core.pose import Pose
from mrtable.vision.emulated.camera import EmulatedCamera, PlacedTag, mount_for
from support.rigs import MRTABLE, agent_file, write

tty = pytest.importorskip("tty", reason="needs ptys")

SIZE = (0.93, 0.52)
# The worked example of the broadcast frame: sequence 7, driving three robots.
DRIVE_7 = bytes.fromhex("C0 10 07 19 00 64 9C 00 00 7D E0 7D 5D 43 13 C1")
WHEELS = "Command(*[(100 / 127, -100 / 127), (0, 0), (-64 / 127, 125 / 127)][view.id])"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rig")
    tags = [PlacedTag(k, Pose(0.25 * (k - 1), 0, 0), 0.02, 0.025, 0.0125) for k in range(3)]
    camera = EmulatedCamera(Canvas(SIZE, (930, 520)), lambda: tags, mount_for(SIZE), seed=0)
    camera.read(0)
    photo = cv2.cvtColor(camera.read(1).grey, cv2.COLOR_GRAY2BGR)
    fourcc = cv2.VideoWriter.fourcc(*"MJPG")
    video = cv2.VideoWriter(str(folder / "table.avi"), fourcc, 30, (1920, 1080))
    for _ in range(45):
        video.write(photo)
    video.release()
    camera.true_model.save(folder / "camera.json")
    write(folder / "three.toml", "".join(f"[[robots]]\nid = {k}\n" for k in range(3)))
    return folder


def frames_written(folder, answer, *arguments, interrupt=None):
    master, slave = os.openpty()
    tty.setraw(master)
    rig = f"""
        [screen]
        size = [0.93, 0.52]
        [[cameras]]
        source = "table.avi"
        calibration = "camera.json"
        [[links]]
        name = "ir"
        driver = "sir"
        port = "{os.ttyname(slave)}"
        baud = 115200
    """ + (folder / "three.toml").read_text()
    command = [MRTABLE, "run", folder / "three.toml", "--rig", write(folder / "rig.toml", rig)]
    command += ["--seconds", "4", "--headless", "--agent", agent_file(folder, answer), *arguments]
    line = b""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
        while (ready := select.select([master], [], [], 0.2)[0]) or run.poll() is None:
            line += os.read(master, 4096) if ready else b""
            if interrupt and b"\x64\x9c" in line:
                run.send_signal(interrupt)
                interrupt = None
    os.close(master)
    os.close(slave)
    return [frame + b"\xc1" for frame in line.split(b"\xc1")[:-1]], run.returncode


def checksum_residue(frame):
    """IrDA's check, bit by bit."""
    inner = frame.removeprefix(b"\xff\xff\xc0")[:-1]
    crc = 0xFFFF
    for byte in re.sub(rb"(?s)\x7d(.)", lambda pair: bytes([pair[1][0] ^ 0x20]), inner):
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x8408 if crc & 1 else 0)
    return crc


def test_the_port_gets_the_published_frame_and_stops_when_the_video_ends(folder):
    # On a busy machine that one frame may be a resend, with a shorter lifetime.
    runs = (frames_written(folder, WHEELS, "--seconds", "2")[0] for _ in range(5))
    frames = next(frames for frames in runs if b"\xff\xff" + DRIVE_7 in frames)
    assert {checksum_residue(frame) for frame in frames} == {0xF0B8}
    assert [frame[3] for frame in frames[-3:]] == [0x11] * 3
    assert bytes(7) in [frame for frame in frames if frame[3] == 0x10][-1]


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_ends_with_repeated_stops(folder, name):
    frames, status = frames_written(folder, WHEELS, interrupt=getattr(signal, name))
    assert status == 130
    assert [frame[3] for frame in frames[-3:]] == [0x11] * 3


def test_a_crash_of_the_controller_ends_with_repeated_stops(folder):
    crash = f"{WHEELS} if view.time < 0.5 else (_ for _ in ()).throw(BaseException)"
    frames, status = frames_written(folder, crash)
    assert status == 1
    assert frames[5][3] == 0x10
    assert [frame[3] for frame in frames[-3:]] == [0x11] * 3
