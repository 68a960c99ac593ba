"""The scenario file. docs/scenarios.md gives each key's meaning and unit."""

from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, field

from mrtable.mr_core.files.hazards.conditions import Effect, Lamp, Limits, Weather, ZoneEntry
from mrtable.mr_core.files.hazards.fire import FireEntry, Fuel, Sprinkler
from mrtable.mr_core.files.hazards.gas import Air, GasLeak
from mrtable.mr_core.files.hazards.sensors import Sensor
from mrtable.mr_core.files.hazards.wind import Wind
from mrtable.mr_core.files.toml import (
    Angle,
    Coordinate,
    Delay,
    Extent,
    Length,
    Outline,
    Place,
    RobotId,
    Settings,
    Share,
    Speed,
    Version,
)

Material = Literal["concrete", "steel", "lead", "water", "wood"]
MATERIALS: tuple[Material, ...] = get_args(Material)
Team = Literal["red", "blue"]
Isotope = Literal["Cs-137", "Co-60", "Ir-192", "Am-241"]
Ratio = Annotated[float, Meta(ge=0.001, le=1e5)]
Mass = Annotated[float, Meta(ge=0.0001, le=100, description="kilograms")]
Piece = Annotated[float, Meta(ge=0.003, le=1, description="metres")]
Noise = Annotated[float, Meta(ge=0, le=0.01, description="metres")]
Gain = Annotated[float, Meta(ge=0.2, le=2)]
MAX_ROBOTS = 256


class Table(Settings, frozen=True):
    size: tuple[Extent, Extent] = (0.93, 0.52)


class RobotEntry(Settings, frozen=True):
    id: RobotId
    team: Team = "red"
    pose: tuple[Coordinate, Coordinate, Angle] | None = None
    role: Literal["any", "ambulance", "brigade", "police"] = "any"
    profile: str = "micro"


class WallEntry(Settings, frozen=True):
    points: Annotated[tuple[Place, ...], Meta(min_length=2, max_length=200)]
    thickness: Length = 0.004
    height: Length = 0.03
    material: Material = "concrete"


class Building(Settings, frozen=True):
    outline: Outline
    material: Literal["concrete", "steel", "wood"] = "concrete"
    floors: Annotated[int, Meta(ge=1, le=30)] = 1


class Debris(Settings, frozen=True):
    at: Place
    size: tuple[Piece, Piece, Piece] = (0.02, 0.02, 0.01)
    sides: Annotated[int, Meta(ge=3, le=8)] = 4
    angle: Angle = 0.0
    material: Material = "wood"
    mass: Mass | None = None


class BallEntry(Settings, frozen=True):
    at: Place = (0.0, 0.0)
    radius: Piece = 0.008
    velocity: tuple[Speed, Speed] = (0.0, 0.0)


class Landmark(Settings, frozen=True):
    at: Place
    name: str = ""


class Refuge(Settings, frozen=True):
    at: Place
    radius: Length = 0.05


class VictimEntry(Settings, frozen=True):
    at: Place
    health: Share = 1.0
    damage: Annotated[float, Meta(ge=0, le=10000)] = 100.0


class RadiationEntry(Settings, frozen=True):
    at: Place
    isotope: Isotope = "Cs-137"
    activity_gbq: Annotated[float, Meta(ge=0, le=1e9)] = 400.0


class Senses(Settings, frozen=True):
    pose: Literal["exact", "odometry", "none"] = "exact"
    sight: Length = 0.3
    rays: Annotated[int, Meta(ge=0, le=720)] = 16
    range: Length = 0.2
    slots: dict[str, Annotated[int, Meta(ge=0, le=256)]] = field(default_factory=dict)


class Randomise(Settings, frozen=True):
    """What is drawn anew for each episode. A pair is the range of a uniform draw."""

    start_poses: bool = False
    sources: bool = False
    motor_gain: tuple[Gain, Gain] = (1.0, 1.0)
    slip: tuple[Share, Share] | None = None
    delay: tuple[Delay, Delay] | None = None
    pose_noise: tuple[Noise, Noise] | None = None
    dropped_frames: tuple[Share, Share] = (0.0, 0.0)


class Scenario(Settings, frozen=True):
    version: Version = 1
    description: str = ""
    game: str = "free"
    seconds: Annotated[float, Meta(ge=0.01, le=1e6)] = 60.0
    rate: Annotated[int, Meta(ge=10, le=60, description="ticks a second")] = 30
    scale: Ratio = 100.0
    time_scale: Ratio | None = None
    table: Table = Table()
    senses: Senses = Senses()
    limits: Limits = Limits()
    randomise: Randomise = Randomise()
    wind: Wind = Wind()
    air: Air = Air()
    weather: Weather = Weather()
    rules: dict[str, Any] = field(default_factory=dict)
    robots: Annotated[tuple[RobotEntry, ...], Meta(max_length=MAX_ROBOTS)] = (RobotEntry(id=0),)
    walls: Annotated[tuple[WallEntry, ...], Meta(max_length=2000)] = ()
    buildings: Annotated[tuple[Building, ...], Meta(max_length=500)] = ()
    debris: Annotated[tuple[Debris, ...], Meta(max_length=1000)] = ()
    balls: Annotated[tuple[BallEntry, ...], Meta(max_length=100)] = ()
    landmarks: Annotated[tuple[Landmark, ...], Meta(max_length=200)] = ()
    refuges: Annotated[tuple[Refuge, ...], Meta(max_length=50)] = ()
    victims: Annotated[tuple[VictimEntry, ...], Meta(max_length=500)] = ()
    fuel: Annotated[tuple[Fuel, ...], Meta(max_length=200)] = ()
    fires: Annotated[tuple[FireEntry, ...], Meta(max_length=200)] = ()
    sprinklers: Annotated[tuple[Sprinkler, ...], Meta(max_length=200)] = ()
    gas: Annotated[tuple[GasLeak, ...], Meta(max_length=20)] = ()
    radiation: Annotated[tuple[RadiationEntry, ...], Meta(max_length=50)] = ()
    zones: Annotated[tuple[ZoneEntry, ...], Meta(max_length=500)] = ()
    lamps: Annotated[tuple[Lamp, ...], Meta(max_length=200)] = ()
    effects: Annotated[tuple[Effect, ...], Meta(max_length=100)] = ()
    sensors: Annotated[tuple[Sensor, ...], Meta(max_length=32)] = ()

    def sensors_of(self, *kinds: str) -> list[Sensor]:
        return [sensor for sensor in self.sensors if sensor.kind in kinds]

    @property
    def tick_s(self) -> float:
        return 1 / self.rate

    @property
    def ticks(self) -> int:
        return max(1, round(self.seconds * self.rate))

    @property
    def disaster_s_per_s(self) -> float:
        return self.time_scale or (10.0 if self.game == "rescue" else 1.0)

    @property
    def teams(self) -> list[Team]:
        return [team for team in get_args(Team) if any(r.team == team for r in self.robots)]
