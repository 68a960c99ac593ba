"""One world that takes its inputs as records: the form in which a live table runs."""

import numpy as np

from mrtable.games.simulation import Simulation
from mrtable.mr_core.command import Command
from mrtable.mr_core.motion.tracking import take_fixes
from mrtable.mr_core.ports import Wheels
from mrtable.mr_core.records import values_of
from mrtable.mr_core.vector import Vector
from mrtable.mr_core.world.entities import NO_ACTION, SOURCES, TRACKED
from mrtable.mr_core.world.inputs import Inputs

_STOP = Command()
_NO_AIM = Vector(0.0, 0.0)


class Table:
    def __init__(self, simulation: Simulation) -> None:
        self.simulation, self.state = simulation, simulation.state
        self.ids = [robot.id for robot in simulation.scenario.robots]
        self._robots = self.state.robots[0]

    @property
    def tick(self) -> int:
        return int(self.state.worlds["tick"][0])

    @property
    def finished(self) -> bool:
        return bool(self.state.worlds["over"][0]) or self.tick >= self.state.scenario.ticks

    def step(self, inputs: Inputs) -> None:
        """A live run makes these two calls itself, with the link and the camera between them."""
        self.switch(inputs)
        self.advance(inputs)

    def switch(self, inputs: Inputs) -> dict[int, Wheels]:
        """Take the commands and changes of source, and return each robot's safe wheels."""
        for robot_id, source in inputs.sources.items():
            self._set_source(self.ids.index(robot_id), SOURCES.index(source))
        self.state.worlds["stop_all"][0] = inputs.stop_all
        self.state.orders[0] = [self._order(inputs.commands.get(i, _STOP)) for i in self.ids]
        self.simulation.switch()
        return dict(
            zip(self.ids, values_of(self._robots, "wheel_left", "wheel_right"), strict=True)
        )

    def advance(self, inputs: Inputs) -> None:
        """Take the camera's fixes and run the world to the next view."""
        fixes = np.full((len(self.ids), 4), np.nan)
        for row, robot_id in enumerate(self.ids):
            if fix := inputs.fixes.get(robot_id):
                fixes[row] = fix.x, fix.y, fix.heading, fix.age_s
        take_fixes(self._robots, fixes, self.state.scenario.tick_s)
        self.simulation.advance()

    def _order(self, command: Command) -> tuple[float, float, int, float, float]:
        action, aim = self.state.actions.get(command.action or ""), command.aim or _NO_AIM
        return (
            command.left,
            command.right,
            action.code if action else NO_ACTION,
            aim.ahead,
            aim.left,
        )

    def _set_source(self, row: int, source: int) -> None:
        robots = self._robots
        if robots["source"][row] != source:
            # A robot that has just become tracked is lost until the camera reports it.
            robots["source"][row], robots["lost"][row] = source, source == TRACKED
            robots["unseen_s"][row] = np.inf if source == TRACKED else 0
            robots["pose_age"][row] = 0
