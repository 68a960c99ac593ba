"""Builds a scenario in a PyBullet client, with the settings that work at table scale."""

import math
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

from mrtable.mr_core.files.scenario import BallEntry, Debris, Scenario
from mrtable.mr_core.geometry.shapes import debris_section
from mrtable.mr_core.records import values_of
from mrtable.mr_core.world.bodies import BALL_MASS, Support, debris_mass, supports
from mrtable.mr_core.world.entities import ON_THE_TABLE
from mrtable.mr_core.world.state import State
from mrtable.physics.engines import contact
from mrtable.physics.engines.bullet_module import pybullet

UNITS = 10.0
"""Per metre. At true scale hulls float and slow balls stop bouncing; at 100, stacks fall."""
ROBOT_HEIGHT = 0.025
UPRIGHT = (0.0, 0.0, 0.0, 1.0)

_SUBSTEP_HZ = 240
_MOST_LOAD = 20  # In a piece's own masses.
_LEAST_MASS = 0.01
_BORDER = 0.5  # Thickness and height of the floor and of the walls round the table.
_ROBOT_INERTIA = 2e-3  # Large and equal, or contacts tip the cylinder over.


class BulletWorld:
    """One client. A fresh one repeats a run bit for bit, which a restored one does not."""

    def __init__(self, state: State, world: int) -> None:
        scenario = state.scenario
        self.client: int = pybullet.connect(pybullet.DIRECT)
        weakref.finalize(self, pybullet.disconnect, self.client)
        self.substeps = math.ceil(_SUBSTEP_HZ * scenario.tick_s)
        self.substep_s = scenario.tick_s / self.substeps
        pybullet.setGravity(0, 0, -contact.GRAVITY * UNITS, physicsClientId=self.client)
        pybullet.setPhysicsEngineParameter(
            fixedTimeStep=self.substep_s,
            numSolverIterations=20,
            warmStartingFactor=0.85,
            restitutionVelocityThreshold=0.01 * UNITS,
            deterministicOverlappingPairs=1,
            physicsClientId=self.client,
        )
        self._floor = self._add_surroundings(state)
        under = supports(scenario)
        self.bodies = [
            self._add_debris(debris, support.height, mass)
            for debris, support, mass in zip(
                scenario.debris, under, _masses(scenario, under), strict=True
            )
        ] + [self._add_ball(ball) for ball in scenario.balls]
        places = values_of(state.robots[world], "proxy_x", "proxy_y", "radius")
        self.proxies = [self._add_proxy(*place) for place in places]

    def _add_surroundings(self, state: State) -> int:
        half_x, half_y, thick = state.layout.half_width, state.layout.half_height, _BORDER
        keys = ["x", "y", "along_x", "along_y", "half_length", "half_thickness", "height"]
        walls = values_of(state.layout.walls, *keys)
        for side in (-1, 1):
            walls.append((side * (half_x + thick), 0, 0, 1, half_y + 2 * thick, thick, thick))
            walls.append((0, side * (half_y + thick), 1, 0, half_x + 2 * thick, thick, thick))
        for x, y, along_x, along_y, half_length, half_thickness, height in walls:
            shape = self._box(half_length, half_thickness, height / 2)
            angle = math.atan2(along_y, along_x)
            self._add(shape, 0, (x, y, height / 2), angle, lateralFriction=0, restitution=1)
        floor = self._box(half_x + thick, half_y + thick, thick)
        return self._add(floor, 0, (0, 0, -thick), 0, lateralFriction=1, restitution=0)

    def _add_debris(self, debris: Debris, base: float, mass: float) -> int:
        if debris.sides == 4:
            shape = self._box(*(side / 2 for side in debris.size))
        else:
            shape = self._shape(pybullet.GEOM_MESH, vertices=(prism(debris) * UNITS).tolist())
        return self._add(
            shape,
            mass,
            (*debris.at, base + debris.size[2] / 2),
            debris.angle,
            lateralFriction=contact.FLOOR_FRICTION,
            restitution=contact.BOUNCE_OFF_DEBRIS / contact.BOUNCE_OFF_WALL,
            frictionAnchor=1,
            collisionMargin=1e-4 * UNITS,
        )

    def _add_ball(self, ball: BallEntry) -> int:
        # It slides without friction, so that its drag alone says how far it goes.
        return self._add(
            self._shape(pybullet.GEOM_SPHERE, radius=ball.radius * UNITS),
            BALL_MASS,
            (*ball.at, ball.radius),
            0,
            lateralFriction=0,
            restitution=contact.BOUNCE_OFF_WALL,
            linearDamping=1 - math.exp(-contact.BALL_DRAG_PER_S),
            contactProcessingThreshold=0,
        )

    def _add_proxy(self, x: float, y: float, radius: float) -> int:
        shape = self._shape(
            pybullet.GEOM_CYLINDER, radius=radius * UNITS, height=ROBOT_HEIGHT * UNITS
        )
        proxy = self._add(
            shape,
            contact.ROBOT_MASS,
            (x, y, ROBOT_HEIGHT / 2),
            0,
            lateralFriction=0,
            restitution=contact.BOUNCE_OFF_ROBOT / contact.BOUNCE_OFF_WALL,
            mass=contact.ROBOT_MASS,  # Setting an inertia without it zeroes the mass.
            localInertiaDiagonal=[_ROBOT_INERTIA * UNITS**2] * 3,
        )
        pybullet.setCollisionFilterPair(proxy, self._floor, -1, -1, 0, physicsClientId=self.client)
        return proxy

    def _box(self, *half_sides: float) -> int:
        return self._shape(pybullet.GEOM_BOX, halfExtents=[half * UNITS for half in half_sides])

    def _shape(self, kind: int, **sizes: Any) -> int:
        return int(pybullet.createCollisionShape(kind, physicsClientId=self.client, **sizes))

    def _add(
        self, shape: int, kilograms: float, at: Sequence[float], angle: float, **dynamics: Any
    ) -> int:
        body: int = pybullet.createMultiBody(
            kilograms,
            shape,
            basePosition=[part * UNITS for part in at],
            baseOrientation=(0, 0, math.sin(angle / 2), math.cos(angle / 2)),
            useMaximalCoordinates=True,
            physicsClientId=self.client,
        )
        dynamics = {"linearDamping": 0, "angularDamping": 0} | dynamics
        pybullet.changeDynamics(body, -1, physicsClientId=self.client, **dynamics)
        return body


def _masses(scenario: Scenario, under: list[Support]) -> list[float]:
    """The solver lets a light piece be crushed by a robot or its load, so it is made heavier."""
    masses = [debris_mass(debris) for debris in scenario.debris]
    loads = list(masses)
    for row, support in reversed(list(enumerate(under))):
        masses[row] = max(masses[row], loads[row] / _MOST_LOAD, _LEAST_MASS)
        if support.piece != ON_THE_TABLE:
            loads[support.piece] += loads[row]
    return masses


def prism(debris: Debris) -> Any:
    """Its corners round its own centre: the bottom ring, then the top."""
    section, half = debris_section(debris), debris.size[2] / 2
    return np.vstack([np.insert(section, 2, z, axis=1) for z in (-half, half)])
