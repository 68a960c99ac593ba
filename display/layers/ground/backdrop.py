"""All that stands still: the ground, what is painted on it, and what is built on it."""

from functools import lru_cache

import cv2
import numpy as np

from mrtable.display import palette
from mrtable.display.layers.ground.buildings import building_sprite
from mrtable.display.layers.ground.signs import sign_sprites
from mrtable.display.layers.ground.zones import OVER_SOLIDS, zone_sprite
from mrtable.display.layers.solids import wall_sprite
from mrtable.display.paint.colours import colourise, mix, ramp, shade
from mrtable.display.paint.noise import TILE, clouds, tiled
from mrtable.display.paint.outlines import following, inset
from mrtable.display.paint.projection import Projection
from mrtable.display.paint.sketch import FRACTION_BITS, fixed_point
from mrtable.display.paint.sprites import Sprite, as_surface, blurred, lay, resized
from mrtable.mr_core.ports import Image
from mrtable.mr_core.scene import Backdrop

GRID_M = 0.05
PAVEMENT_M = 0.006
SHADOW_PER_HEIGHT = 0.34
SHADOW_COLUMNS = 640


def draw_backdrop(pixels: Image, backdrop: Backdrop, projection: Projection) -> None:
    """Each solid is cached by itself, so that a collapse does not redraw the whole city."""
    np.copyto(pixels, _ground(projection))
    pavements = [
        fixed_point(inset(projection.points(building.outline), -PAVEMENT_M * projection.px_per_m))
        for building in backdrop.buildings
    ]
    cv2.polylines(pixels, pavements, True, (*palette.KERB, 255), 2, cv2.LINE_AA, FRACTION_BITS)
    for pavement in pavements:
        cv2.fillPoly(pixels, [pavement], (*palette.PAVEMENT, 255), cv2.LINE_AA, FRACTION_BITS)
    sprites = [
        zone_sprite(zone, projection) for zone in backdrop.zones if zone.kind not in OVER_SOLIDS
    ]
    if backdrop.buildings or backdrop.walls:
        sprites.append(_shadows(backdrop, projection))
    sprites += [wall_sprite(wall, projection) for wall in backdrop.walls]
    sprites += [building_sprite(building, projection) for building in backdrop.buildings]
    sprites += [
        zone_sprite(zone, projection) for zone in backdrop.zones if zone.kind in OVER_SOLIDS
    ]
    sprites += sign_sprites(backdrop.zones, projection)
    lay(as_surface(pixels), sprites)
    # OpenCV's smooth edges leave the alpha channel a little short.
    pixels[..., 3] = 255


@lru_cache(maxsize=2)
def _ground(projection: Projection) -> Image:
    left, top, width, height = projection.field_box
    across, down = np.meshgrid(np.linspace(-1, 1, 96), np.linspace(-1, 1, 54))
    pool_of_light = (150 - 42 * (across**2 + down**2)).astype(np.uint8)
    stains = resized(tiled(clouds(1, 24), (480, 270)), (width, height))
    grain = np.random.default_rng(2).integers(0, 256, (TILE, TILE), np.uint8)
    light = cv2.addWeighted(resized(pool_of_light, (width, height)), 1, stains, 0.1, -13)
    light = cv2.addWeighted(light, 1, tiled(grain, (width, height)), 0.07, -9)
    tones = ramp([(0, shade(palette.STREET, 0.3), 1.0), (255, shade(palette.STREET, 1.8), 1.0)])

    ground = np.zeros((projection.size_px[1], projection.size_px[0], 4), np.uint8)
    ground[..., 3] = 255
    field = ground[top : top + height, left : left + width]
    field[:] = colourise(np.asarray(light, np.uint8), tones)
    _mark_grid(ground, projection)
    field[[0, -1], :, :3] = field[:, [0, -1], :3] = palette.KERB
    return ground


def _mark_grid(ground: Image, projection: Projection) -> None:
    """Faint crosses, by which to judge distance and the scale of the picture."""
    columns, rows = (int(side / 2 / GRID_M - 0.1) for side in projection.field_size)
    arm = round(0.0015 * projection.px_per_m)
    if arm < 1:
        return
    colour = (*mix(palette.STREET, palette.KERB, 0.6), 255)
    for column in range(-columns, columns + 1):
        for row in range(-rows, rows + 1):
            x, y = projection.point(column * GRID_M, row * GRID_M)
            cv2.drawMarker(ground, (int(x), int(y)), colour, cv2.MARKER_CROSS, 2 * arm)


def _shadows(backdrop: Backdrop, projection: Projection) -> Sprite:
    width, height = projection.size_px
    shrink = min(1.0, SHADOW_COLUMNS / width)
    dark = np.zeros((round(height * shrink), round(width * shrink)), np.uint8)
    for solid in (*backdrop.walls, *backdrop.buildings):
        foot = projection.points(solid.outline) * shrink
        length = SHADOW_PER_HEIGHT * solid.top * projection.px_per_m * shrink
        tip = foot - np.multiply(palette.TOWARDS_MOON, length)
        for swept in fixed_point(np.stack([foot, following(foot), following(tip), tip], axis=1)):
            cv2.fillConvexPoly(dark, swept, 255, cv2.LINE_AA, FRACTION_BITS)
    tones = ramp([(0, palette.BLACK, 0.0), (255, palette.BLACK, 0.55)])
    shadows = resized(colourise(blurred(dark, 1.3), tones), projection.size_px)
    return Sprite(as_surface(shadows), (0, 0))
