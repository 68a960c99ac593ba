"""Gas leaks, their fields, and each robot's reading of the total concentration."""

import math
from collections.abc import Mapping
from functools import partial

import numpy as np

from mrtable.mr_core.lanes import aligned
from mrtable.mr_core.records import Floats, Ints, Mask
from mrtable.mr_core.world.layer import Layer, Sketch, Timer
from mrtable.mr_core.world.state import State
from mrtable.physics.common.sources import Sources
from mrtable.physics.gas.barriers import build_barriers
from mrtable.physics.gas.cloud import new_cloud
from mrtable.physics.gas.concentration import Sampler
from mrtable.physics.gas.picture import GasPicture
from mrtable.physics.gas.transport import SCRATCH_ROWS, disperse
from mrtable.physics.wind.flow import Flow

PERIOD_S = 0.1

_CELLS_A_MOVE = 2.0
_MOST_MOVES = 8


class Gas(Layer):
    def __init__(self, state: State, flow: Flow) -> None:
        super().__init__(state)
        self._gases = [leak.gas for leak in state.scenario.gas]
        self._flow = flow
        self._timer = Timer(state, PERIOD_S)
        self._moves = _moves_a_step(state, flow, self._timer.period_s)
        self._sources = Sources(state, "gas_source", [leak.at for leak in state.scenario.gas])
        self.cloud, self.barriers = new_cloud(state), build_barriers(state)
        self.sampler = Sampler(self.cloud, self.barriers)
        self._scratch = aligned((SCRATCH_ROWS, self.cloud.filaments.shape[-1]))
        self._ppm = state.add_reading("gas", typical=1.0)
        self._total = state.field("gas")
        self._total.tall_parts.append(partial(self.sampler.add, np.ones(len(self._gases))))
        for gas in dict.fromkeys(self._gases):
            part = partial(self.sampler.add, self.weights({gas: 1.0}))
            state.field(f"gas.{gas}").tall_parts.append(part)
        leaks = self.cloud.leaks
        peak_ppm = (leaks["ppm_volume"] / leaks["variance"] ** 1.5).max()
        self._picture = GasPicture(state, PERIOD_S, peak_ppm)

    def weights(self, by_gas: Mapping[str, float]) -> Floats:
        """One for each leak, as the sampler takes them. A gas that is not named has none."""
        return np.array([by_gas.get(gas, 0.0) for gas in self._gases], float)

    def reset(self, fresh: Ints) -> None:
        self._sources.reset(fresh)
        self.cloud.plumes[fresh] = self.cloud.filaments[fresh] = 0
        run_in = round(self.state.scenario.air.run_in / self._timer.period_s)
        self.advance(run_in, self._timer.only(fresh))

    def step(self) -> None:
        if self._timer.rings():
            self.advance(1, self._timer.due)

    def advance(self, steps: int, due: Mask) -> None:
        """Run the gas alone, in the wind as it is now."""
        state, dt = self.state, self._timer.period_s / self._moves
        air = self.cloud, self._sources.places, self._flow, self.barriers
        disperse(state.worlds, *air, dt, steps * self._moves, self._scratch, due)
        self._total(state.robots["x"], state.robots["y"], self._ppm, due)

    def draw(self, world: int, sketch: Sketch) -> None:
        sketch.fields.append(self._picture.field(world))
        sketch.tokens += self._sources.tokens(world)


def _moves_a_step(state: State, flow: Flow, period_s: float) -> int:
    """A filament that jumped many cells of the wind would miss its bends."""
    wind = state.scenario.wind
    if flow.velocity[0].size == 3:
        return 1
    if wind.model == "file":
        fastest = float(np.abs(flow.velocity).max())
    else:
        fastest = max(math.hypot(*v) for v in (wind.velocity, *(i.velocity for i in wind.inlets)))
    cells = fastest * period_s * flow.cells_per_metre
    return min(max(1, math.ceil(cells / _CELLS_A_MOVE)), _MOST_MOVES)
