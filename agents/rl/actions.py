"""A policy's actions: their space, their checks, and how they become orders."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.records import Batch, Floats, Ints, Mask, Singles
from mrtable.mr_core.world.entities import NO_ACTION, Order
from mrtable.mr_core.world.state import State

MOVES = {
    "stop": (0.0, 0.0),
    "forward": (1.0, 1.0),
    "creep": (0.3, 0.3),
    "back": (-0.5, -0.5),
    "veer_left": (0.5, 0.7),
    "veer_right": (0.7, 0.5),
    "spin_left": (-0.15, 0.15),
    "spin_right": (0.15, -0.15),
}
TRIGGER = 0.5

_WHEELS = np.array(list(MOVES.values()))


class ContinuousActions:
    """Two wheels, a trigger for each of the game's actions, and an aim if any takes one."""

    def __init__(self, state: State) -> None:
        self._aim_ranges = np.array([action.aim_range for action in state.actions.values()], float)
        aim = ["aim_ahead", "aim_left"] * bool(self._aim_ranges.any())
        self.names = ["left", "right", *state.actions, *aim]
        self.space: spaces.Space[Any] = spaces.Box(-1, 1, (len(self.names),), np.float32)
        self.always_allowed = 0
        """How many columns of a mask come before the game's actions."""

    def checked(self, actions: ArrayLike, rows: int) -> NDArray[Any]:
        array = _as_array(actions, (rows, len(self.names)), "iuf", f"numbers for {self.names}")
        if not np.isfinite(array).all():
            row, column = np.argwhere(~np.isfinite(array))[0]
            raise ValueError(
                f'actions must be finite, but "{self.names[column]}" of row {row} is '
                f"{array[row, column]}. Nothing was stepped."
            )
        if array.dtype != np.float32:
            array = array.clip(-1, 1)
        return np.require(array, np.float32, ["C", "W"])

    def give(self, actions: NDArray[Any], allowed: Mask, orders: Batch[Order]) -> None:
        _give_continuous(actions, allowed, self._aim_ranges, orders)


class DiscreteActions:
    """One of the moves, or one of the game's actions while standing still."""

    def __init__(self, state: State) -> None:
        self.names = [*MOVES, *state.actions]
        self.space: spaces.Space[Any] = spaces.Discrete(len(self.names))
        self.always_allowed = len(MOVES)

    def checked(self, actions: ArrayLike, rows: int) -> NDArray[Any]:
        array = _as_array(actions, (rows,), "iu", "whole numbers")
        if array.min() < 0 or array.max() >= len(self.names):
            row = np.flatnonzero((array < 0) | (array >= len(self.names)))[0]
            raise ValueError(
                f"actions must be from 0 to {len(self.names) - 1}, but row {row} is {array[row]}. "
                "Nothing was stepped."
            )
        return np.require(array, np.int64, ["C", "W"])

    def give(self, actions: NDArray[Any], allowed: Mask, orders: Batch[Order]) -> None:
        _give_discrete(actions, allowed, _WHEELS, orders)


def _as_array(actions: ArrayLike, shape: tuple[int, ...], kinds: str, what: str) -> NDArray[Any]:
    array = np.asarray(actions)
    if array.shape != shape or array.dtype.kind not in kinds:
        raise ValueError(
            f"actions must have shape {shape} and hold {what}, not shape {array.shape} of "
            f"{array.dtype}. Nothing was stepped."
        )
    return array


@kernel
def _give_continuous(
    actions: Singles, allowed: Mask, aim_ranges: Floats, orders: Batch[Order]
) -> None:
    """Of the allowed actions whose trigger is pulled, the one pulled furthest is done."""
    for w in range(len(orders)):
        for r, order in enumerate(orders[w]):
            row = w * orders.shape[1] + r
            order.left, order.right = actions[row, 0], actions[row, 1]
            order.action, aim_range, furthest = NO_ACTION, 0.0, TRIGGER
            for k in range(len(aim_ranges)):
                if allowed[row, k] and actions[row, 2 + k] > furthest:
                    order.action, aim_range, furthest = k + 1, aim_ranges[k], actions[row, 2 + k]
            order.aim_ahead = min(max(actions[row, -2], -1.0), 1.0) * aim_range
            order.aim_left = min(max(actions[row, -1], -1.0), 1.0) * aim_range


@kernel
def _give_discrete(actions: Ints, allowed: Mask, wheels: Floats, orders: Batch[Order]) -> None:
    for w in range(len(orders)):
        for r, order in enumerate(orders[w]):
            row = w * orders.shape[1] + r
            choice = actions[row] if allowed[row, actions[row]] else 0
            move = choice if choice < len(wheels) else 0
            order.left, order.right = wheels[move, 0], wheels[move, 1]
            order.action = max(NO_ACTION, choice - len(wheels) + 1)
