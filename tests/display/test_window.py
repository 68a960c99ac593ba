import subprocess
import time
from contextlib import closing

import cv2
import numpy as np
import pygame
import pytest

from mrtable.display.window import NoScreenError, open_window
from mrtable.mr_core.errors import InputError
from mrtable.mr_core.ports import Request
from support.scenes import TABLE, bodies, city


@pytest.fixture(scope="module")
def x_display(program):
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "800x600x24", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{int(server.stdout.readline())}"
        server.terminate()


@pytest.fixture
def desktop(x_display, monkeypatch):
    monkeypatch.setenv("DISPLAY", x_display)
    monkeypatch.setenv("SDL_VIDEODRIVER", "x11")


@pytest.fixture
def full_screen(desktop):
    with closing(open_window(TABLE, full_screen=True)) as window:
        yield window


def requests_up_to_quit(window):
    asked = []
    for _ in range(1000):
        asked += window.requests()
        if Request.QUIT in asked:
            break
        time.sleep(0.01)
    return asked


@pytest.mark.parametrize("driver", ["dummy", "offscreen", "none"])
def test_a_video_driver_that_shows_nothing_is_no_screen(monkeypatch, driver):
    monkeypatch.setenv("SDL_VIDEODRIVER", driver)
    with pytest.raises(NoScreenError):
        open_window(TABLE, full_screen=False)


@pytest.mark.usefixtures("desktop")
@pytest.mark.parametrize("monitor", [1, -1])
def test_a_missing_monitor_is_refused_with_a_list_of_those_there_are(monitor):
    with pytest.raises(InputError, match=rf"no monitor {monitor}.*0 \(800 x 600\)"):
        open_window(TABLE, full_screen=True, monitor=monitor)


@pytest.mark.usefixtures("desktop")
@pytest.mark.parametrize("glass", [(0.93, 0.52), (0.3, 0.6)])
def test_a_window_has_the_shape_of_the_glass_and_fits_the_desktop(glass):
    with closing(open_window(glass, full_screen=False)) as window:
        width, height = window.size_px
    assert width / height == pytest.approx(glass[0] / glass[1], rel=0.005)
    assert 0.8 < max(width / 800, height / 600) < 1


@pytest.mark.parametrize("robots", [0, 6])
def test_full_screen_puts_every_pixel_and_body_on_the_monitor(full_screen, program, robots):
    full_screen.bodies = lambda: bodies(robots)
    full_screen.show(city())
    full_screen.requests()
    grabbed = subprocess.check_output([program("import"), "-silent", "-window", "root", "bmp:-"])
    monitor = cv2.imdecode(np.frombuffer(grabbed, np.uint8), cv2.IMREAD_COLOR)
    assert np.array_equal(monitor, full_screen.from_above()[..., :3])
    assert np.array_equal(monitor, full_screen.pixels()[..., :3]) == (robots == 0)


def test_full_screen_hides_the_cursor_stays_awake_and_opens_no_audio(full_screen):
    assert not pygame.mouse.get_visible()
    assert not pygame.display.get_allow_screensaver()
    assert pygame.mixer.get_init() is None


def test_space_always_stops_enter_resumes_and_escape_quits(full_screen, program):
    keys = ["space", "space", "a", "Return", "Escape"]
    subprocess.run([program("xdotool"), "mousemove", "300", "300", "key", *keys], check=True)
    expected = [Request.STOP, Request.STOP, Request.RESUME, Request.QUIT]
    assert requests_up_to_quit(full_screen) == expected
    assert full_screen.requests() == []


def test_closing_the_window_quits(full_screen):
    pygame.event.post(pygame.event.Event(pygame.WINDOWCLOSE))
    assert requests_up_to_quit(full_screen) == [Request.QUIT]
