"""Gamma sources: inverse square, and narrow-beam shielding by walls and debris."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from mrtable.mr_core.files.scenario import MATERIALS
from mrtable.mr_core.geometry.hulls import hull_span
from mrtable.mr_core.geometry.walls import Layout, block_is_near, wall_block, wall_span
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.lanes import choose, spread, total
from mrtable.mr_core.records import Batch, Floats, Ints, Mask, Rows
from mrtable.mr_core.views.viewer import BACKGROUND_SV_H
from mrtable.mr_core.world.entities import Body
from mrtable.mr_core.world.layer import Layer, Sketch
from mrtable.mr_core.world.state import State
from mrtable.physics.common.picture import FieldPicture
from mrtable.physics.common.sources import Sources

NEAREST_M = 0.5
"""Disaster metres. The rate rises no further inside this distance."""

# Air kerma in uGy m2 / (MBq h), taken as uSv, from the lines of ICRP 107.
GAMMA_CONSTANT = {"Cs-137": 0.077, "Co-60": 0.304, "Ir-192": 0.109, "Am-241": 0.0030}
# Linear attenuation per metre, from the coefficients of ANSI/ANS-6.4.3.
ATTENUATION = {
    "Cs-137": {"concrete": 17.8, "steel": 57.2, "lead": 119.5, "water": 8.6, "wood": 4.9},
    "Co-60": {"concrete": 13.1, "steel": 41.9, "lead": 65.9, "water": 6.3, "wood": 3.6},
    "Ir-192": {"concrete": 22.5, "steel": 75.4, "lead": 288.0, "water": 10.8, "wood": 6.2},
    "Am-241": {"concrete": 63.9, "steel": 909.0, "lead": 5300.0, "water": 19.8, "wood": 11.1},
}


class _Emitters(NamedTuple):
    """In table metres."""

    places: Floats
    strength: Floats
    """Sv/h at one metre, by source."""
    attenuation: Floats
    """By source and material."""
    nearest: float


class Radiation(Layer):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        sources, scale = state.scenario.radiation, state.scenario.scale
        self._sources = Sources(state, "radiation_source", [source.at for source in sources])
        self._emitters = _Emitters(
            self._sources.places,
            np.array(
                [GAMMA_CONSTANT[s.isotope] * s.activity_gbq * 1e-3 / scale**2 for s in sources]
            ),
            np.array([[ATTENUATION[s.isotope][m] * scale for m in MATERIALS] for s in sources]),
            NEAREST_M / scale,
        )
        self._sample = state.field("rad")
        self._sample.base = BACKGROUND_SV_H
        self._sample.parts.append(partial(_dose_rate, self._emitters, state.bodies, state.layout))
        self._picture = FieldPicture(state, "radiation", period_s=1.0)

    def reset(self, fresh: Ints) -> None:
        self._sources.reset(fresh)

    def draw(self, world: int, sketch: Sketch) -> None:
        # Full strength a robot's width from the strongest source, and faint ten times as far.
        full = max(self._emitters.strength.max() / 0.015**2, 1e4 * BACKGROUND_SV_H)
        sketch.fields.append(self._picture.log_field(world, self._sample, full / 30, full))
        sketch.tokens += self._sources.tokens(world)


@kernel
def _dose_rate(
    emitters: _Emitters,
    bodies: Batch[Body],
    layout: Layout,
    xs: Floats,
    ys: Floats,
    sv_h: Floats,
    due: Mask,
) -> None:
    for w in range(len(bodies)):
        if due[w]:
            for p in range(xs.shape[1]):
                x, y, rate = xs[w, p], ys[w, p], 0.0
                for s in range(len(emitters.strength)):
                    run_x, run_y = emitters.places[w, s, 0] - x, emitters.places[w, s, 1] - y
                    depth = _shielding(
                        emitters.attenuation[s], bodies[w], layout, x, y, run_x, run_y
                    )
                    squared = max(run_x**2 + run_y**2, emitters.nearest**2)
                    rate += emitters.strength[s] * math.exp(-depth) / squared
                sv_h[w, p] += rate


@inline
def _shielding(
    attenuation: Floats,
    bodies: Rows[Body],
    layout: Layout,
    x: float,
    y: float,
    run_x: float,
    run_y: float,
) -> float:
    """The sum of attenuation times thickness along a line."""
    length, per_metre = math.sqrt(run_x**2 + run_y**2), 0.0
    for block in range(len(layout.blocks)):
        if block_is_near(layout, block, x, y, run_x, run_y):
            walls = wall_block(layout, block)
            enter, leave = wall_span(walls, x, y, run_x, run_y)
            # A spare lane has no material, and so stops nothing.
            stopping = spread(0.0)
            for material in range(len(attenuation)):
                stopping = choose(walls.material != material, stopping, attenuation[material])
            per_metre += total(stopping * max(leave - enter, 0.0))
    for body in bodies:
        off_line = abs((body.x - x) * run_y - (body.y - y) * run_x)
        if off_line < body.reach * length and body.hull.corners:
            enter, leave = hull_span(body.hull, x, y, run_x, run_y)
            per_metre += attenuation[body.material] * max(leave - enter, 0.0)
    return per_metre * length
