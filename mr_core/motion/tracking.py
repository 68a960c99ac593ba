"""Takes the camera's poses into the state, and notices robots that it has lost."""

from mrtable.mr_core.kernels import is_finite, kernel
from mrtable.mr_core.motion.drive import set_pose
from mrtable.mr_core.records import Floats, Rows
from mrtable.mr_core.world.entities import TRACKED, Robot

LOST_AFTER_S = 0.15
"""Long enough for one dropped frame at 15 frames a second. A lost robot is told to stop."""
MAX_POSE_AGE_S = 0.6


@kernel
def take_fixes(robots: Rows[Robot], fixes: Floats, dt: float) -> None:
    """`fixes` has x, y, heading and age for each robot of one world; NaN where it was not seen."""
    for r, robot in enumerate(robots):
        x, y, heading, age = fixes[r, 0], fixes[r, 1], fixes[r, 2], fixes[r, 3]
        if robot.source != TRACKED:
            continue
        if is_finite(x + y + heading + age):
            set_pose(robot, x, y, heading)
            robot.pose_age, robot.unseen_s = max(age, 0.0), 0.0
        else:
            robot.pose_age += dt
            robot.unseen_s += dt
        robot.lost = robot.unseen_s > LOST_AFTER_S or robot.pose_age > MAX_POSE_AGE_S
        robot.pose_age = min(robot.pose_age, MAX_POSE_AGE_S)
