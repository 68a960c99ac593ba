"""A screen on a real monitor."""

import os
import sys

import pygame

from mrtable.display.canvas import Canvas
from mrtable.display.paint.sprites import as_surface, lay
from mrtable.mr_core.errors import InputError
from mrtable.mr_core.ports import Image, Request
from mrtable.mr_core.scene import Scene

WIDEST_WINDOW_PX = 1920
DESKTOP_SHARE = 0.9
"""Leaves room for a title bar and a task bar."""

SDL_HINTS = {
    # The run handles signals itself, so that it can stop the robots.
    "SDL_NO_SIGNAL_HANDLERS": "1",
    "SDL_VIDEO_ALLOW_SCREENSAVER": "0",
    "SDL_VIDEO_MINIMIZE_ON_FOCUS_LOSS": "0",
    # Otherwise Windows reports a scaled-down desktop and stretches the picture.
    "SDL_WINDOWS_DPI_AWARENESS": "permonitorv2",
}
INVISIBLE_DRIVERS = ("offscreen", "dummy", "evdev")
KEY_REQUESTS = {
    pygame.K_SPACE: Request.STOP,
    pygame.K_RETURN: Request.RESUME,
    pygame.K_KP_ENTER: Request.RESUME,
    pygame.K_ESCAPE: Request.QUIT,
}


class NoScreenError(RuntimeError):
    """This computer has no display to open a window on."""


class Window(Canvas):
    """A canvas that is seen, and that listens to the keyboard. Made by `open_window`."""

    def __init__(self, size_m: tuple[float, float], window: pygame.Window) -> None:
        super().__init__(size_m, window.get_surface().get_size())
        self._window = window
        self._is_open = True
        self._present()

    def show(self, scene: Scene) -> None:
        super().show(scene)
        self._present()

    def show_pattern(self, grey: Image) -> None:
        super().show_pattern(grey)
        self._present()

    def requests(self) -> list[Request]:
        asked = []
        for event in pygame.event.get():
            if event.type == pygame.KEYDOWN and event.key in KEY_REQUESTS:
                asked.append(KEY_REQUESTS[event.key])
            elif event.type in (pygame.QUIT, pygame.WINDOWCLOSE) and Request.QUIT not in asked:
                asked.append(Request.QUIT)
            elif event.type == pygame.WINDOWEXPOSED:
                self._present()
        return asked

    def close(self) -> None:
        if self._is_open:
            self._is_open = False
            self._window.destroy()
            pygame.display.quit()

    def _present(self) -> None:
        # A desktop declares a window dead unless it keeps collecting its events.
        pygame.event.pump()
        surface = self._window.get_surface()
        if surface.get_size() == self.size_px:
            # Straight onto the window, which spares a copy of the whole picture.
            surface.blit(_opaque(self.pixels()))
            lay(surface, self._body_sprites())
        else:
            # A tiling window manager resizes even a window of fixed size.
            picture = _opaque(self.from_above())
            surface.blit(pygame.transform.smoothscale(picture, surface.get_size()))
        self._window.flip()


def open_window(size_m: tuple[float, float], *, full_screen: bool, monitor: int = 0) -> Window:
    """Open the process's one window, for a glass of `size_m`.

    Raises `NoScreenError` without a real display, and `InputError` for an unknown monitor.
    """
    _start_video()
    try:
        desktop_px = _desktop_size(monitor)
        centred_on_monitor = pygame.WINDOWPOS_CENTERED | monitor
        window = pygame.Window(
            "mrtable",
            desktop_px if full_screen else _windowed_size(size_m, desktop_px),
            (centred_on_monitor, centred_on_monitor),
            fullscreen_desktop=full_screen,
            allow_high_dpi=full_screen,
        )
        pygame.mouse.set_visible(not full_screen)
        return Window(size_m, window)
    except pygame.error as error:
        pygame.display.quit()
        raise NoScreenError(f"Cannot open a window: {error}.") from error
    except InputError:
        pygame.display.quit()
        raise


def has_screen() -> bool:
    try:
        _start_video()
    except NoScreenError:
        return False
    return True


def _opaque(image: Image) -> pygame.Surface:
    surface = as_surface(image)
    surface.set_alpha(None)
    return surface


def _start_video() -> None:
    for name, value in SDL_HINTS.items():
        os.environ.setdefault(name, value)
    if sys.platform == "linux" and "XDG_RUNTIME_DIR" not in os.environ:
        # Wayland cannot work without it, and prints an error if it is tried.
        os.environ.setdefault("SDL_VIDEODRIVER", "x11,kmsdrm")
    try:
        pygame.display.init()
    except pygame.error as error:
        raise NoScreenError(f"There is no screen: {error}.") from error
    driver = pygame.display.get_driver()
    if driver in INVISIBLE_DRIVERS:
        pygame.display.quit()
        raise NoScreenError(f'There is no screen, only SDL\'s "{driver}" video driver.')
    if driver == "x11":
        # Without a GPU, a flip through OpenGL takes 13 ms instead of 1. Wayland and macOS have
        # no other way to flip.
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
    pygame.display.set_allow_screensaver(False)
    # An input method would take Space and Enter for itself.
    pygame.key.stop_text_input()


def _desktop_size(monitor: int) -> tuple[int, int]:
    sizes = pygame.display.get_desktop_sizes()
    if not 0 <= monitor < len(sizes):
        known = ", ".join(f"{index} ({w} x {h})" for index, (w, h) in enumerate(sizes))
        raise InputError(f"There is no monitor {monitor}. Choose from: {known}.")
    return sizes[monitor]


def _windowed_size(size_m: tuple[float, float], desktop_px: tuple[int, int]) -> tuple[int, int]:
    px_per_m = min(
        min(WIDEST_WINDOW_PX, DESKTOP_SHARE * desktop_px[0]) / size_m[0],
        DESKTOP_SHARE * desktop_px[1] / size_m[1],
    )
    return round(size_m[0] * px_per_m), round(size_m[1] * px_per_m)
