"""The PyBullet container: debris has height, topples and piles up."""

from typing import Any

import numpy as np
import shapely

from mrtable.mr_core.geometry.hulls import MAX_CORNERS, set_hull
from mrtable.mr_core.geometry.shapes import outline_of
from mrtable.mr_core.geometry.walls import Layout
from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.records import Floats, Ints, Rows
from mrtable.mr_core.world.bodies import hulls_of
from mrtable.mr_core.world.entities import Body, Robot
from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import State
from mrtable.physics.engines.bullet_module import pybullet
from mrtable.physics.engines.bullet_world import ROBOT_HEIGHT, UNITS, UPRIGHT, BulletWorld, prism
from mrtable.physics.engines.contact import GRAVITY, aim_proxy, settle_proxy

_GHOST_HEIGHT = 2.0  # Ghosts wait up here, above everything.
_HELD = 1e-5
_MOST_MAKING_UP = 0.04  # Metres a second. More would crush debris against walls.
_MOTION = ["x", "y", "vx", "vy"]
_STILL = 1e-4  # A pose that changed less, in Bullet's units, keeps its outline.


class BulletEngine(Layer):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._containers: dict[int, _Container] = {}

    def reset(self, fresh: Ints) -> None:
        for world in fresh.tolist():
            self._containers[world] = _Container(self.state, world)

    def step(self) -> None:
        for container in self._containers.values():
            container.step()


