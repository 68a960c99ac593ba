"""Which marks each robot sees, and where."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mrtable.mr_core.geometry.walls import Layout, in_sight
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.records import Batch, Floats, Ints, Rows, Singles
from mrtable.mr_core.views.eyes import Eye
from mrtable.mr_core.world.entities import Body, Mark, Robot
from mrtable.mr_core.world.veil import GLOWING_DEPTH, REFLECTING_DEPTH, Veil, optical_depth, showing

SLOT = ("seen", "ahead", "left", "value")
"""The columns of one sighting. An empty slot is all zeros."""
_WIDTH = len(SLOT)

Indices = NDArray[np.int16]


class Look(NamedTuple):
    column: int
    sight: float
    per_metre: float
    at_robots: bool
    glowing: bool


@kernel
def look(
    eyes: Batch[Eye],
    robots: Batch[Robot],
    marks: Batch[Mark],
    layout: Layout,
    veil: Veil | None,
    clear: Floats,
    how: Look,
    which: Indices,
    scratch: Floats,
    out: Singles,
    worlds: Ints,
) -> None:
    """Fill as many slots as `which` has with the nearest marks in sight; -1 ends the list."""
    slots = which.shape[2]
    for w in worlds:
        for r, robot in enumerate(robots[w]):
            found = which[w, r]
            seen = _find_in_line(robot, eyes[w, r], r, marks[w], layout, how, scratch)
            count = 0
            for _ in range(seen):
                found[count] = _take_nearest(scratch, seen)
                if veil is None:
                    count += 1
                else:
                    mark = marks[w, found[count]]
                    count += _shows_through(veil, clear[w, r], w, r, robot, mark, how)
                if count == slots:
                    break
            # No branch and no slice here: either costs more than the looking.
            for slot in range(slots):
                is_seen = slot < count
                found[slot] = found[slot] if is_seen else -1
                mark = marks[w, max(found[slot], 0)]
                value = 1.0 * (mark.value == robot.team) if how.at_robots else mark.value
                _write(eyes[w, r], mark, value, is_seen, how, out[w, r], slot)


@kernel
def tell(
    eyes: Batch[Eye], marks: Batch[Mark], how: Look, which: Indices, out: Singles, worlds: Ints
) -> None:
    """Give each robot its own mark, wherever that is."""
    for w in worlds:
        for r, mark in enumerate(marks[w]):
            which[w, r, 0] = r if mark.present else -1
            _write(eyes[w, r], mark, mark.value, mark.present, how, out[w, r], 0)


@inline
def _find_in_line(
    robot: Robot,
    eye: Eye,
    row: int,
    marks: Rows[Mark],
    layout: Layout,
    how: Look,
    scratch: Floats,
) -> int:
    """Filters without branches, which would be guessed wrongly half of the time."""
    indices, squared = scratch[0], scratch[1]
    near, own = 0, row if how.at_robots else -1
    for index, mark in enumerate(marks):
        indices[near], squared[near] = index, (mark.x - eye.x) ** 2 + (mark.y - eye.y) ** 2
        near += (squared[near] < how.sight**2) & mark.present & (index != own)
    seen = 0
    for k in range(near):
        mark = marks[int(indices[k])]
        indices[seen], squared[seen] = indices[k], squared[k]
        seen += in_sight(layout, robot.x, robot.y, mark.x, mark.y, mark.building)
    return seen


@inline
def _take_nearest(scratch: Floats, seen: int) -> int:
    indices, squared, nearest = scratch[0], scratch[1], 0
    for k in range(1, seen):
        nearest = k if squared[k] < squared[nearest] else nearest
    squared[nearest] = math.inf
    return int(indices[nearest])


@inline
def _shows_through(
    veil: Veil, clear: float, w: int, r: int, robot: Robot, mark: Mark, how: Look
) -> bool:
    run = complex(mark.x - robot.x, mark.y - robot.y)
    squared = run.real**2 + run.imag**2
    share = veil.keenness[w, r] * (1.0 if how.glowing else showing(veil, w, mark.x, mark.y))
    if share < 1 and squared >= (share * how.sight) ** 2:
        return False
    if squared <= clear**2:
        return True
    depth = optical_depth(veil, w, robot.x, robot.y, run, math.sqrt(squared))
    return depth <= (GLOWING_DEPTH if how.glowing else REFLECTING_DEPTH)


@inline
def _write(
    eye: Eye, mark: Mark, value: float, is_seen: bool, how: Look, out: Singles, slot: int
) -> None:
    run_x, run_y = (mark.x - eye.x) * how.per_metre, (mark.y - eye.y) * how.per_metre
    column = how.column + _WIDTH * slot
    out[column] = is_seen
    out[column + 1] = run_x * eye.forward_x + run_y * eye.forward_y if is_seen else 0.0
    out[column + 2] = run_y * eye.forward_x - run_x * eye.forward_y if is_seen else 0.0
    out[column + 3] = value if is_seen else 0.0


@kernel
def mark_robots(robots: Batch[Robot], marks: Batch[Mark], worlds: Ints) -> None:
    for w in worlds:
        for r, robot in enumerate(robots[w]):
            mark = marks[w, r]
            mark.x, mark.y, mark.value = robot.x, robot.y, robot.team


@kernel
def mark_bodies(bodies: Batch[Body], first: int, marks: Batch[Mark], worlds: Ints) -> None:
    for w in worlds:
        for index, mark in enumerate(marks[w]):
            mark.x, mark.y = bodies[w, first + index].x, bodies[w, first + index].y
