"""Buildings. Their fronts lean inwards, so they show their height yet keep to their footprint."""

import zlib
from functools import lru_cache

import cv2
import numpy as np

from mrtable.display import palette
from mrtable.display.paint.colours import Colour, mix, shade
from mrtable.display.paint.outlines import (
    edge_lengths,
    following,
    girth,
    inset,
    long_axes,
    outward_normals,
)
from mrtable.display.paint.projection import Points, Projection
from mrtable.display.paint.sketch import Sketch, arc
from mrtable.display.paint.sprites import Sprite, as_surface, lay
from mrtable.mr_core.scene import Solid

FRONT_PER_HEIGHT = 0.15
STOREY_M = 0.018
LIT_WINDOWS = 0.3
SQUARE = np.array([(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)])


@lru_cache(maxsize=512)
def building_sprite(building: Solid, projection: Projection) -> Sprite:
    foot = projection.points(building.outline)
    mm = projection.px_per_m / 1000
    random = np.random.default_rng(zlib.crc32(np.array(building.outline).tobytes()))
    colour = palette.MATERIALS.get(building.material, palette.OTHER_MATERIAL)
    colour = shade(colour, random.uniform(0.72, 0.82) + 2 * min(building.top, 0.08))
    depth = min(FRONT_PER_HEIGHT * building.top * projection.px_per_m, 0.24 * girth(foot))
    eaves = inset(foot, depth) + np.multiply(palette.TOWARDS_MOON, 0.55 * depth)

    fronts = Sketch.around(foot, 0, projection.size_px)
    fronts.polygon(foot, shade(colour, 0.5))
    storeys = min(4, max(1, round(building.top / STOREY_M)))
    faces = np.stack([foot, following(foot), following(eaves), eaves], axis=1)
    for face, light in zip(faces, outward_normals(foot) @ palette.TOWARDS_MOON, strict=True):
        _front(fronts, face, shade(colour, 0.56 + 0.17 * light), storeys, mm, random)
    fronts.trim_to(foot)

    roof = Sketch.around(foot, 0, projection.size_px)
    roof.polygon(eaves, colour)
    if building.material == "wood":
        _pitched_roof(roof, eaves, colour, mm)
    elif building.material == "steel":
        _ribbed_roof(roof, eaves, colour, mm)
    elif building.material == "concrete":
        _flat_roof(roof, eaves, colour, mm, random)
    roof.line(eaves, 1.3 * mm, shade(colour, 1.5), closed=True)
    roof.trim_to(eaves)
    roof.trim_to(foot)

    sprite = fronts.sprite()
    lay(sprite.surface, [Sprite(as_surface(roof.image()), (0, 0))])
    return sprite


def _front(
    sketch: Sketch,
    face: Points,
    colour: Colour,
    storeys: int,
    mm: float,
    random: np.random.Generator,
) -> None:
    def part(start: float, end: float, low: float, high: float) -> Points:
        along = np.array([[start], [end], [end], [start]])
        up = np.array([[low], [low], [high], [high]])
        below, above = face[0] + along * (face[1] - face[0]), face[3] + along * (face[2] - face[3])
        corners: Points = below + up * (above - below)
        return corners

    sketch.polygon(face, colour)
    bays = int(np.linalg.norm(face[1] - face[0]) / (5.5 * mm))
    for storey in range(storeys):
        low, high = (storey + 0.35) / (storeys + 0.2), (storey + 0.8) / (storeys + 0.2)
        for bay in range(bays):
            glass = shade(colour, 0.55)
            if random.random() < LIT_WINDOWS:
                glass = mix(colour, palette.LAMPLIGHT, random.uniform(0.35, 0.85))
            start, end = (bay + 0.5) / (bays + 0.5), (bay + 1) / (bays + 0.5)
            sketch.polygon(part(start, end, low, high), glass)


def _extent(eaves: Points) -> tuple[Points, Points, Points]:
    """The roof's own axes, and its least and greatest positions along them."""
    axes = long_axes(eaves)
    local = eaves @ axes.T
    return axes, local.min(axis=0), local.max(axis=0)


