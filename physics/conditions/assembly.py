"""Chooses the layers of a scenario's conditions. They run after the simulated hazards."""

from collections.abc import Iterator

from mrtable.mr_core.views.viewer import AMBIENT_C
from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import State
from mrtable.physics.conditions.sensor import FieldSensor
from mrtable.physics.conditions.shutdown import Shutdown


def condition_layers(state: State) -> Iterator[Layer]:
    limits = state.scenario.limits
    if "temp" in state.fields:
        state.field("temp").base = AMBIENT_C
        yield FieldSensor(state, "temp", typical=50.0)
    for reading, limit in (("temp", limits.temp_c), ("dose", limits.dose_sv)):
        if reading in state.readings:
            yield Shutdown(state, reading, limit)
