"""Pictures a world as a scene."""

import shapely

from mrtable.games.simulation import Simulation
from mrtable.mr_core.files.scenario import MATERIALS
from mrtable.mr_core.geometry.shapes import building_height, outline_of, wall_stretches
from mrtable.mr_core.records import values_of
from mrtable.mr_core.scene import Backdrop, Ball, RobotFigure, Scene, Solid, Zone
from mrtable.mr_core.world.bodies import corners_of
from mrtable.mr_core.world.entities import TRACKED
from mrtable.mr_core.world.layer import Sketch


class SceneMaker:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self._state = simulation, simulation.state
        self._backdrop: Backdrop | None = None

    def scene(self, world: int = 0) -> Scene:
        state, scenario = self._state, self._state.scenario
        sketch = Sketch()
        for layer in self._simulation.layers:
            layer.draw(world, sketch)
        if self._backdrop is None or list(self._backdrop.zones) != sketch.zones:
            self._backdrop = self._new_backdrop(sketch.zones)
        tick = int(state.worlds["tick"][world])
        debris, bodies = len(scenario.debris), state.bodies[world]
        has_score = scenario.game != "free"
        return Scene(
            time_s=tick * scenario.tick_s,
            seconds_left=max(0, scenario.ticks - tick) * scenario.tick_s,
            backdrop=self._backdrop,
            fields=tuple(sketch.fields),
            debris=tuple(
                Solid(outline, MATERIALS[material], top)
                for outline, material, top in zip(
                    corners_of(bodies[:debris]),
                    bodies["material"].tolist(),
                    bodies["top"].tolist(),
                    strict=False,
                )
            ),
            balls=tuple(Ball(*ball) for ball in values_of(bodies[debris:], "x", "y", "reach")),
            tokens=tuple(sketch.tokens),
            robots=self._figures(world),
            wind=sketch.wind,
            wind_range=sketch.wind_range,
            score=dict(zip(scenario.teams, state.score[world].tolist(), strict=True))
            if has_score
            else {},
            status=sketch.status,
        )

    def _figures(self, world: int) -> tuple[RobotFigure, ...]:
        keys = ("x", "y", "heading", "radius", "source", "active", "lost")
        footing, entries = self._state.footing, self._state.scenario.robots
        trapped = [False] * len(entries) if footing is None else footing["trapped"][world].tolist()
        return tuple(
            RobotFigure(
                entry.id,
                x,
                y,
                heading,
                radius,
                entry.team,
                entry.role,
                physical=source == TRACKED,
                status="lost" if lost else "down" if not active else "trapped" if held else "ok",
            )
            for entry, held, (x, y, heading, radius, source, active, lost) in zip(
                entries,
                trapped,
                values_of(self._state.robots[world], *keys),
                strict=True,
            )
        )

    def _new_backdrop(self, zones: list[Zone]) -> Backdrop:
        scenario = self._state.scenario
        return Backdrop(
            size=scenario.table.size,
            walls=tuple(
                Solid(piece.outline(), piece.material, piece.height)
                for wall in scenario.walls
                for piece in wall_stretches(wall)
            ),
            buildings=tuple(
                Solid(outline_of(shapely.Polygon(b.outline)), b.material, building_height(b))
                for b in scenario.buildings
            ),
            zones=tuple(zones),
        )
