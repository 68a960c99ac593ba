"""A screen in memory."""

from pathlib import Path

import cv2
import numpy as np

from mrtable.display.painter import Painter
from mrtable.mr_core.errors import InputError
from mrtable.mr_core.ports import Image, Request
from mrtable.mr_core.scene import Scene

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")


class Canvas:
    """A `Screen` that needs no window or video driver. It starts black."""

    def __init__(self, size_m: tuple[float, float], size_px: tuple[int, int]) -> None:
        self._size_m = size_m
        self._size_px = size_px
        self._pixels = np.zeros((size_px[1], size_px[0], 4), np.uint8)
        self._pixels[..., 3] = 255
        self._painter = Painter(size_m, self._pixels)

    @property
    def size_m(self) -> tuple[float, float]:
        return self._size_m

    @property
    def size_px(self) -> tuple[int, int]:
        return self._size_px

    def show(self, scene: Scene) -> None:
        self._painter.paint(scene)

    def show_pattern(self, grey: Image) -> None:
        if grey.shape != self._pixels.shape[:2] or grey.dtype != np.uint8:
            raise ValueError(
                f"A pattern must be uint8 of shape {self._pixels.shape[:2]}, "
                f"not {grey.dtype} of shape {grey.shape}."
            )
        cv2.cvtColor(grey, cv2.COLOR_GRAY2BGRA, dst=self._pixels)

    def pixels(self) -> Image:
        """What is showing, as C-contiguous [row, column, BGRA]. Not a copy."""
        return self._pixels

    def requests(self) -> list[Request]:
        return []

    def save(self, path: str | Path) -> None:
        """Write what is showing as a PNG or JPEG, or raise `InputError`."""
        path = Path(path)
        suffix = path.suffix.lower()
        if suffix not in PICTURE_SUFFIXES:
            raise InputError(f"{path}: cannot save this kind of picture. End it in .png or .jpg.")
        # `imwrite` gives no reason when it fails, and garbles non-ASCII paths on Windows.
        _, encoded = cv2.imencode(suffix, cv2.cvtColor(self._pixels, cv2.COLOR_BGRA2BGR))
        try:
            path.write_bytes(encoded.tobytes())
        except OSError as error:
            raise InputError(
                f"{path}: cannot save the picture ({error.strerror}). "
                "Name a file in a folder that you can write to."
            ) from error

    def close(self) -> None:
        """A canvas holds nothing but memory, and can still be saved afterwards."""
