"""All that enters a live world from outside. A run is a function of these records."""

from typing import Literal

from msgspec import Struct

from mrtable.mr_core.command import Command


class Fix(Struct, frozen=True, array_like=True):
    """Where the camera saw a robot, `age_s` before the end of the tick."""

    x: float
    y: float
    heading: float
    age_s: float = 0.0


class Inputs(Struct, omit_defaults=True):
    """One tick's inputs, by robot id: the answers to view t, then the poses for view t + 1."""

    commands: dict[int, Command] = {}
    """A robot that is not listed stops."""
    stop_all: bool = False
    sources: dict[int, Literal["virtual", "tracked"]] = {}
    """Robots whose pose comes from elsewhere from now on."""
    fixes: dict[int, Fix] = {}
    """A tracked robot that is not listed was not seen."""
