"""The filament model of a plume: Gaussian puffs that drift, wander, grow and slide along walls."""

import math

from mrtable.mr_core.geometry.walls import (
    Layout,
    edge_gap,
    wall_cuts,
    wall_gap,
    walls_within,
)
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.lanes import (
    WIDTH,
    Flags,
    Lanes,
    bits,
    choose,
    fading,
    lane,
    lane_numbers,
    largest,
    load,
    lowest_bit,
    spread,
    store,
    total,
)
from mrtable.mr_core.records import Batch, Floats, Mask, Record, Rows, Singles
from mrtable.mr_core.world.entities import World
from mrtable.mr_core.world.streams import branch, purpose, three_steps
from mrtable.physics.wind.flow import Flow, wind_at

X, Y, Z, VARIANCE = range(4)
"""The rows of a plume's filaments, which are kept oldest first."""
SENSOR_HEIGHT = 0.01

_SECONDS = 3
_AHEAD = 1.01  # Look a little further than a move, so that rounding cannot end it in a wall.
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
    flow: Flow,
    layout: Layout,
    dt: float,
    runs: Singles,
    due: Mask,
) -> None:
    """`runs` is scratch, in the shape of one plume's filaments."""
    for w in range(len(worlds)):
        if due[w]:
            key = branch(branch(worlds[w].key, _WANDER), worlds[w].tick)
            for s, leak in enumerate(leaks):
                plume, own = plumes[w, s], filaments[w, s]
                _release(leak, plume, own, places[w, s], dt, runs[_SECONDS])
                _drift(leak, plume.live, own, wind_at(flow, w, 0.0, 0.0, 0.0), branch(key, s), runs)
                _move(plume.live, own, layout, runs)
                _vent(plume, own, layout)


@inline
def _release(
    leak: Leak, plume: Plume, own: Singles, place: Floats, dt: float, seconds: Singles
) -> None:
    """Also says for how many `seconds` each filament is to travel in this step."""
    plume.owed += leak.filaments_per_s * dt
    retiring = max(0, plume.live + int(plume.owed) - own.shape[1])
    plume.retired += retiring
    plume.live -= retiring
    for row in own[: 4 * (retiring > 0)]:
        for k in range(plume.live):
            row[k] = row[k + retiring]
    seconds[: plume.live] = dt
    while plume.owed >= 1:
        k = plume.live
        plume.owed, plume.released, plume.live = plume.owed - 1, plume.released + 1, k + 1
        own[X, k], own[Y, k], own[Z, k], own[VARIANCE, k] = (
            place[0],
            place[1],
            leak.height,
            leak.variance,
        )
        # Each has travelled since its own moment in the step, or they would leave in clumps.
        seconds[k] = plume.owed / leak.filaments_per_s


@inline
def _drift(
    leak: Leak, live: int, own: Singles, air: tuple[float, float, float], key: int, runs: Singles
) -> None:
    """Grow, rise and sink, and note where each would go if there were no walls."""
    for k in range(live):
        runs[X, k], runs[Y, k], runs[Z, k] = three_steps(branch(key, k))
    for first in range(0, live, WIDTH):
        seconds = load(runs[_SECONDS], first)
        stride = math.sqrt(2 * leak.diffusivity * seconds)
        store(runs[X], first, air[0] * seconds + stride * load(runs[X], first))
        store(runs[Y], first, air[1] * seconds + stride * load(runs[Y], first))
        kept = lane_numbers() < live - first
        store(
            own[Z], first, choose(kept, abs(load(own[Z], first) + stride * load(runs[Z], first)), 0)
        )
        store(
            own[VARIANCE],
            first,
            choose(kept, load(own[VARIANCE], first) + leak.growth * seconds, 0),
        )


