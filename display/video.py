"""Writes the pictures of a run to a video file."""

from pathlib import Path

import cv2

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.ports import Image

CODECS = {".mp4": "mp4v", ".avi": "MJPG"}
"""OpenCV's wheels can write these on every platform."""


class VideoFile:
    """An .mp4 or .avi file. An odd width or height loses its last pixel, as the codecs require.

    Raises `InputError` if the file cannot be written.
    """

    def __init__(self, path: str | Path, size_px: tuple[int, int], rate_hz: float) -> None:
        path = Path(path)
        codec = CODECS.get(path.suffix.lower())
        if codec is None:
            raise InputError(f"{path}: cannot write this kind of video. End it in .mp4 or .avi.")
        is_new = _claim(path)
        self._shape = (size_px[1], size_px[0], 4)
        self._writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), rate_hz, size_px)
        if not self._writer.isOpened():
            if is_new:
                path.unlink(missing_ok=True)
            raise InputError(
                f"{path}: cannot write {size_px[0]} x {size_px[1]} video at {rate_hz:g} Hz "
                f"with the {codec} codec. Try the other of .mp4 and .avi."
            )

    def add(self, bgra: Image) -> None:
        # OpenCV would drop such a frame without a word.
        if bgra.shape != self._shape:
            raise ValueError(f"A frame must have the shape {self._shape}, not {bgra.shape}.")
        self._writer.write(cv2.cvtColor(bgra, cv2.COLOR_BGRA2BGR))

    def close(self) -> None:
        self._writer.release()


def _claim(path: Path) -> bool:
    """Whether the file had to be created. OpenCV itself gives no reason when it cannot write."""
    try:
        is_new = not path.exists()
        path.open("ab").close()
    except OSError as error:
        raise InputError(
            f"{path}: cannot write the video ({error.strerror}). "
            "Name a file in a folder that you can write to."
        ) from error
    return is_new
