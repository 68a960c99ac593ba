"""Puts the layers of a scene together."""

import numpy as np

from mrtable.display.layers.air.flames import flame_sprites
from mrtable.display.layers.air.haze import Haze, haze_of, haze_sprites
from mrtable.display.layers.air.lights import light_sprites
from mrtable.display.layers.air.precipitation import rain_sprites, snow_sprites
from mrtable.display.layers.air.wind import Wind
from mrtable.display.layers.captions import caption_sprites
from mrtable.display.layers.figures import moving_sprites
from mrtable.display.layers.ground.backdrop import draw_backdrop
from mrtable.display.layers.robots import dim_sprite
from mrtable.display.layers.solids import debris_sprites
from mrtable.display.paint.projection import Projection
from mrtable.display.paint.sprites import as_surface, lay
from mrtable.mr_core.ports import Image
from mrtable.mr_core.pose import Point
from mrtable.mr_core.scene import Backdrop, Scene

PARTICLES = {"fire": flame_sprites, "rain": rain_sprites, "snow": snow_sprites}
"""The fields that move in every frame, from the lowest up."""


class Painter:
    """Paints scenes into `pixels`. The result depends on the scene alone, not on earlier ones."""

    def __init__(self, glass_size: Point, pixels: Image) -> None:
        self._glass_size = glass_size
        self._pixels = pixels
        self._surface = as_surface(pixels)
        self._backdrop: Backdrop | None = None
        self._backdrop_pixels = np.empty_like(pixels)
        self._wind: Wind | None = None
        self._haze: Haze | None = None
        self._hazy_pixels = np.empty_like(pixels)

    def paint(self, scene: Scene) -> None:
        size_px = self._surface.get_size()
        projection = Projection.fit(scene.backdrop.size, self._glass_size, size_px)
        self._refresh_slow_layers(scene, projection)
        np.copyto(self._pixels, self._hazy_pixels)
        if self._wind:
            self._wind.draw(self._pixels, scene)

        fields = {field.name: field for field in scene.fields}
        sprites = debris_sprites(scene.debris, fields.get("darkness"), projection)
        for name, particle_sprites in PARTICLES.items():
            if name in fields:
                sprites += particle_sprites(fields[name], scene.wind, scene.time_s, projection)
        sprites += light_sprites(scene.tokens, projection)
        sprites += moving_sprites(scene, projection)
        sprites += caption_sprites(scene, projection)
        # Last of all, so that nothing bright ever lies beside a tag.
        sprites += [dim_sprite(robot, projection) for robot in scene.robots if robot.physical]
        lay(self._surface, sprites)

    def _refresh_slow_layers(self, scene: Scene, projection: Projection) -> None:
        # Comparing is free for the same objects, and spares equal ones that came over a network.
        if scene.backdrop != self._backdrop:
            draw_backdrop(self._backdrop_pixels, scene.backdrop, projection)
            self._backdrop, self._haze = scene.backdrop, None
            self._wind = Wind(scene.backdrop, projection)
        haze = haze_of(scene)
        if haze != self._haze:
            np.copyto(self._hazy_pixels, self._backdrop_pixels)
            lay(as_surface(self._hazy_pixels), haze_sprites(haze, projection))
            self._haze = haze
