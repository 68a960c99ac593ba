"""The `[[fires]]`, `[[fuel]]` and `[[sprinklers]]` tables."""

from typing import Annotated

from msgspec import Meta

from mrtable.mr_core.files.toml import Length, Outline, Place, Seconds, Settings


class Fuel(Settings, frozen=True):
    outline: Outline


class FireEntry(Settings, frozen=True):
    at: Place
    radius: Length = 0.02
    start: Seconds = 0.0
    floor: Annotated[int, Meta(ge=0, le=29, description="0 is the ground floor")] = 0


class Sprinkler(Settings, frozen=True):
    at: Place
    radius: Length = 0.05
    mm_per_min: Annotated[float, Meta(ge=0, le=1e4)] = 20.0
    start: Seconds = 0.0
    stop: Seconds = 1e6
