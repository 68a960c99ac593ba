"""Chooses the layers of a scenario's fire."""

from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import State
from mrtable.physics.fire.layer import Fire
from mrtable.physics.fire.light import Firelight
from mrtable.physics.fire.smoke import Smoke
from mrtable.physics.fire.sprinklers import Sprinklers
from mrtable.physics.wind.flow import Flow


def fire_layers(state: State, flow: Flow) -> tuple[Fire, list[Layer]]:
    fire = Fire(state, flow)
    layers: list[Layer] = [fire, Smoke(fire, flow), Firelight(fire)]
    return fire, [*layers, Sprinklers(fire)] if state.scenario.sprinklers else layers
