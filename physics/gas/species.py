"""The gases, by name. docs/hazards/gas.md says where the figures come from."""

import math
from typing import NamedTuple

from mrtable.mr_core.files.hazards.gas import Gas

AIR_GRAMS_PER_MOLE = 28.96
CUBIC_METRES_PER_MOLE = 0.024055
"""An ideal gas at 20 C and one atmosphere."""
PURE_PPM = 1e6
PPM_A_PERCENT = 1e4


class Species(NamedTuple):
    grams_per_mole: float
    lower_percent: float = math.inf
    upper_percent: float = math.inf
    """The limits, by volume, between which it burns in air."""
    kilojoules_per_mole: float = 0.0
    """Its lower heat of combustion."""


SPECIES: dict[Gas, Species] = {
    "methane": Species(16.04, 5.0, 15.0, 803),
    "propane": Species(44.10, 2.1, 9.5, 2043),
    "hydrogen": Species(2.016, 4.0, 75.0, 242),
    "ethanol": Species(46.07, 3.3, 19.0, 1278),
    "propanol": Species(60.10, 2.2, 13.7, 1892),
    "acetone": Species(58.08, 2.5, 12.8, 1689),
    "butane": Species(58.12, 1.9, 8.5, 2657),
    "CO": Species(28.01, 12.5, 74.0, 283),
    # Three parts of methane to one of CO2, which is the density that GADEN gives it.
    "biogas": Species(23.03, 6.7, 20.0, 602),
    "chlorine": Species(70.90),
    "fluorine": Species(38.00),
    "CO2": Species(44.01),
    "neon": Species(20.18),
    "helium": Species(4.003),
    # Warm air, at GADEN's 0.89 of the density of cold air.
    "smoke": Species(25.77),
}
