"""The `[weather]`, `[[zones]]`, `[[lamps]]`, `[[effects]]` and `[limits]` tables."""

from typing import Annotated

from msgspec import Meta

from mrtable.mr_core.files.toml import Length, Outline, Place, Seconds, Settings, Share

Value = Annotated[float, Meta(ge=-1e9, le=1e9)]
Lux = Annotated[float, Meta(ge=0, le=2e5, description="lux")]
Decibels = Annotated[float, Meta(ge=0, le=200, description="dB")]
Fall = Annotated[float, Meta(ge=0, le=500, description="mm of water an hour")]
Load = Annotated[float, Meta(ge=0, le=1e6, description="mg/m3")]


class Weather(Settings, frozen=True):
    """Conditions that hold over the whole table. What is left out is neither sensed nor felt."""

    temperature: Annotated[float, Meta(ge=-273, le=2000, description="degrees C")] | None = None
    humidity: Annotated[float, Meta(ge=0, le=100, description="percent")] | None = None
    rain: Fall | None = None
    snow: Fall | None = None
    fog: Annotated[float, Meta(ge=0, le=100, description="grams of water in a m3")] | None = None
    dust: Load | None = None
    smoke: Load | None = None
    noise: Decibels | None = None
    interference: Share | None = None
    ice: Share | None = None
    daylight: Lux | None = None
    """With a cycle, at noon."""
    day_length: Annotated[float, Meta(ge=1, le=1e6, description="seconds")] | None = None
    hour: Annotated[float, Meta(ge=0, le=24)] = 12.0
    """Where in the cycle an episode starts."""


class ZoneEntry(Settings, frozen=True):
    field: str
    value: Value | None = None
    """Left out, it is a severe one for the field."""
    outline: Outline | None = None
    at: Place | None = None
    radius: Length | None = None


class Lamp(Settings, frozen=True):
    at: Place
    lux: Lux = 200.0
    """On the ground below it."""
    height: Length = 0.03


class Effect(Settings, frozen=True):
    """What a field does. Its strength rises from 0 at `start` to 1 at `full`.

    The other keys hold at full strength. One that is left out changes nothing.
    """

    field: str
    name: str | None = None
    off: bool = False
    start: Value | None = None
    full: Value | None = None
    by_size: bool | None = None
    """The field is a width, and `start` and `full` are the robot's width divided by it."""
    grip: Annotated[float, Meta(ge=0.02, le=1)] | None = None
    speed: Share | None = None
    drift: Annotated[float, Meta(ge=0, le=10)] | None = None
    """The share of the velocity in the fields `<field>_x` and `<field>_y` that a robot takes on."""
    radio_loss: Share | None = None
    damage: Annotated[float, Meta(ge=-1e3, le=1e3, description="health a second")] | None = None
    trap: Annotated[float, Meta(ge=0, le=1e3, description="per second of driving")] | None = None
    hold: Seconds | None = None
    """How long a trap holds. Left out, it is for good."""
    noise: Decibels | None = None
    sight: Share | None = None
    """The share of its sight that a robot keeps here."""
    shows: Share | None = None
    """The share of a robot's sight within which a thing that lies here is seen."""
    extinction: Annotated[float, Meta(ge=0, le=1e6, description="per disaster metre")] | None = None
    """Times the value to the power of `exponent`, whatever `start` and `full` are."""
    exponent: Annotated[float, Meta(ge=0.1, le=3)] | None = None
    tally: bool | None = None
    """Report the seconds that robots spend in it as the outcome `<name>_s`."""


class Limits(Settings, frozen=True):
    dose_sv: Annotated[float, Meta(ge=0, le=1e9)] = 100.0
    temp_c: Annotated[float, Meta(ge=0, le=1e4)] = 600.0