def _pitched_roof(sketch: Sketch, eaves: Points, colour: Colour, mm: float) -> None:
    """Hipped: each edge has a slope, whose rows of shingles climb to the ridge."""
    lights = 1 + 0.27 * (outward_normals(eaves) @ palette.TOWARDS_MOON)
    along = (following(eaves) - eaves) / edge_lengths(eaves)[:, None]
    lower = eaves
    for row in range(1, 60):
        upper = inset(eaves, row * 2.2 * mm)
        strips = np.stack([lower, following(lower), following(upper), upper], axis=1)
        for strip, light in zip(strips, lights, strict=True):
            sketch.polygon(strip, shade(colour, light))
            sketch.line(strip[:2], 0.3 * mm, shade(colour, 0.76 * light))
        lower = upper
        # One more row would turn the shortest edge inside out.
        if ((following(upper) - upper) * along).sum(axis=1).min() < 4.4 * mm:
            break
    sketch.polygon(lower, shade(colour, 1.2))
    for hip in zip(eaves, lower, strict=True):
        sketch.line(hip, 0.6 * mm, shade(colour, 1.3))


def _ribbed_roof(sketch: Sketch, eaves: Points, colour: Colour, mm: float) -> None:
    axes, low, high = _extent(eaves)
    for along in np.arange(low[0], high[0], 3 * mm):
        rib = np.array([(along, low[1]), (along, high[1])]) @ axes
        sketch.line(rib + 0.5 * mm, 0.6 * mm, shade(colour, 0.75))
        sketch.line(rib, 0.5 * mm, shade(colour, 1.2))
    half = np.array([3 * mm, 0.27 * (high[1] - low[1])])
    for along in np.linspace(low[0], high[0], int((high[0] - low[0]) / (20 * mm)) + 2)[1:-1]:
        skylight = (SQUARE * half + (along, (low[1] + high[1]) / 2)) @ axes
        if _lies_within(skylight, eaves, 2 * mm):
            sketch.polygon(skylight, mix(shade(colour, 0.5), palette.SKY, 0.1))
            sketch.line(skylight, 0.5 * mm, shade(colour, 1.4), closed=True)


def _flat_roof(
    sketch: Sketch, eaves: Points, colour: Colour, mm: float, random: np.random.Generator
) -> None:
    axes, low, high = _extent(eaves)
    for along in np.arange(low[0], high[0], 11 * mm):
        seam = np.array([(along, low[1]), (along, high[1])]) @ axes
        sketch.line(seam, 0.3 * mm, shade(colour, 0.9))
    away = np.multiply(palette.TOWARDS_MOON, -mm)
    sketch.line(eaves + 0.9 * away, 2.2 * mm, shade(colour, 0.72), closed=True)
    taken: list[tuple[Points, float]] = []
    for attempt in range(9):
        half = (random.uniform(5, 9, 2) if attempt < 2 else random.uniform(2, 3.5, 2)) * mm
        centre, reach = random.uniform(low, high) @ axes, float(np.hypot(*half))
        hut = SQUARE * half @ axes + centre
        is_clear = all(np.hypot(*(centre - other)) > reach + room for other, room in taken)
        if is_clear and _lies_within(hut, eaves, 3 * mm):
            taken.append((centre, reach))
            sketch.polygon(hut + 0.25 * reach / mm * away, shade(colour, 0.62))
            sketch.polygon(hut, shade(colour, 1.2))
            sketch.line(hut, 0.4 * mm, shade(colour, 1.45), closed=True)
            if attempt >= 2:
                sketch.polygon(arc(0.6 * half.min()) + centre, shade(colour, 0.65))


def _lies_within(points: Points, outline: Points, margin: float) -> bool:
    contour = outline.astype(np.float32)
    return all(cv2.pointPolygonTest(contour, (x, y), True) > margin for x, y in points.tolist())
