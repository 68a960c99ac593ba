"""The `[[gas]]` and `[air]` tables."""

from typing import Annotated, Literal

from msgspec import Meta

from mrtable.mr_core.files.toml import Length, Place, Settings

Gas = Literal[
    "methane",
    "propane",
    "hydrogen",
    "ethanol",
    "chlorine",
    "CO",
    "CO2",
    "propanol",
    "fluorine",
    "acetone",
    "neon",
    "helium",
    "biogas",
    "butane",
    "smoke",
]


class GasLeak(Settings, frozen=True):
    at: Place
    gas: Gas = "methane"
    grams_per_s: Annotated[float, Meta(ge=0, le=1e6)] = 10.0
    filaments_per_s: Annotated[float, Meta(ge=1, le=2000)] = 15.0
    height: Annotated[float, Meta(ge=0, le=10)] = 0.01
    width: Length = 0.006
    growth: Annotated[float, Meta(ge=0, le=0.1)] = 4e-5
    diffusivity: Annotated[float, Meta(ge=0, le=0.1)] = 3e-5


class Air(Settings, frozen=True):
    """What holds for all gases."""

    run_in: Annotated[float, Meta(ge=0, le=600, description="seconds")] = 0.0
    ceiling: Length | None = None
    max_rise: Annotated[float, Meta(ge=0, le=2, description="table metres a second")] = 0.01
    lifetime: Annotated[float, Meta(ge=1, le=1e6, description="seconds")] = 60.0
    faint_ppm: Annotated[float, Meta(ge=0, le=1e6)] = 1e-4
    cut: Annotated[float, Meta(ge=3, le=6, description="widths")] = 4.0
    """How far a filament reaches. 4 leaves out 0.1% of it; GADEN's 3 leaves out 2.9%."""
    explosions: bool | None = None
    """Left out, they are looked for if the leaks are strong enough to reach a lower limit."""
    sparks_per_s: Annotated[float, Meta(ge=0, le=1000)] = 0.2
