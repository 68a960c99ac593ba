"""Smoke, fog and the like swallow the range scan's rays. A lost ray reads the full reach."""

import numpy as np

from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.lanes import WIDTH, Lanes, choose, lane, largest, load, spread
from mrtable.mr_core.records import Batch, Floats, Ints, Singles
from mrtable.mr_core.views.eyes import Eye
from mrtable.mr_core.views.scan import Rays
from mrtable.mr_core.world.fields import Grid
from mrtable.mr_core.world.veil import REFLECTING_DEPTH, Veil, steps_through


@kernel
def dim_scan(
    eyes: Batch[Eye],
    veil: Veil,
    clear: Floats,
    rays: Rays,
    scratch: Singles,
    column: int,
    out: Singles,
    worlds: Ints,
) -> None:
    """`scratch` holds one set of lanes."""
    for w in worlds:
        for r, eye in enumerate(eyes[w]):
            keenness = veil.keenness[w, r]
            if keenness >= 1 and clear[w, r] >= rays.reach:
                continue
            for first in range(0, rays.rays, WIDTH):
                row, count = out[w, r, column + first :], min(WIDTH, rays.rays - first)
                for ray in range(WIDTH):
                    scratch[ray] = row[ray] if ray < count else 1.0
                share = load(scratch, 0)
                length = choose(share < 1, share * rays.reach, 0.0)
                if keenness >= 1 and largest(length) <= clear[w, r]:
                    continue
                cos, sin = load(rays.cos, first), load(rays.sin, first)
                run_x = (eye.forward_x * cos - eye.forward_y * sin) * length
                run_y = (eye.forward_y * cos + eye.forward_x * sin) * length
                depth = spread(0.0)
                for haze in veil.hazes:
                    steps = steps_through(haze.grid, largest(length))
                    mean = _mean_along(haze.grid, w, eye, run_x, run_y, steps, scratch)
                    depth = depth + mean * length * haze.extinction
                share = choose((depth > REFLECTING_DEPTH) | (share > keenness), 1, share)
                for ray in range(count):
                    row[ray] = lane(share, ray)


@inline
def _mean_along(
    grid: Grid, w: int, eye: Eye, run_x: Lanes, run_y: Lanes, steps: int, scratch: Singles
) -> Lanes:
    worlds, rows, columns = grid.values.shape
    values, per_metre = grid.values[min(w, worlds - 1)], grid.cells_per_metre
    start_x, start_y = (eye.x + grid.half_width) * per_metre, (eye.y + grid.half_height) * per_metre
    scratch[:] = 0
    for k in range(steps):
        along = (k + 0.5) / steps * per_metre
        column = min(max(run_x * along + start_x, 0.0), columns - 1.0)
        row = min(max(run_y * along + start_y, 0.0), rows - 1.0)
        for ray in range(WIDTH):
            scratch[ray] += values[np.uint32(lane(row, ray)), np.uint32(lane(column, ray))]
    return load(scratch, 0) * (1 / steps)
