"""The things that a scenario places for robots to see: landmarks, refuges and victims."""

import math

from mrtable.mr_core.records import Ints
from mrtable.mr_core.scene import Token, Zone
from mrtable.mr_core.world.layer import Layer, Sketch
from mrtable.mr_core.world.state import State


class Scenery(Layer):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        scenario = state.scenario
        names = [landmark.name for landmark in scenario.landmarks]
        self._places = {
            "landmark": [landmark.at for landmark in scenario.landmarks],
            "refuge": [refuge.at for refuge in scenario.refuges],
            "victim": [victim.at for victim in scenario.victims],
        }
        for kind, places in self._places.items():
            if places:
                marks = state.add_marks(kind, len(places), names=names * (kind == "landmark"))
                marks["x"][:], marks["y"][:] = zip(*places, strict=True)
        if scenario.victims:
            state.marks["victim"].marks["value"][:] = [v.health for v in scenario.victims]
        self._starts = [
            (state.marks[kind].marks, state.marks[kind].marks[0].copy())  # type: ignore[attr-defined]
            for kind, places in self._places.items()
            if places
        ]
        self._zones = [Zone("fuel", patch.outline) for patch in scenario.fuel]
        self._zones += [Zone("refuge", _circle(*r.at, r.radius)) for r in scenario.refuges]

    def reset(self, fresh: Ints) -> None:
        for marks, start in self._starts:
            marks[fresh] = start

    def draw(self, world: int, sketch: Sketch) -> None:
        scenario = self.state.scenario
        sketch.zones += self._zones
        sketch.tokens += [
            Token("landmark", *mark.at, label=mark.name) for mark in scenario.landmarks
        ]
        if scenario.victims:
            victims = self.state.marks["victim"].marks[world]
            sketch.tokens += [
                Token("victim", float(x), float(y), "waiting", float(health))
                for x, y, health, present in zip(
                    victims["x"], victims["y"], victims["value"], victims["present"], strict=True
                )
                if present
            ]


def _circle(x: float, y: float, radius: float) -> tuple[tuple[float, float], ...]:
    angles = (math.tau * k / 64 for k in range(64))
    return tuple((x + radius * math.cos(a), y + radius * math.sin(a)) for a in angles)
