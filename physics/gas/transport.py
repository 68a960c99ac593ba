"""One step of the filaments: they are released, drift, wander, rise, grow, slide and leave."""

import math

from mrtable.mr_core.geometry.walls import Layout, edge_gap
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.lanes import (
    WIDTH,
    Lanes,
    bits,
    choose,
    lane_numbers,
    load,
    lowest_bit,
    spread,
    store,
)
from mrtable.mr_core.records import Floats, Mask, Rows, Singles
from mrtable.mr_core.world.entities import World
from mrtable.mr_core.world.streams import branch, purpose, three_steps
from mrtable.physics.gas.barriers import Barriers, Move, slide
from mrtable.physics.gas.cloud import VARIANCE, Cloud, Leak, Plume, X, Y, Z
from mrtable.physics.wind.flow import Flow, wind_at

_WALK, _WIND, _SECONDS = 0, 3, 6
SCRATCH_ROWS = 7
"""By filament: three of its random walk, three of its wind, and for how long it travels."""

_LONGEST_STRIDE = math.sqrt(3)  # Of `three_steps`, in deviations.
_WANDER = purpose("filaments")


@kernel
def disperse(
    worlds: Rows[World],
    cloud: Cloud,
    places: Floats,
    flow: Flow,
    barriers: Barriers,
    dt: float,
    steps: int,
    scratch: Singles,
    due: Mask,
) -> None:
    for w in range(len(worlds)):
        if due[w]:
            for s, leak in enumerate(cloud.leaks):
                plume, own = cloud.plumes[w, s], cloud.filaments[w, s]
                key = branch(branch(worlds[w].key, _WANDER), s)
                for _ in range(steps):
                    plume.steps += 1
                    _release(leak, plume, own, places[w, s], dt, scratch[_SECONDS])
                    _draw_walks(branch(key, plume.steps), plume.live, scratch)
                    _look_up_wind(flow, w, plume.live, own, scratch)
                    _rise_and_grow(cloud, leak, plume.live, own, scratch)
                    leaving = _move(barriers, leak, plume.live, own, scratch)
                    plume.vented += remove_off_table(plume, own, barriers.layout, leaving)


@inline
def _release(
    leak: Leak, plume: Plume, own: Singles, place: Floats, dt: float, seconds: Singles
) -> None:
    """Also says for how many `seconds` each filament is to travel in this step."""
    plume.owed += leak.filaments_per_s * dt
    _retire(leak, plume, own, int(plume.owed))
    for first in range(0, plume.live, WIDTH):
        store(seconds, first, spread(dt))
    while plume.owed >= 1:
        k = plume.live
        plume.owed, plume.released, plume.live = plume.owed - 1, plume.released + 1, k + 1
        own[X, k], own[Y, k], own[Z, k] = place[0], place[1], leak.height
        own[VARIANCE, k] = leak.variance
        # Each has travelled since its own moment in the step, or they would leave in clumps.
        seconds[k] = plume.owed / leak.filaments_per_s


@inline
def _retire(leak: Leak, plume: Plume, own: Singles, newcomers: int) -> None:
    """Those that are too faint, and as many more as must make room. The oldest are the faintest."""
    count = max(0, plume.live + newcomers - leak.capacity)
    while count < plume.live and own[VARIANCE, count] > leak.faint_variance:
        count += 1
    if count:
        plume.retired += count
        plume.live -= count
        for row in range(len(own)):
            _close_up(own[row], 0, count, plume.live)
            own[row, plume.live : plume.live + count] = 0


@inline
def _close_up(row: Singles, to: int, start: int, count: int) -> None:
    whole = count - count % WIDTH
    for k in range(0, whole, WIDTH):
        store(row, to + k, load(row, start + k))
    for k in range(whole, count):
        row[to + k] = row[start + k]


@inline
def _draw_walks(key: int, live: int, scratch: Singles) -> None:
    xs, ys, zs = scratch[_WALK + X], scratch[_WALK + Y], scratch[_WALK + Z]
    for k in range(live):
        xs[k], ys[k], zs[k] = three_steps(branch(key, k))


@inline
def _look_up_wind(flow: Flow, w: int, live: int, own: Singles, scratch: Singles) -> None:
    xs, ys, zs = scratch[_WIND + X], scratch[_WIND + Y], scratch[_WIND + Z]
    if flow.velocity[0].size == 3:
        xs[:live], ys[:live], zs[:live] = wind_at(flow, w, 0.0, 0.0, 0.0)
    else:
        for k in range(live):
            xs[k], ys[k], zs[k] = wind_at(flow, w, own[X, k], own[Y, k], own[Z, k])


@inline
def _run(leak: Leak, scratch: Singles, axis: int, first: int) -> Lanes:
    seconds = load(scratch[_SECONDS], first)
    walk = math.sqrt(2 * leak.diffusivity * seconds) * load(scratch[_WALK + axis], first)
    return walk + seconds * load(scratch[_WIND + axis], first)


@inline
def _rise_and_grow(cloud: Cloud, leak: Leak, live: int, own: Singles, scratch: Singles) -> None:
    for first in range(0, live, WIDTH):
        seconds, variance = load(scratch[_SECONDS], first), load(own[VARIANCE], first)
        rise = min(max(leak.lift / math.sqrt(variance), -cloud.max_rise), cloud.max_rise)
        z = abs(load(own[Z], first) + _run(leak, scratch, Z, first) + rise * seconds)
        kept = lane_numbers() < live - first
        store(own[Z], first, choose(kept, max(min(z, 2 * cloud.ceiling - z), 0.0), 0))
        store(own[VARIANCE], first, choose(kept, variance + leak.growth * seconds, 0))


@inline
def _move(barriers: Barriers, leak: Leak, live: int, own: Singles, scratch: Singles) -> int:
    """Returns a place before which no filament has left the table."""
    leaving = live
    bounce = _LONGEST_STRIDE * math.sqrt(2 * leak.diffusivity * scratch[_SECONDS, 0])
    for first in range(0, live, WIDTH):
        runs = _run(leak, scratch, X, first), _run(leak, scratch, Y, first)
        kept = lane_numbers() < live - first
        x, y = slide(barriers, Move(load(own[X], first), load(own[Y], first), *runs), kept, bounce)
        store(own[X], first, choose(kept, x, 0))
        store(own[Y], first, choose(kept, y, 0))
        if bits(kept & (edge_gap(barriers.layout, x, y) < 0)):
            leaving = min(leaving, first)
    return leaving


@inline
def remove_off_table(plume: Plume, own: Singles, layout: Layout, start: int) -> int:
    """Close the gaps that they leave, from `start` on, and say how many they were."""
    before, live, unmoved = plume.live, start, start
    for first in range(start, before, WIDTH):
        gone = bits(edge_gap(layout, load(own[X], first), load(own[Y], first)) < 0)
        while gone:
            k = first + lowest_bit(gone)
            for row in range(len(own)):
                _close_up(own[row], live, unmoved, k - unmoved)
            live, unmoved = live + k - unmoved, k + 1
            gone &= gone - 1
    plume.live = live + before - unmoved
    for row in range(len(own)):
        _close_up(own[row], live, unmoved, before - unmoved)
        own[row, plume.live : before] = 0
    return before - plume.live
