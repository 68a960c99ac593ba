"""The `[weather]`, `[[zones]]`, `[[lamps]]`, `[[effects]]` and `[limits]` tables."""

from typing import Annotated

from msgspec import Meta

from mrtable.mr_core.files.toml import Place, Settings


class Weather(Settings, frozen=True):
    """Conditions that hold over the whole table."""


class ZoneEntry(Settings, frozen=True):
    field: str


class Lamp(Settings, frozen=True):
    at: Place


class Effect(Settings, frozen=True):
    field: str


class Limits(Settings, frozen=True):
    dose_sv: Annotated[float, Meta(ge=0, le=1e9)] = 100.0
    temp_c: Annotated[float, Meta(ge=0, le=1e4)] = 600.0
