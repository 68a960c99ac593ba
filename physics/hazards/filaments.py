"""The filament model of a plume: Gaussian puffs that drift, wander, grow and slide along walls."""

import math

from mrtable.mr_core.geometry.walls import (
    NO_BUILDING,
    Layout,
    edge_gap,
    in_sight,
    wall_cuts,
    wall_gap,
    walls_within,
)
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.records import Batch, Floats, Mask, Record, Rows, Singles
from mrtable.mr_core.world.entities import World
from mrtable.mr_core.world.streams import bell, branch, purpose
from mrtable.physics.hazards.wind import Air

X, Y, Z, VARIANCE = range(4)
"""The rows of a plume's filaments, which are kept oldest first."""
SENSOR_HEIGHT = 0.01

_CUT_SIGMAS = 4.0  # Leaves out 0.1% of a puff.
_WANDER = purpose("filaments")


class Leak(Record):
    filaments_per_s: float
    height: float
    variance: float
    growth: float
    diffusivity: float
    ppm_volume: float
    """A filament's centre concentration times its width cubed."""


class Plume(Record):
    live: int
    released: int
    vented: int
    retired: int
    owed: float
    """The part of a filament that is due but not yet released."""


@kernel
def disperse(
    worlds: Rows[World],
    leaks: Rows[Leak],
    places: Floats,
    plumes: Batch[Plume],
    filaments: Singles,
    airs: Rows[Air],
    layout: Layout,
    dt: float,
    due: Mask,
) -> None:
    for w in range(len(worlds)):
        if due[w]:
            key = branch(branch(worlds[w].key, _WANDER), worlds[w].tick)
            for s, leak in enumerate(leaks):
                plume, own = plumes[w, s], filaments[w, s]
                _carry_all(leak, plume, own, airs[w], layout, dt, branch(key, 2 * s))
                _release(
                    leak, plume, own, places[w, s], airs[w], layout, dt, branch(key, 2 * s + 1)
                )


@inline
def _carry_all(
    leak: Leak, plume: Plume, own: Singles, air: Air, layout: Layout, dt: float, key: int
) -> None:
    coming = int(plume.owed + leak.filaments_per_s * dt)
    retiring = max(0, plume.live + coming - own.shape[1])
    count = plume.live
    plume.retired += retiring
    plume.live = 0
    for k in range(retiring, count):
        start = (own[X, k], own[Y, k], own[Z, k], own[VARIANCE, k])
        _carry(leak, plume, own, start, air, layout, dt, branch(key, k))


@inline
def _release(
    leak: Leak,
    plume: Plume,
    own: Singles,
    place: Floats,
    air: Air,
    layout: Layout,
    dt: float,
    key: int,
) -> None:
    plume.owed += leak.filaments_per_s * dt
    while plume.owed >= 1 and plume.live < own.shape[1]:
        plume.owed -= 1
        plume.released += 1
        # Each has travelled since its own moment in the step, or they would leave in clumps.
        age = plume.owed / leak.filaments_per_s
        start = (place[0], place[1], leak.height, leak.variance)
        _carry(leak, plume, own, start, air, layout, age, branch(key, plume.released))


@inline
def _carry(
    leak: Leak,
    plume: Plume,
    own: Singles,
    start: tuple[float, float, float, float],
    air: Air,
    layout: Layout,
    dt: float,
    key: int,
) -> None:
    """Move one filament and append it to the live ones, unless it leaves the table."""
    spread = math.sqrt(2 * leak.diffusivity * dt)
    run_x, run_y = air.vx * dt + spread * bell(key, 0), air.vy * dt + spread * bell(key, 1)
    x, y = _slide(layout, start[0], start[1], run_x, run_y)
    if edge_gap(layout, x, y) < 0:
        plume.vented += 1
        return
    own[X, plume.live], own[Y, plume.live] = x, y
    own[Z, plume.live] = abs(start[2] + spread * bell(key, 2))
    own[VARIANCE, plume.live] = start[3] + leak.growth * dt
    plume.live += 1


@inline
def _slide(layout: Layout, x: float, y: float, run_x: float, run_y: float) -> tuple[float, float]:
    """Go the whole way, or else along the wall that is in the way, or else nowhere."""
    near = walls_within(layout, x, y, math.sqrt(run_x**2 + run_y**2))
    for _ in range(2):
        blocked = False
        for index in near:
            # A little further than the move, so that rounding cannot leave it in the wall.
            if wall_cuts(layout.walls[index], x, y, run_x * 1.01, run_y * 1.01):
                _, away_x, away_y = wall_gap(layout.walls[index], x, y)
                inward = run_x * away_x + run_y * away_y
                run_x, run_y = run_x - inward * away_x, run_y - inward * away_y
                blocked = True
                break
        if not blocked:
            return x + run_x, y + run_y
    return x, y


@kernel
def concentration(
    leaks: Rows[Leak],
    plumes: Batch[Plume],
    filaments: Singles,
    layout: Layout,
    xs: Floats,
    ys: Floats,
    ppm: Floats,
    due: Mask,
) -> None:
    for w in range(len(plumes)):
        if due[w]:
            for p in range(xs.shape[1]):
                total = 0.0
                for s, leak in enumerate(leaks):
                    puffs = _sum_puffs(
                        filaments[w, s], plumes[w, s].live, layout, xs[w, p], ys[w, p]
                    )
                    total += leak.ppm_volume * puffs
                ppm[w, p] = min(total, 1e6)


@inline
def _sum_puffs(own: Singles, live: int, layout: Layout, x: float, y: float) -> float:
    total = 0.0
    for k in range(live):
        variance = own[VARIANCE, k]
        across = (own[X, k] - x) ** 2 + (own[Y, k] - y) ** 2
        if across < _CUT_SIGMAS**2 * variance and in_sight(
            layout, x, y, own[X, k], own[Y, k], NO_BUILDING
        ):
            # The floor reflects: the part of a puff below it comes back as a mirror image.
            direct, mirrored = (own[Z, k] - SENSOR_HEIGHT) ** 2, (own[Z, k] + SENSOR_HEIGHT) ** 2
            bells = math.exp(-(across + direct) / (2 * variance))
            bells += math.exp(-(across + mirrored) / (2 * variance))
            total += bells / (variance * math.sqrt(variance))
    return total
