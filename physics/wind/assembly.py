"""Chooses the layers of a scenario's wind."""

from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import State
from mrtable.physics.wind.flow import Flow
from mrtable.physics.wind.layer import Wind


def wind_layers(state: State) -> tuple[Flow, list[Layer]]:
    """The flow's arrays are changed in place, so other layers may keep it."""
    wind = Wind(state)
    return wind.flow, [wind]
