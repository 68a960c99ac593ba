"""Chooses the layers of a scenario's gas."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import State
from mrtable.physics.wind.flow import Flow

if TYPE_CHECKING:
    from mrtable.physics.fire.layer import Fire


def gas_layers(state: State, flow: Flow, fire: "Fire | None") -> Iterator[Layer]:
    """`fire` is there if the scenario has a gas leak and anything to burn."""
    gas = None
    if state.scenario.gas:
        from mrtable.physics.gas.explosion.risk import may_explode
        from mrtable.physics.gas.layer import Gas

        yield (gas := Gas(state, flow))
        if may_explode(state.scenario, gas.cloud):
            from mrtable.physics.gas.explosion.layer import Explosions

            yield Explosions(state, gas, fire)
    for sensor in state.scenario.sensors_of("mox", "pid"):
        from mrtable.physics.gas.sensors import Mox, Pid

        yield (Mox if sensor.kind == "mox" else Pid)(state, sensor, gas)
