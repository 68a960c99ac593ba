"""The tick of a live table. Every rig runs through this one loop."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import structs

from mrtable.agents.crew import Crew
from mrtable.app.live.stopwatch import Stopwatch
from mrtable.games.scenes import SceneMaker
from mrtable.games.table import Table
from mrtable.mr_core.ports import Clock, Request, Screen, Wheels
from mrtable.mr_core.scene import Scene
from mrtable.mr_core.views.viewer import Viewer
from mrtable.mr_core.world.inputs import Inputs

if TYPE_CHECKING:
    from mrtable.app.live.physical import PhysicalRobots

STOPPED_BANNER = "All robots stopped. Press Enter to go on."


class Pacer:
    """Keeps a steady rate on a clock, without hurrying to make up for a long stall."""

    def __init__(self, clock: Clock, period_s: float) -> None:
        self._clock, self._period_s = clock, period_s
        self._due_s = clock.now()
        self.late = 0

    def wait(self) -> None:
        self._due_s += self._period_s
        now_s = self._clock.now()
        self.late += now_s > self._due_s
        self._due_s = max(self._due_s, now_s - self._period_s)
        self._clock.sleep_until(self._due_s)


class Loop:
    """`clocks` starts with the rig's own. An emulated rig in real time adds the wall clock.

    `film` adds the picture just drawn to a video.
    """

    def __init__(
        self,
        table: Table,
        crew: Crew,
        clocks: list[Clock],
        screen: Screen | None,
        physical: "PhysicalRobots | None",
        film: Callable[[], None] | None,
    ) -> None:
        self.table, self.crew, self.screen, self.physical = table, crew, screen, physical
        self.clock, self._film = clocks[0], film
        self.stopwatch = Stopwatch()
        self.stop_all = self.quit = False
        self._viewer, self._scenes = Viewer(table.state), SceneMaker(table.simulation)
        self._faults: list[str] = []
        self._warm_up()
        self.pacers = [Pacer(clock, table.state.scenario.tick_s) for clock in clocks]

    @property
    def finished(self) -> bool:
        return self.quit or self.table.finished

    def tick(self) -> Inputs:
        """Returns all that entered the world, which is enough to repeat the tick."""
        table, physical, lap = self.table, self.physical, self.stopwatch.lap
        self.stopwatch.start()
        views = self._viewer.views()
        lap("views")
        inputs = Inputs(commands=self.crew.answer(views, table.state.actions))
        lap("agents")
        self._take_requests()
        inputs.stop_all = self.stop_all or self.quit
        if physical and table.tick == 0:
            inputs.sources = {member.id: "tracked" for member in physical.fleet.members}
        wheels = table.switch(inputs)
        lap("switch")
        if physical:
            self._send(physical, wheels, inputs.stop_all)
            lap("link")
        self._draw()
        for pacer in self.pacers:
            pacer.wait()
        lap("waiting")
        if physical:
            frame = physical.camera.read(self.clock.now())
            lap("camera")
            inputs.fixes = physical.locate(frame, self.clock.now()) if frame else {}
            lap("tracking")
        table.advance(inputs)
        lap("world")
        return inputs

    def scene(self) -> Scene:
        scene = self._scenes.scene()
        robots = tuple(
            structs.replace(robot, status="error") if robot.id in self.crew.failures else robot
            for robot in scene.robots
        )
        banner = STOPPED_BANNER if self.stop_all else " ".join(self._faults)
        return structs.replace(scene, robots=robots, banner=banner)

    def _warm_up(self) -> None:
        """Nothing may be compiled or first drawn while robots are moving."""
        self.table.step(Inputs())
        self.table.simulation.warm_up()
        self._viewer.views()
        if self.screen:
            self.screen.show(self.scene())

    def _take_requests(self) -> None:
        for request in self.screen.requests() if self.screen else ():
            self.quit |= request is Request.QUIT
            self.stop_all = request is not Request.RESUME

    def _send(self, physical: "PhysicalRobots", wheels: dict[int, Wheels], stop: bool) -> None:
        if stop:
            physical.stop(self.clock.now())
        else:
            physical.drive(wheels, self.clock.now())
        faults = physical.faults()
        for fault in set(faults) - set(self._faults):
            print(fault, file=sys.stderr)
        self._faults = faults

    def _draw(self) -> None:
        if self.screen:
            scene = self.scene()
            self.stopwatch.lap("scene")
            self.screen.show(scene)
            self.stopwatch.lap("drawing")
            if self._film:
                self._film()
                self.stopwatch.lap("video")
