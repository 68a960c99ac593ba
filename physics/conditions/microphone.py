"""A microphone, which hears victims call unless noise drowns them."""

import math

from mrtable.mr_core.geometry.walls import Layout, in_sight
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.records import Batch, Floats, Mask, Rows, new_batch
from mrtable.mr_core.world.entities import Mark, Robot
from mrtable.mr_core.world.layer import Instrument
from mrtable.mr_core.world.state import State
from mrtable.physics.conditions.sensor import PERIOD_S

CALL_DB = 80.0
"""At one disaster metre."""
WALL_DB = 20.0
"""What a call loses if any wall is in its way."""


class Microphone(Instrument):
    """`noise_power` is what wind and rain add, by world and robot, as 10 ** (dB / 10)."""

    def __init__(self, state: State, noise_power: Floats) -> None:
        super().__init__(state, PERIOD_S)
        victims = state.marks.get("victim")
        callers = victims.marks if victims else new_batch(Mark, len(state.worlds), 0)
        self._scene = (state.robots, callers, state.layout, state.scenario.scale, noise_power)
        self._sound = state.add_reading("sound", typical=50.0)
        self._voice = state.add_reading("voice", typical=10.0)

    def sense(self, due: Mask) -> None:
        robots = self.state.robots
        self.state.fields["noise"](robots["x"], robots["y"], self._sound, due)
        _listen(*self._scene, self._sound, self._voice, due)


@kernel
def _listen(
    robots: Batch[Robot],
    callers: Batch[Mark],
    layout: Layout,
    scale: float,
    noise_power: Floats,
    sound: Floats,
    voice: Floats,
    due: Mask,
) -> None:
    """`sound` comes in as the field's noise, and leaves as the level of all that is heard."""
    for w in range(len(robots)):
        if due[w]:
            for r, robot in enumerate(robots[w]):
                noise = 10 ** (sound[w, r] / 10) + noise_power[w, r]
                calls = _power_of_calls(robot, callers[w], layout, scale)
                sound[w, r] = 10 * math.log10(noise + calls)
                voice[w, r] = 10 * math.log10(max(calls / noise, 1.0))


@inline
def _power_of_calls(robot: Robot, callers: Rows[Mark], layout: Layout, scale: float) -> float:
    power = 0.0
    for caller in callers:
        if caller.present and caller.value > 0:
            squared = ((caller.x - robot.x) ** 2 + (caller.y - robot.y) ** 2) * scale**2
            clear = in_sight(layout, robot.x, robot.y, caller.x, caller.y, caller.building)
            power += (1.0 if clear else 10 ** (-WALL_DB / 10)) / max(squared, 1.0)
    return float(power * 10 ** (CALL_DB / 10))
