"""The wind as every other hazard reads it, whatever made it."""

from typing import NamedTuple

from mrtable.mr_core.kernels import inline
from mrtable.mr_core.records import Floats, Ints, Singles


class Flow(NamedTuple):
    """Table metres a second, in cubic cells. Uniform wind is one cell."""

    velocity: Singles
    """By snapshot, layer (upwards), row (+y), column (+x), and x, y, z."""
    snapshot: Ints
    """By world: which snapshot it has now."""
    gust: Floats
    """By world: a complex factor, as its two parts, that turns and scales the horizontal wind."""
    left: float
    bottom: float
    cells_per_metre: float


@inline
def wind_at(flow: Flow, w: int, x: float, y: float, z: float) -> tuple[float, float, float]:
    _, layers, rows, columns, _ = flow.velocity.shape
    column = min(max((x - flow.left) * flow.cells_per_metre, 0.0), columns - 1.0)
    row = min(max((y - flow.bottom) * flow.cells_per_metre, 0.0), rows - 1.0)
    layer = min(max(z * flow.cells_per_metre, 0.0), layers - 1.0)
    cell = flow.velocity[flow.snapshot[w], int(layer), int(row), int(column)]
    real, imaginary = flow.gust[w, 0], flow.gust[w, 1]
    return cell[0] * real - cell[1] * imaginary, cell[1] * real + cell[0] * imaginary, cell[2]
