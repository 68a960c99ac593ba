"""Which marks each robot sees, and where."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mrtable.mr_core.geometry.walls import Layout, in_sight
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.records import Batch, Floats, Rows, Singles
from mrtable.mr_core.views.eyes import Eye
from mrtable.mr_core.views.scan import seen_from
from mrtable.mr_core.world.entities import Body, Mark, Robot

SLOT = ("seen", "ahead", "left", "value")
"""The columns of one sighting. An empty slot is all zeros."""
_WIDTH = len(SLOT)

Indices = NDArray[np.int16]


class Look(NamedTuple):
    column: int
    sight: float
    per_metre: float
    at_robots: bool


@kernel
def look(
    eyes: Batch[Eye],
    robots: Batch[Robot],
    marks: Batch[Mark],
    layout: Layout,
    how: Look,
    out: Singles,
    which: Indices,
    scratch: Floats,
) -> None:
    """Fill as many slots as `which` has with the nearest marks in sight; -1 ends the list."""
    slots = which.shape[2]
    for w in range(len(robots)):
        for r, robot in enumerate(robots[w]):
            found = which[w, r]
            count = _find_nearest(robot, r, marks[w], layout, how, found, scratch)
            out[w, r, how.column + _WIDTH * count : how.column + _WIDTH * slots] = 0
            found[count:] = -1
            for slot in range(count):
                mark = marks[w, found[slot]]
                value = 1.0 * (mark.value == robot.team) if how.at_robots else mark.value
                column = how.column + _WIDTH * slot
                _write(eyes[w, r], mark, value, how.per_metre, out[w, r], column)


@kernel
def tell(eyes: Batch[Eye], marks: Batch[Mark], how: Look, out: Singles, which: Indices) -> None:
    """Give each robot its own mark, wherever that is."""
    for w in range(len(eyes)):
        for r, mark in enumerate(marks[w]):
            which[w, r, 0] = r if mark.present else -1
            if mark.present:
                _write(eyes[w, r], mark, mark.value, how.per_metre, out[w, r], how.column)
            else:
                out[w, r, how.column : how.column + _WIDTH] = 0


@inline
def _find_nearest(
    robot: Robot,
    row: int,
    marks: Rows[Mark],
    layout: Layout,
    how: Look,
    found: Indices,
    squared: Floats,
) -> int:
    """An insertion sort, which asks about walls only for a mark that would make the list."""
    count, furthest = 0, how.sight**2
    for index, mark in enumerate(marks):
        distance = (mark.x - robot.x) ** 2 + (mark.y - robot.y) ** 2
        if distance >= furthest or not mark.present or (how.at_robots and index == row):
            continue
        if in_sight(layout, robot.x, robot.y, mark.x, mark.y, mark.building):
            count = min(count + 1, len(found))
            slot = count - 1
            while slot > 0 and squared[slot - 1] > distance:
                squared[slot], found[slot] = squared[slot - 1], found[slot - 1]
                slot -= 1
            squared[slot], found[slot] = distance, index
            if count == len(found):
                furthest = squared[count - 1]
    return count


@inline
def _write(eye: Eye, mark: Mark, value: float, per_metre: float, out: Singles, column: int) -> None:
    ahead, left = seen_from(eye, mark.x, mark.y)
    out[column] = 1.0
    out[column + 1] = ahead * per_metre
    out[column + 2] = left * per_metre
    out[column + 3] = value


@kernel
def mark_robots(robots: Batch[Robot], marks: Batch[Mark]) -> None:
    for w in range(len(robots)):
        for r, robot in enumerate(robots[w]):
            mark = marks[w, r]
            mark.x, mark.y, mark.value = robot.x, robot.y, robot.team


@kernel
def mark_bodies(bodies: Batch[Body], first: int, marks: Batch[Mark]) -> None:
    for w in range(len(bodies)):
        for index, mark in enumerate(marks[w]):
            mark.x, mark.y = bodies[w, first + index].x, bodies[w, first + index].y
