"""Opens cameras, streams, videos and images through OpenCV, with messages in place of its logs."""

import math
import os
from pathlib import Path

import cv2
import numpy as np

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.ports import Image

_STREAM_TIMEOUT_MS = 5000
_USUAL_FPS = 30.0
_LARGEST_INDEX = 99  # OpenCV reads the hundreds as a choice of driver


def is_video_file(source: int | str) -> bool:
    return _index(source) is None and "://" not in str(source) and Path(str(source)).is_file()


def open_capture(source: int | str, size: tuple[int, int] | None = None) -> cv2.VideoCapture:
    """Raises InputError if there is no such camera, stream or video."""
    _silence_logs()
    if (index := _index(source)) is not None:
        capture = cv2.VideoCapture(index) if 0 <= index <= _LARGEST_INDEX else cv2.VideoCapture()
        return _configured_device(capture, source, size)
    name = str(source)
    if "://" in name:
        timeouts = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, _STREAM_TIMEOUT_MS]
        timeouts += [cv2.CAP_PROP_READ_TIMEOUT_MSEC, _STREAM_TIMEOUT_MS]
        return _opened(
            cv2.VideoCapture(name, cv2.CAP_FFMPEG, timeouts),
            f"{name}: cannot open the stream. Check the address, and that the camera is on.",
        )
    path = Path(name)
    if path.is_char_device():
        return _configured_device(cv2.VideoCapture(name), source, size)
    if not path.is_file():
        raise InputError(
            f"{name}: no such camera or file. Check the path, or give a camera's number, such as 0."
        )
    return _opened(
        # Absolute, or FFmpeg takes what comes before a colon for a protocol.
        cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG),
        f"{name}: not a video that can be read. Check the file, or convert it to MP4.",
    )


def frame_period_s(capture: cv2.VideoCapture) -> float:
    fps = capture.get(cv2.CAP_PROP_FPS)
    return 1 / (fps if 0 < fps < math.inf else _USUAL_FPS)


def retrieve_grey(capture: cv2.VideoCapture) -> Image | None:
    """The frame that was last grabbed."""
    decoded, image = capture.retrieve()
    if not decoded:
        return None
    return np.asarray(image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))


def read_image(path: Path) -> Image:
    """In grey. Raises InputError if it is not a readable image."""
    _silence_logs()
    try:
        # Not cv2.imread, which fails on Windows for names outside the code page.
        encoded = np.frombuffer(path.read_bytes(), dtype=np.uint8)
    except OSError as error:
        raise InputError(f"{path}: cannot read it ({error.strerror}). Check the path.") from None
    grey = cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE) if encoded.size else None
    if grey is None:
        raise InputError(f"{path}: not an image that can be read. Replace or remove it.")
    return np.asarray(grey)


def _index(source: int | str) -> int | None:
    return int(source) if isinstance(source, int) or source.isdecimal() else None


def _configured_device(
    capture: cv2.VideoCapture, source: int | str, size: tuple[int, int] | None
) -> cv2.VideoCapture:
    _opened(
        capture,
        f"Camera {source} cannot be opened. Check that it is plugged in, that no other program "
        "is using it and that this one may use cameras, or try another number.",
    )
    # Uncompressed 1080p fits through USB 2 at only 5 frames a second.
    capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    if size is not None:
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
    return capture


def _opened(capture: cv2.VideoCapture, complaint: str) -> cv2.VideoCapture:
    if not capture.isOpened():
        raise InputError(complaint)
    return capture


def _silence_logs() -> None:
    """Both libraries write straight to the terminal. Setting their own variables overrides this."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    if "OPENCV_LOG_LEVEL" not in os.environ:
        # The function moved between OpenCV's releases.
        getattr(cv2.utils, "logging", cv2).setLogLevel(0)
