"""The wind as named fields, and in the picture."""

import cmath
from functools import partial

import numpy as np

from mrtable.mr_core.files.hazards.wind import Inlet, Outlet
from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.pose import Point
from mrtable.mr_core.records import Floats, Mask
from mrtable.mr_core.scene import Field, Zone
from mrtable.mr_core.world.fields import NOSE_HEIGHT
from mrtable.mr_core.world.layer import Layer, Sketch
from mrtable.mr_core.world.state import State
from mrtable.physics.common.picture import FieldPicture
from mrtable.physics.wind.flow import Flow, wind_at

FIELDS = ("wind_x", "wind_y", "wind_z", "wind_speed")
PICTURE_S = 0.2
OPENING_WIDTH = 0.004
MIN_RANGE = 0.01


class WindChart(Layer):
    def __init__(self, state: State, flow: Flow) -> None:
        super().__init__(state)
        self._flow, wind = flow, state.scenario.wind
        for part, name in enumerate(FIELDS):
            state.field(name).tall_parts.append(partial(self._add, part))
        self._zones = [_zone("inlet", inlet) for inlet in wind.inlets]
        self._zones += [_zone("outlet", outlet) for outlet in wind.outlets]
        self._pictures = [FieldPicture(state, name, PICTURE_S) for name in FIELDS[:2]]
        self._mean: Point = (0.0, 0.0)
        self._range = MIN_RANGE
        self._levels = np.zeros((2, *self._pictures[0].xs.shape))

    def draw(self, world: int, sketch: Sketch) -> None:
        sketch.zones += self._zones
        if self.state.scenario.wind.model == "uniform":
            x, y = (float(self.state.sample(partial(self._add, k), 0, 0, world)) for k in (0, 1))
            sketch.wind = x, y
        else:
            sketch.fields += self._fields(world)
            sketch.wind, sketch.wind_range = self._mean, self._range

    def _add(
        self,
        part: int,
        xs: Floats,
        ys: Floats,
        values: Floats,
        due: Mask,
        height: float = NOSE_HEIGHT,
    ) -> None:
        _add_wind(self._flow, part, xs, ys, float(height), values, due)

    def _fields(self, world: int) -> list[Field]:
        """Both pictures go stale together, so the first surveys the wind for the two."""
        along_x, along_y = self._pictures
        return [
            along_x.field(world, partial(self._survey, world)),
            along_y.field(world, lambda: self._levels[1]),
        ]

    def _survey(self, world: int) -> Floats:
        xs, ys = self._pictures[0].xs, self._pictures[0].ys
        wind = np.stack([self.state.sample(partial(self._add, k), xs, ys, world) for k in (0, 1)])
        self._mean = float(wind[0].mean()), float(wind[1].mean())
        self._range = max(float(abs(wind).max()), MIN_RANGE)
        self._levels = (128 + 127 * wind / self._range) / 255
        return np.asarray(self._levels[0])


def _zone(kind: str, opening: Inlet | Outlet) -> Zone:
    start, end = (complex(*point) for point in opening.points)
    aside = 1j * cmath.rect(OPENING_WIDTH / 2, cmath.phase(end - start))
    corners = (start - aside, end - aside, end + aside, start + aside)
    return Zone(kind, tuple((corner.real, corner.imag) for corner in corners))


@kernel
def _add_wind(
    flow: Flow, part: int, xs: Floats, ys: Floats, height: float, values: Floats, due: Mask
) -> None:
    for w in range(len(due)):
        if due[w]:
            for p in range(xs.shape[1]):
                u, v, up = wind_at(flow, w, xs[w, p], ys[w, p], height)
                values[w, p] += (u, v, np.float64(up), (u * u + v * v + up * up) ** 0.5)[part]
