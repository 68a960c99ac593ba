"""Chooses the layers of a scenario's wind. A model is imported only if it is used."""

import numpy as np

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.records import Singles
from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import State
from mrtable.physics.wind.chart import WindChart
from mrtable.physics.wind.flow import Flow
from mrtable.physics.wind.gusts import Gusts, no_gusts


def wind_layers(state: State) -> tuple[Flow, list[Layer]]:
    """The flow's arrays are changed in place, so other layers may keep it."""
    wind = state.scenario.wind
    if wind.file and wind.model != "file":
        raise InputError(f'wind.file: "{wind.model}" wind reads no file. Set model = "file".')
    if wind.inlets and wind.model not in ("live", "settled"):
        raise InputError(
            f'wind.inlets: "{wind.model}" wind has none. Set model = "live" or "settled".'
        )
    if any(wind.velocity) and wind.model == "file":
        raise InputError("wind.velocity: the file gives the wind. Remove this key.")
    layers: list[Layer] = []
    if wind.model == "live":
        from mrtable.physics.wind.live import LiveWind

        layers.append(live := LiveWind(state))
        flow, gust = live.flow, live.gust
    elif wind.model == "file":
        from mrtable.physics.wind.files.recorded import RecordedWind

        layers.append(recorded := RecordedWind(state))
        flow, gust = recorded.flow, recorded.flow.gust
    else:
        flow = _settled(state) if wind.model == "settled" else _uniform(state)
        gust = flow.gust
    if wind.meander or wind.gusts:
        layers.append(Gusts(state, gust))
    for sensor in state.scenario.sensors_of("anemometer"):
        from mrtable.physics.wind.anemometer import Anemometer

        layers.append(Anemometer(state, sensor))
    return flow, [*layers, WindChart(state, flow)]


def _uniform(state: State) -> Flow:
    mean = np.array([*state.scenario.wind.velocity, 0], np.float32)
    return _shared(state, mean.reshape(1, 1, 1, 1, 3), 1.0)


def _settled(state: State) -> Flow:
    from mrtable.physics.wind.solver.running import settle, settled_velocity

    cell = settle(state.scenario).domain.lattice.cell
    return _shared(state, settled_velocity(state.scenario)[None, None], cell)


def _shared(state: State, velocity: Singles, cell: float) -> Flow:
    worlds, (width, height) = len(state.worlds), state.scenario.table.size
    snapshot = np.zeros(worlds, np.int64)
    return Flow(velocity, snapshot, no_gusts(worlds), -width / 2, -height / 2, 1 / cell)
