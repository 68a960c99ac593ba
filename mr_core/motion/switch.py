"""The switch: actions stay in the orders for the rules, and wheels pass through the filter.

What it leaves in `wheel_left` and `wheel_right` is all that a link or the drive model ever gets.
"""

from mrtable.mr_core.geometry.walls import Layout
from mrtable.mr_core.kernels import inline, is_finite, kernel
from mrtable.mr_core.motion.braking import filter_wheels
from mrtable.mr_core.motion.drive import run_motors
from mrtable.mr_core.motion.footing import feel
from mrtable.mr_core.records import Batch, Rows, Singles
from mrtable.mr_core.world.entities import NO_ACTION, Body, Footing, Order, Robot, World

_FURTHEST_AIM = 15.0  # Across the largest table.


@kernel
def switch(
    worlds: Rows[World],
    robots: Batch[Robot],
    orders: Batch[Order],
    bodies: Batch[Body],
    travel: Singles,
    layout: Layout,
    dt: float,
    footing: Batch[Footing] | None,
) -> None:
    """Without a footing, the branches that need one are not even compiled."""
    for w in range(len(worlds)):
        world = worlds[w]
        for r, robot in enumerate(robots[w]):
            order = orders[w, r]
            may_act = robot.active and not robot.lost and not world.stop_all
            if footing is not None:
                may_act &= not footing[w, r].cut_off
            obeyed = _make_safe(order, may_act)
            left, right = order.left, order.right
            if footing is not None and obeyed:
                left, right = feel(robot, footing[w, r], left, right)
            robot.wheel_left, robot.wheel_right = left, right
            filter_wheels(robots[w], r, layout, bodies[w], travel[w], world.tick, dt)
        for r, robot in enumerate(robots[w]):
            run_motors(robot, travel[w], world.tick, r, dt)


@inline
def _make_safe(order: Order, may_act: bool) -> bool:
    """A command with any part that is not finite cannot be trusted at all, so it is a stop."""
    wheels_finite = is_finite(order.left) and is_finite(order.right)
    aim_finite = is_finite(order.aim_ahead) and is_finite(order.aim_left)
    if may_act and wheels_finite and aim_finite:
        order.left, order.right = _clamp(order.left, 1.0), _clamp(order.right, 1.0)
        order.aim_ahead = _clamp(order.aim_ahead, _FURTHEST_AIM)
        order.aim_left = _clamp(order.aim_left, _FURTHEST_AIM)
        return True
    order.left = order.right = order.aim_ahead = order.aim_left = 0.0
    order.action = NO_ACTION
    return False


@inline
def _clamp(value: float, most: float) -> float:
    return min(max(value, -most), most)
