"""Gas sensors: Figaro metal-oxide (MOX) sensors and a photoionisation detector (PID).

The response figures are those that GADEN uses.
"""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mrtable.mr_core.files.hazards.sensors import MoxModel, Sensor
from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.records import Floats, Ints, Mask
from mrtable.mr_core.world.layer import Instrument
from mrtable.mr_core.world.state import State
from mrtable.mr_core.world.streams import purpose
from mrtable.physics.common.mount import Mount
from mrtable.physics.common.noise import add_noise

if TYPE_CHECKING:
    from mrtable.physics.gas.layer import Gas

PERIOD_S = 0.1


class Figaro(NamedTuple):
    ohms: float
    """R0, of which every other resistance is a ratio."""
    clean_ratio: float
    rise_s: float
    decay_s: float
    curves: tuple[tuple[float, float], ...]
    """A and B of ratio = A * ppm^B, in the order of `MOX_GASES`."""


MOX_GASES = ({"ethanol": 1.0}, {"methane": 1.0, "biogas": 0.75}, {"hydrogen": 1.0})
FIGAROS: dict[MoxModel, Figaro] = {
    "TGS2620": Figaro(
        3000, 21, 2.96, 15.71, ((62.32, -0.7155), (120.6, -0.4877), (24.45, -0.5546))
    ),
    "TGS2600": Figaro(
        50000, 1, 4.8, 18.75, ((0.6796, -0.3196), (1.018, -0.07284), (0.6821, -0.3532))
    ),
    "TGS2611": Figaro(3740, 8.8, 3.44, 6.35, ((51.11, -0.3658), (38.46, -0.4289), (41.3, -0.3614))),
    "TGS2610": Figaro(
        3740, 10.3, 3.44, 6.35, ((106.1, -0.5008), (63.91, -0.5372), (66.78, -0.4888))
    ),
    "TGS2612": Figaro(4500, 19.5, 3.44, 6.35, ((31.35, -0.09115), (146.2, -0.5916), (19.5, 0))),
}
PID_FACTORS = {"ethanol": 10.47, "propanol": 2.7, "chlorine": 1.0, "acetone": 1.4}
"""The ppm of each gas that read as one, under an 11.7 eV lamp."""

_LEAST_RATIO = 0.01


class GasSensor(Instrument):
    """Smells some mixtures of gases at its own place and height, and adds noise to its response."""

    def __init__(
        self,
        state: State,
        sensor: Sensor,
        gas: "Gas | None",
        mixtures: tuple[Mapping[str, float], ...],
        typical: float,
    ) -> None:
        super().__init__(state, PERIOD_S)
        self._sensor, self._gas = sensor, gas
        self._weights = [gas.weights(mixture) for mixture in mixtures] if gas else []
        self._ppm = np.zeros((len(mixtures), *state.robots.shape))
        self._mount = Mount(state, sensor)
        self._values = state.add_reading(sensor.reading, typical)
        self._stream = purpose(f"gas sensor {sensor.reading}")

    def _smell(self, due: Mask) -> None:
        if self._gas:
            xs, ys = self._mount.places(due)
            self._ppm.fill(0)
            for weights, ppm in zip(self._weights, self._ppm, strict=True):
                if weights.any():
                    self._gas.sampler.add(weights, xs, ys, ppm, due, self._sensor.height)

    def _report(self, response: Floats, due: Mask) -> None:
        noise = float(self._sensor.noise or 0)
        add_noise(self.state.worlds, self._stream, response, noise, 0.0, self._values, due)


class Pid(GasSensor):
    def __init__(self, state: State, sensor: Sensor, gas: "Gas | None") -> None:
        mixture = {name: 1 / factor for name, factor in PID_FACTORS.items()}
        super().__init__(state, sensor, gas, (mixture,), typical=1.0)

    def sense(self, due: Mask) -> None:
        self._smell(due)
        self._report(self._ppm[0], due)


class Mox(GasSensor):
    """Reads ohms, which fall in gas. Each episode starts it as if from clean air."""

    def __init__(self, state: State, sensor: Sensor, gas: "Gas | None") -> None:
        self._model = model = FIGAROS[sensor.model]
        self._clean = float(model.ohms * model.clean_ratio)
        # The resistance is a power of the concentration, so a policy should see its logarithm.
        super().__init__(state, sensor, gas, MOX_GASES, typical=self._clean / 20)
        self._ohms = state.keep(f"mox.{sensor.reading}", np.zeros(state.robots.shape))
        self._curves = np.array(model.curves) * (model.ohms, 1)
        seconds = self.timer.period_s * state.scenario.disaster_s_per_s
        self._shares = -math.expm1(-seconds / model.rise_s), -math.expm1(-seconds / model.decay_s)

    def reset(self, fresh: Ints) -> None:
        self._ohms[fresh] = self._clean
        self._report(self._ohms, self.timer.only(fresh))

    def step(self) -> None:
        if self.timer.rings():
            due, limits = self.timer.due, (_LEAST_RATIO * self._model.ohms, self._clean)
            self._smell(due)
            _respond(self._ppm, self._curves, limits, self._shares, self._ohms, due)
            self._report(self._ohms, due)


@kernel
def _respond(
    ppm: Floats,
    curves: Floats,
    limits: tuple[float, float],
    shares: tuple[float, float],
    ohms: Floats,
    due: Mask,
) -> None:
    """`shares` are those of the way to its target that a sensor goes, on a rise and on a decay."""
    least, clean = limits
    for w in range(len(due)):
        for r in range(ohms.shape[1] if due[w] else 0):
            target = clean
            for g in range(len(curves)):
                if ppm[g, w, r] > 0:
                    target -= max(0.0, clean - curves[g, 0] * ppm[g, w, r] ** curves[g, 1])
            change = max(target, least) - ohms[w, r]
            ohms[w, r] += change * (shares[0] if change < 0 else shares[1])
