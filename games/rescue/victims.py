"""The victims of a rescue game. A victim's mark holds its place and health."""

from mrtable.mr_core.records import Ints, Record, new_batch
from mrtable.mr_core.scene import Token
from mrtable.mr_core.world.layer import Layer, Sketch
from mrtable.mr_core.world.state import State

WAITING, CARRIED, RESCUED, DEAD = range(4)
_CONDITIONS = ("waiting", "carried", "rescued", "dead")


class Victim(Record):
    condition: int
    carrier: int
    """The row of the robot that last carried it."""
    damage: float
    """Hit points lost each disaster minute."""


class Victims(Layer):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.marks = state.marks["victim"].marks
        self.records = state.keep("victims", new_batch(Victim, *self.marks.shape))
        self._damage = [victim.damage for victim in state.scenario.victims]

    def reset(self, fresh: Ints) -> None:
        self.records[fresh] = 0
        self.records["damage"][fresh] = self._damage

    def draw(self, world: int, sketch: Sketch) -> None:
        conditions, marks = self.records["condition"][world].tolist(), self.marks[world]
        places = zip(marks["x"].tolist(), marks["y"].tolist(), marks["value"].tolist(), strict=True)
        # Those who wait are in plain sight, and so are drawn with the scenery.
        sketch.tokens += [
            Token("victim", x, y, _CONDITIONS[condition], health)
            for condition, (x, y, health) in zip(conditions, places, strict=True)
            if condition != WAITING
        ]
        sketch.status = f"{conditions.count(RESCUED)} of {len(conditions)} rescued"
