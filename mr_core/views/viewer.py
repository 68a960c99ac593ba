"""Makes `View` objects, for agents, from the generator's rows."""

import math
from collections.abc import Iterator

import numpy as np

from mrtable.mr_core.geometry.shapes import wall_stretches
from mrtable.mr_core.pose import Pose
from mrtable.mr_core.vector import Sighting
from mrtable.mr_core.views.generator import Generator
from mrtable.mr_core.views.sight import SLOT
from mrtable.mr_core.views.view import TableMap, View
from mrtable.mr_core.world.state import State

AMBIENT_C = 20.0
BACKGROUND_SV_H = 1e-7

# What the sensors read in a scenario without the hazard, so that one agent runs anywhere.
_CALM = {"temp": AMBIENT_C, "gas": 0.0, "rad": BACKGROUND_SV_H, "dose": 0.0}


class Viewer:
    def __init__(self, state: State) -> None:
        scenario = state.scenario
        self._state = state
        self._generator = Generator(state, slots=None)
        self._rows = np.zeros((*state.robots.shape, self._generator.size), np.float32)
        walls = [piece.outline() for wall in scenario.walls for piece in wall_stretches(wall)]
        self._map = TableMap(
            size=scenario.table.size,
            solids=(*walls, *(building.outline for building in scenario.buildings)),
            refuges=tuple(refuge.at for refuge in scenario.refuges),
            kinds=tuple(self._generator.kinds),
            actions=tuple(state.actions),
        )

    def views(self, world: int = 0) -> list[View]:
        """In the order of the scenario's robots."""
        self._generator.write(self._rows, self._state.everywhere)
        return [self._view(world, row) for row in range(self._state.robots.shape[1])]

    def _view(self, world: int, row: int) -> View:
        state, columns = self._state, self._generator.columns
        scenario = state.scenario
        robot = scenario.robots[row]
        numbers = self._rows[world, row].tolist()
        tick = int(state.worlds["tick"][world])
        ranges = numbers[columns["scan"]] if "scan" in columns else []
        readings = {
            name: reading.values.item(world, row) for name, reading in state.readings.items()
        }
        return View(
            id=robot.id,
            team=robot.team,
            role=robot.role,
            radius=state.profiles[row].radius,
            sight=scenario.senses.sight,
            time=tick * scenario.tick_s,
            seconds_left=(scenario.ticks - tick) * scenario.tick_s,
            pose=self._pose(numbers[columns["pose"]]) if "pose" in columns else None,
            wheels=tuple(numbers[columns["wheels"]]),
            sightings=tuple(sorted(self._sightings(world, row, numbers), key=lambda s: s.distance)),
            scan=tuple([share * scenario.senses.range for share in ranges]),
            readings=_CALM | readings,
            actions=tuple(name for name, a in state.actions.items() if a.allowed[world, row]),
            map=self._map,
        )

    def _pose(self, numbers: list[float]) -> Pose:
        x, y, forward_x, forward_y = numbers
        metres = self._generator.diagonal
        return Pose(x * metres, y * metres, math.atan2(forward_y, forward_x))

    def _sightings(self, world: int, row: int, numbers: list[float]) -> Iterator[Sighting]:
        generator, robots = self._generator, self._state.scenario.robots
        metres = generator.diagonal
        for kind, which in generator.which.items():
            column, names = generator.columns[kind].start, generator.kinds[kind].names
            for index in which[world, row].tolist():
                if index < 0:
                    break
                _, ahead, left, value = numbers[column : column + len(SLOT)]
                column += len(SLOT)
                identity = robots[index].id if kind == "robot" else index
                name = names[index] if names else ""
                yield Sighting(ahead * metres, left * metres, kind, identity, value, name)
