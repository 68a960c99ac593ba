"""How ice, water, wind and the like change a command on its way to the wall filter."""

from mrtable.mr_core.kernels import inline
from mrtable.mr_core.world.entities import Footing, Robot

TURNING_ARM = 3.0
"""In wheel bases. A sideways drift turns a robot downwind at its speed divided by this."""

_AT_REST = 1e-3


@inline
def feel(robot: Robot, footing: Footing, left: float, right: float) -> tuple[float, float]:
    """The wheel commands that act out a robot's footing, given the ones that were asked for."""
    if footing.trapped:
        return 0.0, 0.0
    if max(abs(left), abs(right)) < max(robot.dead_band, _AT_REST):
        return _slide_to_rest(robot, footing)
    ahead = footing.drift_x * robot.forward_x + footing.drift_y * robot.forward_y
    aside = footing.drift_y * robot.forward_x - footing.drift_x * robot.forward_y
    push, turn = ahead / robot.top_speed, aside / (2 * TURNING_ARM * robot.top_speed)
    left = min(max(left * footing.speed * (1 - footing.wander) + push - turn, -1.0), 1.0)
    right = min(max(right * footing.speed * (1 + footing.wander) + push + turn, -1.0), 1.0)
    # The slide goes on from what the filter let through, so a wall takes the momentum away.
    return (
        left + (robot.wheel_left - left) * footing.slide,
        right + (robot.wheel_right - right) * footing.slide,
    )


@inline
def _slide_to_rest(robot: Robot, footing: Footing) -> tuple[float, float]:
    left, right = robot.wheel_left * footing.slide, robot.wheel_right * footing.slide
    if max(abs(left), abs(right)) < max(robot.dead_band, _AT_REST):
        return 0.0, 0.0
    return left, right
