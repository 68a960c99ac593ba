"""Where air enters and leaves the lattice.

An opening is made of solid cells. Before each step, it changes what the air beside it will
find bounced back.
"""

import numpy as np

from mrtable.mr_core.kernels import inline, outlined
from mrtable.mr_core.lanes import lowest_bit
from mrtable.mr_core.records import Record, Rows, Singles
from mrtable.physics.wind.solver.lattice import OPPOSITE, STEP_X, STEP_Y, WEIGHT, Lattice, moments

INLET, OUTLET, EDGE = range(3)

STALL_DENSITY = 1.25
THROTTLE_RANGE = 0.1
"""An inlet slows over this much density and then stalls, as a fan does against a shut door."""
UPWIND_SINE = 0.25
"""Wind that meets an edge at a shallower angle than this runs along it."""
FOLLOWS_OUT, FOLLOWS_IN = 0.9, 0.5
"""How far the air beyond an outlet follows the air leaving, or entering, rather than the wind
overhead. If it followed all the way, a backflow would feed itself.
"""


class Mouth(Record):
    """A cell of air beside an opening."""

    cell: int
    kind: int
    ways: int
    """Bit k is set if population k arrives from the opening."""
    inward_x: float
    inward_y: float
    blow_x: float
    blow_y: float
    """An inlet's velocity, as a share of the fastest."""
    density: float
    u: float
    v: float
    """Scratch: the cell's air, before any opening has changed it."""


@inline
def _inward(mouth: Mouth, velocity: complex) -> float:
    return velocity.real * mouth.inward_x + velocity.imag * mouth.inward_y


@inline
def _bounced(lattice: Lattice, mouth: Mouth, way: int) -> np.uint64:
    return np.uint64(OPPOSITE[way] * lattice.plane + mouth.cell)


@inline
def _blow(lattice: Lattice, mouth: Mouth, velocity: complex, air: Singles) -> None:
    """Ladd's moving wall. Gusts may turn an inlet, but never make it suck."""
    velocity -= min(_inward(mouth, velocity), 0.0) * complex(mouth.inward_x, mouth.inward_y)
    velocity *= min(max((STALL_DENSITY - mouth.density) / THROTTLE_RANGE, 0.0), 1.0)
    ways = mouth.ways
    while ways:
        way, ways = lowest_bit(ways), ways & (ways - 1)
        along = STEP_X[way] * velocity.real + STEP_Y[way] * velocity.imag
        air[_bounced(lattice, mouth, way)] += 6 * WEIGHT[way] * along


@inline
def _vent(lattice: Lattice, mouth: Mouth, overhead: complex, air: Singles) -> None:
    """Beyond it the pressure is that outdoors, and the velocity nearly the cell's own."""
    own = complex(mouth.u, mouth.v)
    beyond = overhead + (own - overhead) * (FOLLOWS_IN if _inward(mouth, own) > 0 else FOLLOWS_OUT)
    even = 1 - 1.5 * (beyond.real**2 + beyond.imag**2)
    ways = mouth.ways
    while ways:
        way, ways = lowest_bit(ways), ways & (ways - 1)
        along = STEP_X[way] * beyond.real + STEP_Y[way] * beyond.imag
        air[_bounced(lattice, mouth, way)] = WEIGHT[way] * (even + along * (3 + 4.5 * along))


@outlined
def breathe(
    lattice: Lattice, mouths: Rows[Mouth], drive: complex, overhead: complex, air: Singles
) -> None:
    """`drive` multiplies the inlets' velocities. `overhead` blows in over the upwind edges."""
    for mouth in mouths:
        mouth.density, mouth.u, mouth.v = moments(lattice, air, mouth.cell)
    glancing = UPWIND_SINE * abs(overhead)
    for mouth in mouths:
        if mouth.kind == INLET:
            _blow(lattice, mouth, drive * complex(mouth.blow_x, mouth.blow_y), air)
        elif mouth.kind == EDGE and _inward(mouth, overhead) > glancing:
            _blow(lattice, mouth, overhead, air)
        else:
            _vent(lattice, mouth, overhead, air)
