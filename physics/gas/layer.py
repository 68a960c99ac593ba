"""Gas leaks, and each robot's reading of the total concentration."""

import math
from functools import partial

from mrtable.mr_core.files.hazards.gas import GasLeak
from mrtable.mr_core.files.scenario import Scenario
from mrtable.mr_core.lanes import aligned, padded
from mrtable.mr_core.records import Ints, new_batch, new_rows
from mrtable.mr_core.world.layer import Layer, Sketch, Timer
from mrtable.mr_core.world.state import State
from mrtable.physics.common.picture import FieldPicture
from mrtable.physics.common.sources import Sources
from mrtable.physics.gas.filaments import Leak, Plume, concentration, disperse
from mrtable.physics.wind.flow import Flow

PERIOD_S = 0.1
GRAMS_PER_MOLE = {
    "methane": 16.04,
    "propane": 44.10,
    "hydrogen": 2.016,
    "ethanol": 46.07,
    "chlorine": 70.90,
    "CO": 28.01,
    "CO2": 44.01,
}
CUBIC_METRES_PER_MOLE = 0.024055
"""An ideal gas at 20 C and one atmosphere."""
LIFETIME_S = 60.0
"""A plume holds this long's worth of filaments. Past that the oldest retire."""
MAX_FILAMENTS = 20_000


class Gas(Layer):
    def __init__(self, state: State, flow: Flow) -> None:
        super().__init__(state)
        leaks, worlds = state.scenario.gas, len(state.worlds)
        self._flow = flow
        self._timer = Timer(state, PERIOD_S)
        self._sources = Sources(state, "gas_source", [leak.at for leak in leaks])
        self._leaks = new_rows(
            Leak,
            len(leaks),
            filaments_per_s=[leak.filaments_per_s for leak in leaks],
            height=[leak.height for leak in leaks],
            variance=[leak.width**2 for leak in leaks],
            growth=[leak.growth for leak in leaks],
            diffusivity=[leak.diffusivity for leak in leaks],
            ppm_volume=[_ppm_volume(leak, state.scenario) for leak in leaks],
        )
        capacity = min(MAX_FILAMENTS, math.ceil(self._leaks["filaments_per_s"].max() * LIFETIME_S))
        self.plumes = state.keep("gas.plumes", new_batch(Plume, worlds, len(leaks)))
        self.filaments = state.keep(
            "gas.filaments", aligned((worlds, len(leaks), 4, padded(capacity)))
        )
        self._runs = aligned(self.filaments.shape[2:])
        self._ppm = state.add_reading("gas", typical=1.0)
        self._sample = state.field("gas")
        self._sample.parts.append(
            partial(concentration, self._leaks, self.plumes, self.filaments, state.layout)
        )
        self._picture = FieldPicture(state, "gas", PERIOD_S)

    def reset(self, fresh: Ints) -> None:
        self._sources.reset(fresh)
        self.plumes[fresh] = self.filaments[fresh] = self._ppm[fresh] = 0

    def step(self) -> None:
        if self._timer.rings():
            state, timer = self.state, self._timer
            gas = (self._leaks, self._sources.places, self.plumes, self.filaments)
            disperse(
                state.worlds, *gas, self._flow, state.layout, timer.period_s, self._runs, timer.due
            )
            self._sample(state.robots["x"], state.robots["y"], self._ppm, timer.due)

    def draw(self, world: int, sketch: Sketch) -> None:
        peak = max(1e-9, (self._leaks["ppm_volume"] / self._leaks["variance"] ** 1.5).max())
        sketch.fields.append(self._picture.log_field(world, self._sample, peak / 50, 2 * peak))
        sketch.tokens += self._sources.tokens(world)


def _ppm_volume(leak: GasLeak, scenario: Scenario) -> float:
    grams = leak.grams_per_s * scenario.disaster_s_per_s / leak.filaments_per_s
    table_volume = grams / GRAMS_PER_MOLE[leak.gas] * CUBIC_METRES_PER_MOLE / scenario.scale**3
    return float(1e6 * table_volume / math.tau**1.5)
