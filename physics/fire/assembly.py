"""Chooses the layers of a scenario's fire."""

from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import State
from mrtable.physics.fire.layer import Fire
from mrtable.physics.fire.light import Firelight
from mrtable.physics.fire.smoke import Smoke
from mrtable.physics.fire.water import Rain, Sprinklers
from mrtable.physics.wind.flow import Flow


def fire_layers(state: State, flow: Flow) -> tuple[Fire, list[Layer]]:
    fire, scenario = Fire(state, flow), state.scenario
    layers: list[Layer] = [fire, Smoke(fire, flow), Firelight(fire)]
    if scenario.sprinklers:
        layers.append(Sprinklers(fire))
    if scenario.weather.rain or any(zone.field == "rain" for zone in scenario.zones):
        layers.append(Rain(fire))
    return fire, layers
