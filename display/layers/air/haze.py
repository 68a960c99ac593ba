"""The soft look of fields, stacked into one picture."""

import math
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from mrtable.display.layers.air.looks import (
    FIRELIT_SMOKE,
    LOOKS,
    PLAIN,
    SMOKE_CRESTS,
    night_colours,
)
from mrtable.display.paint.colours import colourise
from mrtable.display.paint.noise import clouds, drifted, roughened, tiled
from mrtable.display.paint.projection import Projection
from mrtable.display.paint.sprites import Sprite, as_surface, blurred, lay, resized
from mrtable.mr_core.ports import Image
from mrtable.mr_core.pose import Point
from mrtable.mr_core.scene import Field, Scene

HAZE_COLUMNS = 480
"""Fields are stacked at this width, so that only one image is enlarged and blended."""
DRIFT_STEPS_PER_S = 10
FASTEST_DRIFT_PX_PER_S = 24
PACE_STEP_PX_PER_S = 4
FIRELIGHT_SHARE = 0.04
"""How far fire lights the smoke, as a share of the table's width."""


class Drift(NamedTuple):
    pace: Point
    time_s: float


class Haze(NamedTuple):
    """All that the haze depends on. It moves in steps, so that most frames can reuse it."""

    fields: tuple[Field, ...]
    drift: Drift | None


def cells(field: Field) -> Image:
    return np.frombuffer(field.levels, np.uint8).reshape(field.rows, field.columns)


def haze_of(scene: Scene) -> Haze:
    fields = tuple(field for field in scene.fields if field.name not in ("wind_x", "wind_y"))
    if not any(LOOKS.get(field.name, PLAIN).drifts and cells(field).any() for field in fields):
        return Haze(fields, None)
    gain = FASTEST_DRIFT_PX_PER_S / PACE_STEP_PX_PER_S / (math.hypot(*scene.wind) + 0.04)
    x, y = (PACE_STEP_PX_PER_S * round(gain * each) for each in scene.wind)
    # Ticks add up to a hair under a whole step.
    step = math.floor(scene.time_s * DRIFT_STEPS_PER_S + 1e-6)
    return Haze(fields, Drift((x, -y), step / DRIFT_STEPS_PER_S))


def haze_sprites(haze: Haze, projection: Projection) -> list[Sprite]:
    """One sprite for all the fields, or none if they are empty."""
    left, top, width, height = projection.field_box
    shrink = max(1, round(max(width, height) / HAZE_COLUMNS))
    size = -(-width // shrink), -(-height // shrink)
    sheets = _sheets(haze, size)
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


def _sheets(haze: Haze, size: tuple[int, int]) -> list[Sprite]:
    smoke = next((field for field in haze.fields if field.name == "smoke"), None)
    sheets = []
    for field in sorted(haze.fields, key=lambda field: LOOKS.get(field.name, PLAIN).depth):
        drift = haze.drift if LOOKS.get(field.name, PLAIN).drifts else None
        sheets.append(_sheet(field, size, drift))
        if field.name == "fire" and smoke:
            sheets.append(_firelit_smoke(field, smoke, size, haze.drift))
    return [sheet for sheet in sheets if sheet]


@lru_cache(maxsize=24)
def _sheet(field: Field, size: tuple[int, int], drift: Drift | None) -> Sprite | None:
    levels = _levels(field, size, drift)
    x, y, width, height = cv2.boundingRect(levels)
    if not width:
        return None
    levels = levels[y : y + height, x : x + width]
    colours = LOOKS.get(field.name, PLAIN).colours
    if field.name == "darkness":
        colours = night_colours(int(np.median(cells(field))))
    sheet = as_surface(colourise(levels, colours))
    if field.name == "smoke":
        lay(sheet, [Sprite(as_surface(colourise(_crests(levels), SMOKE_CRESTS)), (0, 0))])
    return Sprite(sheet, (x, y))


@lru_cache(maxsize=8)
def _levels(field: Field, size: tuple[int, int], drift: Drift | None) -> Image:
    look = LOOKS.get(field.name, PLAIN)
    levels = resized(blurred(cells(field), look.blur_cells), size, cv2.INTER_CUBIC)
    if drift:
        noise = drifted(look.depth, look.feature_px, size, *drift)
        # Thinned first, so that the thickest cloud still has room to billow.
        return roughened(levels - levels // 5, noise, look.roughness)
    if look.roughness:
        return roughened(levels, tiled(clouds(look.depth, look.feature_px), size), look.roughness)
    return levels


def _crests(smoke: Image) -> Image:
    """The slopes that face the moon. Without them dark smoke is lost against dark streets."""
    behind = cv2.copyMakeBorder(smoke, 3, 0, 2, 0, cv2.BORDER_REPLICATE)[:-3, :-2]
    return np.asarray(cv2.addWeighted(smoke, 2.2, behind, -2.0, 0), np.uint8)


def _firelit_smoke(
    fire: Field, smoke: Field, size: tuple[int, int], drift: Drift | None
) -> Sprite | None:
    glow = cv2.GaussianBlur(cells(fire).astype(np.float32), (0, 0), FIRELIGHT_SHARE * fire.columns)
    light = resized(np.minimum(22 * np.sqrt(glow), 255).astype(np.uint8), size)
    levels = np.asarray(cv2.multiply(light, _levels(smoke, size, drift), scale=1 / 255), np.uint8)
    x, y, width, height = cv2.boundingRect(levels)
    if not width:
        return None
    lit = colourise(levels[y : y + height, x : x + width], FIRELIT_SMOKE)
    return Sprite(as_surface(lit), (x, y))
