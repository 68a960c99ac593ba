"""The soft look of fields: scorch, radiation, firelight and gas."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from mrtable.display import palette
from mrtable.display.paint.colours import Ramp, colourise, ramp, rgb
from mrtable.display.paint.noise import clouds, roughened, tiled
from mrtable.display.paint.projection import Projection
from mrtable.display.paint.sprites import Sprite, as_surface, blurred, lay, resized
from mrtable.mr_core.ports import Image
from mrtable.mr_core.scene import Field

HAZE_COLUMNS = 480
"""Fields are stacked at this width, so that only one image is enlarged and blended."""


class Look(NamedTuple):
    depth: int
    """Low ones lie under high ones."""
    colours: Ramp
    blur_cells: float
    roughness: float = 0.0
    feature_px: float = 8.0


def _radiation_colours() -> Ramp:
    """A glow with faint contours, which tell it from gas without the help of hue."""
    levels = np.arange(256)
    contours = np.exp(-(((levels % 48 - 40) / 5) ** 2))
    opacities = 0.5 * (levels / 255) ** 1.5 + 0.09 * contours
    return ramp([(level, rgb(0x9B5CF6), each) for level, each in enumerate(opacities.tolist())])


SOOT = rgb(0x0A0808)
LOOKS = {
    "scorch": Look(0, ramp([(0, SOOT, 0.0), (110, SOOT, 0.55), (255, SOOT, 0.9)]), 0.7, 0.8, 4),
    "radiation": Look(2, _radiation_colours(), 0.8),
    "fire": Look(
        3, ramp([(0, SOOT, 0.0), (50, rgb(0xE8501A), 0.17), (255, rgb(0xC8380C), 0.5)]), 2.4
    ),
    "gas": Look(
        4,
        ramp([(0, SOOT, 0.0), (90, rgb(0x58B890), 0.24), (255, rgb(0xB8F0B0), 0.58)]),
        0.8,
        0.7,
        15,
    ),
}
PLAIN = Look(1, ramp([(0, palette.GREY, 0.0), (255, palette.GREY, 0.5)]), 0.5)


def cells(field: Field) -> Image:
    return np.frombuffer(field.levels, np.uint8).reshape(field.rows, field.columns)


def haze_sprites(fields: tuple[Field, ...], projection: Projection) -> list[Sprite]:
    """One sprite for all the fields, or none if they are empty."""
    left, top, width, height = projection.field_box
    shrink = max(1, round(max(width, height) / HAZE_COLUMNS))
    size = -(-width // shrink), -(-height // shrink)
    ordered = sorted(fields, key=lambda field: LOOKS.get(field.name, PLAIN).depth)
    sheets = [sheet for field in ordered if (sheet := _sheet(field, size))]
    if not sheets:
        return []
    stack = np.zeros((size[1], size[0], 4), np.uint8)
    lay(as_surface(stack), sheets)
    boxes = [sheet.surface.get_rect(topleft=sheet.top_left) for sheet in sheets]
    box = boxes[0].unionall(boxes).inflate(2, 2).clip((0, 0), size)
    used = stack[box.top : box.bottom, box.left : box.right]
    x, y = round(box.left * width / size[0]), round(box.top * height / size[1])
    right, bottom = round(box.right * width / size[0]), round(box.bottom * height / size[1])
    return [Sprite(as_surface(resized(used, (right - x, bottom - y))), (left + x, top + y))]


@lru_cache(maxsize=16)
def _sheet(field: Field, size: tuple[int, int]) -> Sprite | None:
    look = LOOKS.get(field.name, PLAIN)
    levels = resized(blurred(cells(field), look.blur_cells), size, cv2.INTER_CUBIC)
    x, y, width, height = cv2.boundingRect(levels)
    if not width:
        return None
    used = np.s_[y : y + height, x : x + width]
    levels = levels[used]
    if look.roughness:
        noise = tiled(clouds(look.depth, look.feature_px), size)
        levels = roughened(levels, noise[used], look.roughness)
    return Sprite(as_surface(colourise(levels, look.colours)), (x, y))
