"""Seats the rescued in rings in their refuge. They are set down in heaps, on its very rim."""

import math
from functools import lru_cache

import cv2
import numpy as np
from msgspec.structs import replace

from mrtable.display.layers.tokens import token_radius_px
from mrtable.display.paint.projection import Projection
from mrtable.mr_core.pose import Point
from mrtable.mr_core.scene import Outline, Scene, Token


def seated_tokens(scene: Scene, projection: Projection) -> list[Token]:
    """All the scene's tokens, with only the rescued moved."""
    refuges = [zone.outline for zone in scene.backdrop.zones if zone.kind == "refuge"]
    tokens: list[Token] = []
    guests: dict[Outline, list[Token]] = {}
    for token in scene.tokens:
        if refuges and token.state == "rescued":
            nearest = max(refuges, key=lambda outline: _depth(outline, (token.x, token.y)))
            guests.setdefault(nearest, []).append(token)
        else:
            tokens.append(token)
    pitch = 2 * token_radius_px(projection) / projection.px_per_m
    for refuge, rescued in guests.items():
        seats = _seats(refuge, len(rescued), pitch)
        tokens += [replace(each, x=x, y=y) for each, (x, y) in zip(rescued, seats, strict=True)]
    return tokens


@lru_cache(maxsize=256)
def _depth(outline: Outline, point: Point) -> float:
    """How far inside the outline the point is; negative outside."""
    return cv2.pointPolygonTest(np.array(outline, np.float32), point, measureDist=True)


@lru_cache(maxsize=32)
def _seats(refuge: Outline, count: int, pitch: float) -> list[Point]:
    """Clockwise from the top, the outer ring first, and closer together if they must be."""
    x, y = np.mean(refuge, axis=0).tolist()
    room = max(_depth(refuge, (x, y)), pitch / 2)
    seats: list[Point] = []
    while len(seats) < count:
        seats = [
            (x + radius * math.sin(angle), y + radius * math.cos(angle))
            for radius in np.arange(room - pitch, pitch / 2, -pitch).tolist()
            for angle in np.linspace(0, math.tau, int(math.tau * radius / pitch), endpoint=False)
        ]
        pitch *= 0.9
    return seats[:count]
