"""A screen in memory."""

from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np

from mrtable.display.bodies import Body, body_sprites
from mrtable.display.paint.projection import Projection
from mrtable.display.paint.sprites import Sprite, as_surface, lay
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
        self.bodies: Callable[[], Sequence[Body]] = tuple
        """What stands on the glass. It is asked only when a person is to see the picture."""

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

    def from_above(self) -> Image:
        """What a person sees: `pixels`, with the bodies standing on them."""
        sprites = self._body_sprites()
        if not sprites:
            return self._pixels
        picture = self._pixels.copy()
        lay(as_surface(picture), sprites)
        return picture

    def requests(self) -> list[Request]:
        return []

    def save(self, path: str | Path) -> None:
        """Write what a person sees as a PNG or JPEG, or raise `InputError`."""
        path = Path(path)
        suffix = path.suffix.lower()
        if suffix not in PICTURE_SUFFIXES:
            raise InputError(f"{path}: cannot save this kind of picture. End it in .png or .jpg.")
        # `imwrite` gives no reason when it fails, and garbles non-ASCII paths on Windows.
        _, encoded = cv2.imencode(suffix, cv2.cvtColor(self.from_above(), cv2.COLOR_BGRA2BGR))
        try:
            path.write_bytes(encoded.tobytes())
        except OSError as error:
            raise InputError(
                f"{path}: cannot save the picture ({error.strerror}). "
                "Name a file in a folder that you can write to."
            ) from error

    def close(self) -> None:
        """A canvas holds nothing but memory, and can still be saved afterwards."""

    def _body_sprites(self) -> list[Sprite]:
        glass = Projection.fit(self._size_m, self._size_m, self._size_px)
        return body_sprites(self.bodies(), glass)
