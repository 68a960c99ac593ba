"""The `[[gas]]` and `[air]` tables."""

from typing import Annotated, Literal

from msgspec import Meta

from mrtable.mr_core.files.toml import Length, Place, Settings

Gas = Literal["methane", "propane", "hydrogen", "ethanol", "chlorine", "CO", "CO2"]


class GasLeak(Settings, frozen=True):
    at: Place
    gas: Gas = "methane"
    grams_per_s: Annotated[float, Meta(ge=0, le=1e6)] = 10.0
    filaments_per_s: Annotated[float, Meta(ge=1, le=2000)] = 15.0
    height: Annotated[float, Meta(ge=0, le=1)] = 0.01
    width: Length = 0.006
    growth: Annotated[float, Meta(ge=0, le=0.1)] = 4e-5
    diffusivity: Annotated[float, Meta(ge=0, le=0.1)] = 3e-5


class Air(Settings, frozen=True):
    """What holds for all gases."""
