"""Wind that each world solves as it goes, round its own debris and behind its own robots."""

import math

import numpy as np

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.geometry.walls import Layout
from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.lanes import aligned
from mrtable.mr_core.records import Floats, Ints, Rows
from mrtable.mr_core.world.entities import Robot
from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import State
from mrtable.physics.wind.flow import Flow
from mrtable.physics.wind.gusts import CHANGES_PER_S, no_gusts
from mrtable.physics.wind.solver.domain import build_domain, fastest_inlet
from mrtable.physics.wind.solver.lattice import Lattice, Obstacles, new_obstacles, populations_of
from mrtable.physics.wind.solver.raster import mark_debris, mark_wake
from mrtable.physics.wind.solver.running import (
    INLET_SPEED,
    Drive,
    advance,
    measure,
    publish,
    room_air,
    settle,
)

ROBOT_SPEED = 0.2
"""Cells a step, at most. The air takes up only part of it."""
CALM_SPEED = 0.005
"""Air with slower inlets than this, or none, keeps this speed's viscosity and drag."""
MAX_GRIP = 3.0
EASING_S = 0.3
MAX_CELL_STEPS_PER_S = 300e6
MAX_BATCH_CELLS = 10_000_000


class LiveWind(Layer):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        wind, worlds = state.scenario.wind, len(state.worlds)
        self._domain = build_domain(state.scenario)
        lattice = self._domain.lattice
        self._steps_per_s = _steps_per_s(state, lattice)
        _check_cost(lattice, self._steps_per_s, worlds)
        self._unit = self._steps_per_s * lattice.cell
        self._speed = fastest_inlet(wind) / self._unit
        self._fluid = room_air(lattice, max(self._speed, CALM_SPEED))
        self._grip = -math.log(max(1 - wind.stirring, math.exp(-MAX_GRIP)))
        mean, ratio = settle(state.scenario).mean, self._speed / INLET_SPEED
        self._start = populations_of(1 + (mean[0] - 1) * ratio**2, *mean[1:] * ratio)
        self._obstacles = new_obstacles(self._domain.solid)
        self._planes = aligned((3, lattice.plane))

        self._air = state.keep("wind.air", aligned((worlds, 2, 9 * lattice.plane)))
        self._drive = state.keep("wind.drive", np.zeros((worlds, 2)))
        self._places = state.keep("wind.places", np.zeros((*state.robots.shape, 2)))
        velocity = np.zeros((worlds, 1, lattice.rows, lattice.columns, 3), np.float32)
        self.flow = Flow(
            state.keep("wind.velocity", velocity),
            np.arange(worlds),
            no_gusts(worlds),
            lattice.left,
            lattice.bottom,
            1 / lattice.cell,
        )
        self.gust = no_gusts(worlds)
        """What the inlets are multiplied by. The flow's own factor stays 1."""

    def reset(self, fresh: Ints) -> None:
        self._air[fresh], self._drive[fresh] = self._start, (self._speed, 0.0)
        for axis, name in enumerate("xy"):
            self._places[fresh, :, axis] = self.state.robots[name][fresh]
        for world in fresh:
            self._publish(world, 0)

    def step(self) -> None:
        rate, easing = self.state.scenario.rate, 1 / max(EASING_S * self._steps_per_s, 1)
        for world, tick in enumerate(self.state.worlds["tick"].tolist()):
            self._mark(world)
            first, last = (ticks * self._steps_per_s // rate for ticks in (tick - 1, tick))
            drive = Drive(self._drive[world], self._speed * complex(*self.gust[world]), easing)
            air = self._air[world]
            advance(self._domain, self._fluid, self._obstacles, drive, air, first, last)
            self._publish(world, last)

    def _mark(self, world: int) -> None:
        state, lattice, obstacles = self.state, self._domain.lattice, self._obstacles
        obstacles.solid[:] = self._domain.solid
        mark_debris(lattice, state.bodies[world], obstacles.solid)
        if self._grip:
            robots, places = state.robots[world], self._places[world]
            per_metre = state.scenario.rate / self._unit
            _stir(lattice, state.layout, robots, places, per_metre, self._grip, obstacles)

    def _publish(self, world: int, steps: int) -> None:
        measure(self._domain.lattice, self._air[world, steps % 2], self._planes)
        publish(self._domain, self._planes, self._unit, self.flow.velocity[world, 0])


def _steps_per_s(state: State, lattice: Lattice) -> int:
    """A whole number for each change of the gusts, whatever the tick rate."""
    wind = state.scenario.wind
    unit = max(
        fastest_inlet(wind) * (1 + wind.gusts) / INLET_SPEED,
        max(profile.top_speed for profile in state.profiles) / ROBOT_SPEED,
    )
    return CHANGES_PER_S * math.ceil(unit / lattice.cell / CHANGES_PER_S)


def _check_cost(lattice: Lattice, steps_per_s: int, worlds: int) -> None:
    cells = lattice.rows * lattice.columns
    if cells * steps_per_s > MAX_CELL_STEPS_PER_S:
        raise InputError(
            f"wind.model: live wind this fast needs {steps_per_s:,} steps a second on {cells:,} "
            'cells, too many to keep up. Raise wind.cell, slow the wind, or use "settled".'
        )
    if cells * worlds > MAX_BATCH_CELLS:
        raise InputError(
            f"wind.model: live wind fits at most {MAX_BATCH_CELLS // cells:,} of these worlds, "
            f'not {worlds:,}. Use "settled", which all worlds share.'
        )


@kernel
def _stir(
    lattice: Lattice,
    layout: Layout,
    robots: Rows[Robot],
    places: Floats,
    per_metre: float,
    grip: float,
    obstacles: Obstacles,
) -> None:
    """Velocity comes from the change of place, which tracked and virtual robots both have."""
    obstacles.hold[:] = obstacles.push_x[:] = obstacles.push_y[:] = 0
    for r, robot in enumerate(robots):
        velocity = complex(robot.x - places[r, 0], robot.y - places[r, 1]) * per_metre
        places[r, 0], places[r, 1] = robot.x, robot.y
        if abs(velocity) > 1e-6:
            velocity *= min(1.0, ROBOT_SPEED / abs(velocity))
            mark_wake(lattice, layout, robot, velocity, grip, obstacles)
