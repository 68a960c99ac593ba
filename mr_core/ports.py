"""What the controller asks of hardware. Each port has a real and an emulated form."""

import enum
from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from mrtable.mr_core.scene import Scene

Image = NDArray[np.uint8]
Wheels = tuple[float, float]
"""Left and right, each -1..1 of the robot's top speed."""


class Clock(Protocol):
    def now(self) -> float:
        """Seconds from an arbitrary start."""

    def sleep_until(self, time_s: float) -> None: ...


class Frame(NamedTuple):
    grey: Image
    captured_at_s: float
    """When the computer got it, on the run's clock. The exposure was the camera's delay earlier."""


class Camera(Protocol):
    def read(self, now_s: float) -> Frame | None:
        """The newest frame that has not been returned before, if any. Never waits for one."""

    def close(self) -> None: ...


class Request(enum.Enum):
    """What the person at the screen asks for."""

    STOP = "stop"
    RESUME = "resume"
    QUIT = "quit"


class Screen(Protocol):
    @property
    def size_m(self) -> tuple[float, float]:
        """Width and height of the glass, which the picture covers exactly."""

    @property
    def size_px(self) -> tuple[int, int]: ...

    def show(self, scene: Scene) -> None: ...

    def show_pattern(self, grey: Image) -> None:
        """Show an image of exactly `size_px`, pixel for pixel."""

    def pixels(self) -> Image:
        """What is showing, as [row, column, BGRA]. Valid until the next `show`."""

    def requests(self) -> list[Request]:
        """What was asked for since the last call."""

    def close(self) -> None: ...


class Traffic(NamedTuple):
    frames: int
    bytes: int


class Link(Protocol):
    def drive(self, wheels: Mapping[int, Wheels], now_s: float) -> None:
        """Replace the command for all addresses. Never blocks; the command expires by itself."""

    def stop(self, now_s: float) -> None:
        """Stop every robot on the link, until the next `drive`."""

    @property
    def traffic(self) -> Traffic:
        """What has been written so far."""

    @property
    def fault(self) -> str | None:
        """Why nothing is getting out, while that is so."""

    def close(self) -> None:
        """Stop every robot, then release the port."""
