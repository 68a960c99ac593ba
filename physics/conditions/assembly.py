"""Chooses the layers of a scenario's conditions.

Fields and their own sensors come after the simulated hazards, where a game can use them. Effects
come after the game, which may have added fields, effects and sensors of its own.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.hazards.conditions import Effect
from mrtable.mr_core.files.hazards.sensors import Sensor
from mrtable.mr_core.records import Ints
from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import State
from mrtable.physics.conditions import choosing
from mrtable.physics.conditions.catalogue import KINDS
from mrtable.physics.conditions.drawing import Drawing
from mrtable.physics.conditions.effects import Effects, acts_on_robots
from mrtable.physics.conditions.lighting import Sun, lamplight
from mrtable.physics.conditions.microphone import Microphone
from mrtable.physics.conditions.painting import base_of, paint, set_by_scenario, settle_late_fields
from mrtable.physics.conditions.sensor import FieldSensors
from mrtable.physics.conditions.shutdown import Shutdown
from mrtable.physics.conditions.veiling import acts_on_sight, new_veil
from mrtable.physics.radiation.dosimeter import Dosimeter

# The microphone, the radio and the anemometer read these.
_NO_SENSOR_OF_THEIR_OWN = ("noise", "interference", "wind_x", "wind_y")


def condition_layers(state: State) -> Iterator[Layer]:
    scenario = state.scenario
    paint(state)
    if scenario.lamps:
        state.field("light").grids.append(lamplight(state, scenario.lamps))
    if scenario.weather.day_length:
        yield Sun(state, scenario.weather.day_length)
    if "rad" in state.fields:
        yield Dosimeter(state)
        yield Shutdown(state, "dose", scenario.limits.dose_sv)
    if sensors := _own_sensors(state):
        yield FieldSensors(state, sensors)


def effect_layers(state: State, earlier: Sequence[Layer]) -> list[Layer]:
    """The last layers of a tick. They leave the footing for the switch and the veil for views."""
    choosing.check_zones_are_read(state)
    effects = choosing.chosen_effects(state) + _heat_limit(state)
    settle_late_fields(state)
    own = next((layer for layer in earlier if isinstance(layer, FieldSensors)), None)
    layers: list[Layer] = []
    if own and state.scenario.game.endswith(".py"):
        layers.append(_SenseAgain(own))
    keenness, noise_power = np.ones(state.robots.shape), np.zeros(state.robots.shape)
    if felt := [effect for effect in effects if acts_on_robots(effect)]:
        layers.append(layer := Effects(state, felt, own.values if own else {}))
        keenness, noise_power = layer.senses.keenness, layer.senses.noise_power
    if any(map(acts_on_sight, effects)):
        state.veil = new_veil(state, effects, keenness)
    if sensors := _added_sensors(state):
        layers.append(FieldSensors(state, sensors))
    if "noise" in state.fields:
        layers.append(Microphone(state, noise_power))
    if set_by_scenario(state.scenario) or state.veil:
        layers.append(Drawing(state, effects))
    return layers


class _SenseAgain(Layer):
    """A game resets its share of a field after the sensors have taken their first reading."""

    def __init__(self, sensors: FieldSensors) -> None:
        super().__init__(sensors.state)
        self._sensors = sensors

    def reset(self, fresh: Ints) -> None:
        self._sensors.reset(fresh)


def _own_sensors(state: State) -> list[Sensor]:
    """One for each built-in field, unless its reading comes from elsewhere."""
    taken = [*state.readings, *(sensor.reading for sensor in state.scenario.sensors)]
    return [
        Sensor("field", field=name)
        for name in KINDS
        if name in state.fields
        and name not in (*taken, *_NO_SENSOR_OF_THEIR_OWN)
        and not choosing.is_only_firelight(state, name)
    ]


def _added_sensors(state: State) -> list[Sensor]:
    keyed = {f"sensors[{k}]": sensor for k, sensor in enumerate(state.scenario.sensors)}
    keyed |= {f"state.sensors[{k}]": sensor for k, sensor in enumerate(state.sensors)}
    keyed = {key: sensor for key, sensor in keyed.items() if sensor.kind == "field"}
    for key, sensor in keyed.items():
        name = choosing.check_field(state, sensor.field, f"{key}.field")
        if name not in state.fields and name not in KINDS:
            raise InputError(f'{key}.field: "{name}" is a velocity. Read "{name}_x" or "{name}_y".')
        if sensor.reading in state.readings:
            raise InputError(f'{key}.name: "{sensor.reading}" is taken. Give another name.')
        if name not in state.fields:
            state.field(name).base = base_of(state.scenario, name)
    return list(keyed.values())


def _heat_limit(state: State) -> list[Effect]:
    limit = state.scenario.limits.temp_c
    fatal = Effect("temp", "limit", start=limit, full=limit, damage=1000.0)
    return [fatal] if "temp" in state.fields else []