@inline
def _move(live: int, own: Singles, layout: Layout, runs: Singles) -> None:
    """Sixteen at a time. Only those that a wall would cut are looked at one by one."""
    for first in range(0, live, WIDTH):
        x, y = load(own[X], first), load(own[Y], first)
        run_x, run_y = load(runs[X], first), load(runs[Y], first)
        kept, cut = lane_numbers() < live - first, 0
        store(own[X], first, choose(kept, x + run_x, 0))
        store(own[Y], first, choose(kept, y + run_y, 0))
        middle_x, middle_y, reach = _circle_round(x, y, run_x, run_y, kept)
        for index in walls_within(layout, middle_x, middle_y, reach):
            wall = layout.walls[index]
            cut |= bits(kept & wall_cuts(wall, x, y, run_x * _AHEAD, run_y * _AHEAD))
        while cut:
            k = lowest_bit(cut)
            slid = _slide(layout, lane(x, k), lane(y, k), lane(run_x, k), lane(run_y, k))
            own[X, first + k], own[Y, first + k] = slid
            cut &= cut - 1


@inline
def _circle_round(
    x: Lanes, y: Lanes, run_x: Lanes, run_y: Lanes, kept: Flags
) -> tuple[float, float, float]:
    """Filaments of nearly one age are near each other, so most walls are outside it."""
    count = total(choose(kept, 1, 0))
    middle_x, middle_y = total(choose(kept, x, 0)) / count, total(choose(kept, y, 0)) / count
    off_x, off_y = x - middle_x, y - middle_y
    reach = math.sqrt(off_x * off_x + off_y * off_y) + (abs(run_x) + abs(run_y)) * _AHEAD
    return middle_x, middle_y, largest(choose(kept, reach, 0))


@inline
def _vent(plume: Plume, own: Singles, layout: Layout) -> None:
    live = 0
    for k in range(plume.live):
        for row in range(4):
            own[row, live] = own[row, k]
        live += edge_gap(layout, own[X, k], own[Y, k]) >= 0
    plume.vented += plume.live - live
    plume.live = live


@inline
def _slide(layout: Layout, x: float, y: float, run_x: float, run_y: float) -> tuple[float, float]:
    """Go the whole way, or else along the wall that is in the way, or else nowhere."""
    near = walls_within(layout, x, y, math.sqrt(run_x**2 + run_y**2))
    for _ in range(2):
        blocked = False
        for index in near:
            if wall_cuts(layout.walls[index], x, y, run_x * _AHEAD, run_y * _AHEAD):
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
                mixture = 0.0
                for s, leak in enumerate(leaks):
                    puffs = _sum_puffs(
                        filaments[w, s], plumes[w, s].live, layout, xs[w, p], ys[w, p]
                    )
                    mixture += leak.ppm_volume * puffs
                ppm[w, p] += min(mixture, 1e6)


@inline
def _sum_puffs(own: Singles, live: int, layout: Layout, x: float, y: float) -> float:
    puffs = spread(0.0)
    for first in range(0, live, WIDTH):
        run_x, run_y = load(own[X], first) - x, load(own[Y], first) - y
        across, variance = run_x * run_x + run_y * run_y, load(own[VARIANCE], first)
        near = (across < _CUT_SIGMAS**2 * variance) & (lane_numbers() < live - first)
        if bits(near):
            bells = _bells(across, load(own[Z], first), variance)
            # The oldest filament of the sixteen is the widest.
            reach = _CUT_SIGMAS * math.sqrt(own[VARIANCE, first])
            for index in walls_within(layout, x, y, reach):
                bells = choose(wall_cuts(layout.walls[index], x, y, run_x, run_y), 0.0, bells)
            puffs = puffs + choose(near, bells, 0.0)
    return total(puffs)


@inline
def _bells(across: Lanes, height: Lanes, variance: Lanes) -> Lanes:
    """The floor reflects: the part of a puff below it comes back as a mirror image."""
    direct, mirrored, falloff = height - SENSOR_HEIGHT, height + SENSOR_HEIGHT, 0.5 / variance
    both = fading((across + direct * direct) * falloff) + fading(
        (across + mirrored * mirrored) * falloff
    )
    return both / (variance * math.sqrt(variance))
