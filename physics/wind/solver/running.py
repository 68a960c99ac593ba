"""Runs the lattice, and finds the time mean of a scenario's flow."""

import functools
import math
import threading
from typing import NamedTuple

import numpy as np

from mrtable.mr_core.files.hazards.wind import Wind
from mrtable.mr_core.files.scenario import Building, Debris, Scenario, Table, WallEntry
from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.lanes import WIDTH, aligned, load, store
from mrtable.mr_core.records import Floats, Singles
from mrtable.mr_core.world.bodies import starting_bodies
from mrtable.physics.wind.solver.domain import Domain, build_domain, fastest_inlet
from mrtable.physics.wind.solver.lattice import (
    STEP_X,
    STEP_Y,
    Fluid,
    Lattice,
    Obstacles,
    cell_index,
    new_obstacles,
    populations_of,
    stream_and_collide,
)
from mrtable.physics.wind.solver.openings import breathe
from mrtable.physics.wind.solver.raster import mark_debris

INLET_SPEED = 0.05
"""Cells a step. Gaps speed the air up three to five times, and it must stay well below sound."""
CELL_REYNOLDS = 15.0
SMAGORINSKY = 0.17
DRAG_LENGTH = 0.6
"""The floor slows a jet by e over this share of the square root of the table's area."""
SETTLING_DRAG_TIMES = 7
AVERAGING_DRAG_TIMES = 4
STEPS_PER_SAMPLE = 20


class Drive(NamedTuple):
    """The factor on the inlets' velocities, which eases towards a target so as to make no bang."""

    now: Floats
    """Its two parts."""
    target: complex
    easing: float
    """The share of the difference that a step makes up."""


class Settled(NamedTuple):
    domain: Domain
    mean: Singles
    """Planes of density, u and v, with the fastest inlet at `INLET_SPEED`."""


def room_air(lattice: Lattice, speed: float) -> Fluid:
    """Viscosity and drag go with the inlets' lattice speed, so the flow does not depend on it."""
    drag_cells = DRAG_LENGTH * math.sqrt(lattice.rows * lattice.columns)
    return Fluid(0.5 + 3 * speed / CELL_REYNOLDS, SMAGORINSKY, speed / drag_cells)


def time_mean(
    domain: Domain, fluid: Fluid, solid: Singles, speed: float, settling: int, samples: int
) -> Singles:
    """Planes of density, u and v, over samples taken once `settling` steps have passed."""
    lattice, obstacles = domain.lattice, new_obstacles(solid)
    air, total, sample = aligned((2, 9 * lattice.plane)), *aligned((2, 3, lattice.plane))
    start = domain.overhead * speed * (1 - solid)
    air[:] = populations_of(np.ones_like(solid), start.real, start.imag)
    drive = Drive(np.array([speed if domain.overhead else 0.0, 0.0]), complex(speed), 20 / settling)
    advance(domain, fluid, obstacles, drive, air, 0, settling)
    for first in range(settling, settling + samples * STEPS_PER_SAMPLE, STEPS_PER_SAMPLE):
        advance(domain, fluid, obstacles, drive, air, first, first + STEPS_PER_SAMPLE)
        measure(lattice, air[settling % 2], sample)
        total += sample
    return np.asarray(total / samples, np.float32)


_SOLVING = threading.Lock()


def settle(scenario: Scenario) -> Settled:
    """Solved once in a process, however many threads ask. The arrays are shared: do not write."""
    with _SOLVING:
        return _settle(
            scenario.table, scenario.wind, scenario.walls, scenario.buildings, scenario.debris
        )


@functools.lru_cache(maxsize=8)
def _settle(
    table: Table,
    wind: Wind,
    walls: tuple[WallEntry, ...],
    buildings: tuple[Building, ...],
    debris: tuple[Debris, ...],
) -> Settled:
    scenario = Scenario(table=table, wind=wind, walls=walls, buildings=buildings, debris=debris)
    domain = build_domain(scenario)
    solid, fluid = domain.solid.copy(), room_air(domain.lattice, INLET_SPEED)
    if not fastest_inlet(scenario.wind):
        return Settled(domain, np.outer([1, 0, 0], np.ones_like(solid)).astype(np.float32))
    mark_debris(domain.lattice, starting_bodies(scenario), solid)
    settling = round(SETTLING_DRAG_TIMES / fluid.drag)
    samples = round(AVERAGING_DRAG_TIMES / fluid.drag / STEPS_PER_SAMPLE)
    return Settled(domain, time_mean(domain, fluid, solid, INLET_SPEED, settling, samples))


def settled_velocity(scenario: Scenario) -> Singles:
    """Table metres a second, by row, column and x, y, z."""
    domain, mean = settle(scenario)
    velocity = np.zeros((domain.lattice.rows, domain.lattice.columns, 3), np.float32)
    publish(domain, mean, fastest_inlet(scenario.wind) / INLET_SPEED, velocity)
    return velocity


@kernel
def advance(
    domain: Domain,
    fluid: Fluid,
    obstacles: Obstacles,
    drive: Drive,
    air: Singles,
    first: int,
    last: int,
) -> None:
    """Take the steps from `first` up to `last`. After n steps the populations are `air[n % 2]`."""
    now = complex(drive.now[0], drive.now[1])
    for step in range(first, last):
        now += (drive.target - now) * drive.easing
        overhead, before, after = now * domain.overhead, air[step % 2], air[1 - step % 2]
        breathe(domain.lattice, domain.mouths, now, overhead, before)
        stream_and_collide(domain.lattice, fluid, obstacles, overhead, before, after)
    drive.now[0], drive.now[1] = now.real, now.imag


@kernel
def measure(lattice: Lattice, air: Singles, planes: Singles) -> None:
    """Fill in planes of density, u and v."""
    for at in range(0, lattice.plane, WIDTH):
        density = load(air, at)
        u = v = 0 * density
        for way in range(1, 9):
            share = load(air, way * lattice.plane + at)
            density, u, v = density + share, u + STEP_X[way] * share, v + STEP_Y[way] * share
        store(planes[0], at, density)
        store(planes[1], at, u)
        store(planes[2], at, v)


@kernel
def publish(domain: Domain, planes: Singles, unit: float, velocity: Singles) -> None:
    """Write the planes out as a snapshot's layer. `unit` is a cell a step, in metres a second."""
    lattice = domain.lattice
    for row in range(lattice.rows):
        for column in range(lattice.columns):
            at = np.uint64(cell_index(lattice, row, column))
            velocity[row, column, 0] = planes[1, at] * unit
            velocity[row, column, 1] = planes[2, at] * unit
    for throat in domain.throats:
        shown = velocity[throat[0], throat[1]]
        u, v = planes[1, throat[2]] * unit, planes[2, throat[2]] * unit
        if u**2 + v**2 > shown[0] ** 2 + shown[1] ** 2:
            shown[0], shown[1] = u, v
