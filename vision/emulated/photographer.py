"""Makes the picture that a camera takes of a lit screen with robots standing on it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from mrtable.mr_core.ports import Image
from mrtable.mr_core.pose import Pose
from mrtable.vision.camera_model import Floats
from mrtable.vision.emulated.mount import CameraMount
from mrtable.vision.tag_bitmaps import BITMAP_CELLS, SQUARE_CELLS, tag_bitmap
from mrtable.vision.tag_geometry import square_corners

_Plane = NDArray[np.float32]

_SURROUND_GREY = 36
_BODY_GREY = 48
_MAP_STEP_PX = 8  # a lens is smooth: interpolating over this is right to 0.01 px
_FINEST_UNAVERAGED = 1.25  # screen pixels to a camera pixel
_NOISE_SHIFTS = 1 << 18
_SUBPIXEL_BITS = 4
_RIM_POINTS = 16


class PlacedTag(NamedTuple):
    """A tag on top of a round robot. Lengths are metres."""

    tag: int
    pose: Pose
    size: float
    height: float
    body_radius: float


class Photographer:
    def __init__(self, mount: CameraMount, screen_size_m: tuple[float, float], seed: int) -> None:
        self.model = mount.model()
        self._mount = mount
        self._screen_size_m = screen_size_m
        self._shape = mount.image_size[::-1]
        self._random = np.random.default_rng(seed)
        # Fresh noise would cost more than all the rest, so each photo takes a slice of this.
        # It is unsigned for a fast add, and its mean acts as the sensor's black level.
        self._black_level = math.ceil(4 * mount.noise)
        noise = self._random.standard_normal(math.prod(self._shape) + _NOISE_SHIFTS, np.float32)
        self._noise = np.rint(noise * mount.noise + self._black_level).clip(0, 255).astype(np.uint8)
        self._maps: dict[tuple[float, float], tuple[_Plane, _Plane]] = {}
        self._textures: dict[tuple[int, int], _Plane] = {}

    def photograph(self, screen_bgra: Image, tags: Sequence[PlacedTag]) -> Image:
        photo = self._view_of_screen(screen_bgra)
        if tags:
            lowest_first = sorted(tags, key=lambda placed: placed.height)
            self._draw_bodies(photo, lowest_first)
            self._draw_tags(photo, lowest_first)
        if (sigma := self._mount.blur_px) > 0:
            taps = 2 * math.ceil(2.5 * sigma) + 1
            photo = np.asarray(cv2.GaussianBlur(photo, (taps, taps), sigma))
        cv2.add(photo, self._noise_slice(), dst=photo)
        return photo

    def darkness(self) -> Image:
        return self._noise_slice().copy()

    def _noise_slice(self) -> Image:
        start = self._random.integers(_NOISE_SHIFTS)
        return self._noise[start : start + math.prod(self._shape)].reshape(self._shape)

    def _view_of_screen(self, screen_bgra: Image) -> Image:
        grey = cv2.cvtColor(screen_bgra, cv2.COLOR_BGRA2GRAY)
        # remap only samples, so detail much finer than the camera's pixels is averaged first.
        span_px = self._screen_size_m[0] * self._mount.focal_px / self._mount.height_m
        size = (float(grey.shape[1]), float(grey.shape[0]))
        while size[0] > _FINEST_UNAVERAGED * span_px:
            rows, columns = grey.shape[0] // 2, grey.shape[1] // 2
            even = grey[: 2 * rows, : 2 * columns]  # only an exact halving is fast
            grey = cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA)
            size = (size[0] / 2, size[1] / 2)
        if size not in self._maps:
            self._maps[size] = self._screen_pixel_maps(size)
        across, down = self._maps[size]
        return np.asarray(
            cv2.remap(grey, across, down, cv2.INTER_LINEAR, borderValue=(_SURROUND_GREY,))
        )

    def _screen_pixel_maps(self, size_px: tuple[float, float]) -> tuple[_Plane, _Plane]:
        """For each camera pixel, the column and the row of the screen that it sees."""
        step = _MAP_STEP_PX
        width, height = self._mount.image_size
        # cv2.resize puts each sample mid-block, and a spare block all round spares its borders.
        across, down = (
            np.arange(-step, n + 2 * step, step) + (step - 1) / 2 for n in (width, height)
        )
        points = self.model.back_project(np.stack(np.meshgrid(across, down), axis=-1))
        pixels = (points * (1, -1) / self._screen_size_m + 0.5) * size_px - 0.5
        coarse = np.nan_to_num(pixels, nan=-1e4).clip(-1e4, 2e4).astype(np.float32)
        fine = cv2.resize(coarse, None, fx=step, fy=step)[step : step + height, step : step + width]
        return fine[..., 0].astype(np.float32), fine[..., 1].astype(np.float32)

    def _draw_bodies(self, photo: Image, tags: Sequence[PlacedTag]) -> None:
        angles = np.linspace(0, math.tau, _RIM_POINTS, endpoint=False)
        rim = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
        rims = np.array([rim * placed.body_radius + placed.pose[:2] for placed in tags])
        tops = self.model.project(rims, [[placed.height] for placed in tags])
        outlines = np.concatenate([self.model.project(rims), tops], axis=1)
        for outline in outlines[self._in_view(outlines)]:
            hull = cv2.convexHull(np.rint(outline * 2**_SUBPIXEL_BITS).astype(np.int32))
            cv2.fillConvexPoly(photo, hull, (_BODY_GREY,), cv2.LINE_8, _SUBPIXEL_BITS)

    def _draw_tags(self, photo: Image, tags: Sequence[PlacedTag]) -> None:
        sides_m = [placed.size * BITMAP_CELLS / SQUARE_CELLS for placed in tags]
        corners = square_corners([placed.pose for placed in tags], sides_m)
        outlines = self.model.project(corners, [[placed.height] for placed in tags])
        for index in np.flatnonzero(self._in_view(outlines)).tolist():
            self._stamp(photo, tags[index].tag, outlines[index])

    def _in_view(self, outlines: Floats) -> NDArray[np.bool_]:
        starts_before_end = outlines.min(axis=1) < np.subtract(self._mount.image_size, 1)
        return np.asarray((starts_before_end & (outlines.max(axis=1) > 0)).all(axis=1))

    def _stamp(self, photo: Image, tag: int, outline: Floats) -> None:
        left, top = np.maximum(outline.min(axis=0) - 1, 0).astype(int)
        right, bottom = (outline.max(axis=0) + 3).astype(int)
        patch = photo[top:bottom, left:right]
        # With texels the size of pixels, bilinear sampling gives each pixel its area's share.
        cell_px = max(1, round(math.dist(outline[0], outline[1]) / BITMAP_CELLS))
        near, far = -0.5, cell_px * BITMAP_CELLS - 0.5
        homography = cv2.getPerspectiveTransform(
            np.array([[near, far], [far, far], [far, near], [near, near]], dtype=np.float32),
            (outline - (left, top)).astype(np.float32),
        )
        ink = cv2.warpPerspective(self._texture(tag, cell_px), homography, patch.shape[::-1])
        patch[:] = patch * (1 - ink[..., 1]) + ink[..., 0] + 0.5

    def _texture(self, tag: int, cell_px: int) -> _Plane:
        """[row, column, (grey, coverage)]."""
        if (tag, cell_px) not in self._textures:
            grey = np.where(tag_bitmap(tag, cell_px), self._mount.tag_white, self._mount.tag_black)
            layers = [np.maximum(grey - self._black_level, 0), np.ones_like(grey)]
            self._textures[tag, cell_px] = np.stack(layers, axis=-1).astype(np.float32)
        return self._textures[tag, cell_px]
