"""Puts the layers of a scene together."""

from mrtable.mr_core.ports import Image
from mrtable.mr_core.pose import Point
from mrtable.mr_core.scene import Scene


class Painter:
    def __init__(self, glass_size: Point, pixels: Image) -> None:
        self._pixels = pixels

    def paint(self, scene: Scene) -> None:
        self._pixels[:] = (30, 20, 14, 255)
