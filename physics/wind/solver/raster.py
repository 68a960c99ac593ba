"""Marks walls, debris and the wakes of robots on the lattice.

A cell is solid if anything reaches into it. However thin or slanted a wall is, its cells then
join side to side, and no population can slip between two of them.
"""

import math

from mrtable.mr_core.geometry.hulls import Hull, beyond_edge
from mrtable.mr_core.geometry.walls import NO_BUILDING, Layout, in_sight
from mrtable.mr_core.kernels import inline, kernel, outlined
from mrtable.mr_core.records import Rows, Singles
from mrtable.mr_core.world.entities import Body, Robot
from mrtable.physics.wind.solver.lattice import Lattice, Obstacles, cell_index

REACH = 0.4999
"""From a cell's centre, in cells: what only borders on a cell does not fill it."""
WAKE_RADII = 1.5
"""How far a wake trails its robot, whose own sensors should feel the wind and not the wake."""


@inline
def _span(low: float, high: float, cell: float, count: int) -> range:
    first, last = math.ceil(low / cell - 0.5 - REACH), math.floor(high / cell - 0.5 + REACH)
    return range(max(first, 0), min(last + 1, count))


@inline
def _centre(lattice: Lattice, row: int, column: int) -> tuple[float, float]:
    return lattice.left + (column + 0.5) * lattice.cell, lattice.bottom + (row + 0.5) * lattice.cell


@inline
def _reaches(hull: Hull, x: float, y: float, half: float) -> bool:
    for k in range(hull.corners):
        if beyond_edge(hull, k, x, y) > half * (abs(hull.normal_x[k]) + abs(hull.normal_y[k])):
            return False
    return True


@outlined
def _mark_hull(lattice: Lattice, hull: Hull, solid: Singles) -> None:
    left, right, low, high = hull.x[0], hull.x[0], hull.y[0], hull.y[0]
    for k in range(1, hull.corners):
        left, right = min(left, hull.x[k]), max(right, hull.x[k])
        low, high = min(low, hull.y[k]), max(high, hull.y[k])
    cell = lattice.cell
    for row in _span(low - lattice.bottom, high - lattice.bottom, cell, lattice.rows):
        for column in _span(left - lattice.left, right - lattice.left, cell, lattice.columns):
            x, y = _centre(lattice, row, column)
            if _reaches(hull, x, y, REACH * cell):
                solid[cell_index(lattice, row, column)] = 1


@kernel
def mark_debris(lattice: Lattice, bodies: Rows[Body], solid: Singles) -> None:
    for body in bodies:
        if body.hull.corners:
            _mark_hull(lattice, body.hull, solid)


@outlined
def mark_wake(
    lattice: Lattice,
    layout: Layout,
    robot: Robot,
    velocity: complex,
    grip: float,
    obstacles: Obstacles,
) -> None:
    """Air that the wake passes over keeps exp(-grip) of its velocity relative to the robot's."""
    cell, radius, speed = lattice.cell, robot.radius, abs(velocity)
    centre = complex(robot.x, robot.y) - velocity * (WAKE_RADII * radius / speed)
    rate = grip * speed * cell / (2 * radius)
    across, up = centre.real - lattice.left, centre.imag - lattice.bottom
    for row in _span(up - radius, up + radius, cell, lattice.rows):
        for column in _span(across - radius, across + radius, cell, lattice.columns):
            x, y = _centre(lattice, row, column)
            cover = min((radius - abs(complex(x, y) - centre)) / cell + 0.5, 1.0)
            if cover > 0 and in_sight(layout, robot.x, robot.y, x, y, NO_BUILDING):
                at = cell_index(lattice, row, column)
                hold = min(rate * cover, 1 - obstacles.hold[at])
                obstacles.hold[at] += hold
                obstacles.push_x[at] += hold * velocity.real
                obstacles.push_y[at] += hold * velocity.imag
