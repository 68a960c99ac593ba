"""Chooses the layers of a scenario's gas."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import State
from mrtable.physics.gas.layer import Gas
from mrtable.physics.wind.flow import Flow

if TYPE_CHECKING:
    from mrtable.physics.fire.layer import Fire


def gas_layers(state: State, flow: Flow, fire: "Fire | None") -> Iterator[Layer]:
    """`fire` is there if the scenario has a gas leak and anything to burn."""
    if state.scenario.gas:
        yield Gas(state, flow)