class _Container:
    def __init__(self, state: State, world: int) -> None:
        self._bullet = BulletWorld(state, world)
        self._client = self._bullet.client
        self._robots, self._bodies = state.robots[world], state.bodies[world]
        self._layout, self._dt = state.layout, state.scenario.tick_s
        self._prisms = [prism(debris) for debris in state.scenario.debris]
        self._outlined_at = np.full((len(self._prisms), 7), np.inf)
        self._written = np.column_stack([self._bodies[key] for key in _MOTION])
        self._written[:, 2:] = 0
        self._held_back = np.empty(0, np.int64)
        self._runs = np.zeros((len(self._robots), 2))
        self._proxy_poses = self._poses(self._bullet.proxies)

    def step(self) -> None:
        self._adopt_rule_changes()
        _aim_proxies(self._robots, self._bodies, self._layout, self._dt, self._runs)
        starts = np.column_stack([self._robots["proxy_x"], self._robots["proxy_y"]])
        self._lift_and_place(starts)
        self._run_substeps()
        self._proxy_poses = self._poses(self._bullet.proxies)
        reached = self._proxy_poses[:, :2] / UNITS
        self._held_back = np.flatnonzero(abs(starts + self._runs - reached).max(axis=1) > _HELD)
        _settle_proxies(self._robots, self._layout, starts, self._runs, reached)
        self._read_bodies()

    def _run_substeps(self) -> None:
        """Only the wheel filter may slow a robot, so one that pushes makes up what it loses."""
        velocities, step_s = self._proxy_velocities(), self._bullet.substep_s
        pushers = {row: velocities[row][1][:2] for row in self._held_back.tolist()}
        most = _MOST_MAKING_UP * UNITS
        for substep in range(self._bullet.substeps):
            for row, planned in pushers.items():
                proxy, linear, _ = velocities[row]
                now = pybullet.getBasePositionAndOrientation(proxy, self._client)[0]
                for axis, speed in enumerate(planned):
                    behind = self._proxy_poses[row, axis] + speed * substep * step_s - now[axis]
                    linear[axis] = speed + min(max(behind / step_s, -most), most)
            for proxy, linear, angular in velocities:
                pybullet.resetBaseVelocity(proxy, linear, angular, self._client)
            pybullet.stepSimulation(self._client)

    def _poses(self, bodies: list[int]) -> Floats:
        """Position and quaternion of each, in Bullet's units."""
        poses = (pybullet.getBasePositionAndOrientation(body, self._client) for body in bodies)
        return np.array([position + turn for position, turn in poses]).reshape(-1, 7)

    def _adopt_rule_changes(self) -> None:
        """A rule may kick a body or put it somewhere else."""
        wanted = np.column_stack([self._bodies[key] for key in _MOTION])
        for row in np.flatnonzero((wanted != self._written).any(axis=1)):
            body, (x, y, vx, vy) = self._bullet.bodies[row], wanted[row] * UNITS
            (_, _, z), turn = pybullet.getBasePositionAndOrientation(body, self._client)
            pybullet.resetBasePositionAndOrientation(body, (x, y, z), turn, self._client)
            pybullet.resetBaseVelocity(body, (vx, vy, 0), (0, 0, 0), self._client)

    def _proxy_heights(self) -> Floats:
        return np.where(self._robots["ghost"], _GHOST_HEIGHT, ROBOT_HEIGHT / 2) * UNITS

    def _lift_and_place(self, starts: Floats) -> None:
        """Put each proxy where the state says, if it is not there: it is or was a ghost."""
        wanted = np.column_stack([starts * UNITS, self._proxy_heights()])
        misplaced = np.abs(wanted - self._proxy_poses[:, :3]).max(axis=1) > 0.005 * UNITS
        for row in np.flatnonzero(misplaced):
            proxy = self._bullet.proxies[row]
            pybullet.resetBasePositionAndOrientation(proxy, wanted[row], UPRIGHT, self._client)
            self._proxy_poses[row] = (*wanted[row], *UPRIGHT)

    def _proxy_velocities(self) -> list[Any]:
        """Towards the robot's pose, while staying upright and just off the floor."""
        poses = self._proxy_poses
        goals = np.column_stack([self._robots["proxy_x"], self._robots["proxy_y"]]) + self._runs
        linear = (np.column_stack([goals * UNITS, self._proxy_heights()]) - poses[:, :3]) / self._dt
        linear[:, 2] += GRAVITY * UNITS * self._bullet.substep_s
        angular = -2 * poses[:, 3:6] / self._dt
        return list(zip(self._bullet.proxies, linear.tolist(), angular.tolist(), strict=True))

    def _read_bodies(self) -> None:
        poses = self._poses(self._bullet.bodies)
        twists = [pybullet.getBaseVelocity(body, self._client) for body in self._bullet.bodies]
        twists_array = np.array(twists).reshape(-1, 6)
        self._written = np.column_stack([poses[:, :2], twists_array[:, :2]]) / UNITS
        for key, values in zip(_MOTION, self._written.T, strict=True):
            self._bodies[key][:] = values
        self._bodies["spin"][:] = twists_array[:, 5]
        debris = poses[: len(self._prisms)]
        for row in np.flatnonzero(np.abs(debris - self._outlined_at).max(axis=1) > _STILL):
            self._outlined_at[row] = debris[row]
            self._outline(int(row), debris[row])

    def _outline(self, row: int, pose: Floats) -> None:
        """Everything else in the world sees a piece as its outline from above."""
        rotation = np.reshape(pybullet.getMatrixFromQuaternion(pose[3:]), (3, 3))
        corners = self._prisms[row] @ rotation.T + pose[:3] / UNITS
        if rotation[2, 2] > 0.9999:
            outline = corners[: len(corners) // 2, :2].copy()
        else:
            shadow = shapely.MultiPoint(corners[:, :2]).convex_hull.simplify(1e-5)
            outline = np.array(outline_of(shadow)[:MAX_CORNERS])
        set_hull(hulls_of(self._bodies), row, outline)
        self._bodies["reach"][row] = np.hypot(*(outline - pose[:2] / UNITS).T).max()
        self._bodies["top"][row] = corners[:, 2].max()


@kernel
def _aim_proxies(
    robots: Rows[Robot], bodies: Rows[Body], layout: Layout, dt: float, runs: Floats
) -> None:
    for r, robot in enumerate(robots):
        runs[r, 0], runs[r, 1] = aim_proxy(robot, bodies, layout, dt)


@kernel
def _settle_proxies(
    robots: Rows[Robot], layout: Layout, starts: Floats, runs: Floats, reached: Floats
) -> None:
    for r, robot in enumerate(robots):
        if not robot.ghost:
            robot.proxy_x, robot.proxy_y = reached[r, 0], reached[r, 1]
        settle_proxy(robot, layout, starts[r, 0] + runs[r, 0], starts[r, 1] + runs[r, 1])
