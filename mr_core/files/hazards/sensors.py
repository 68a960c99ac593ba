"""The `[[sensors]]` table: instruments that every robot carries."""

from typing import Annotated, Literal

from msgspec import Meta

from mrtable.mr_core.files.toml import Settings

Offset = Annotated[float, Meta(ge=-0.5, le=0.5, description="metres")]
MoxModel = Literal["TGS2620", "TGS2600", "TGS2611", "TGS2610", "TGS2612"]


class Sensor(Settings, frozen=True):
    kind: Literal["mox", "pid", "anemometer", "geiger", "field"]
    name: str | None = None
    at: tuple[Offset, Offset] = (0.0, 0.0)
    """Ahead of the robot's centre and to its left."""
    height: Annotated[float, Meta(ge=0, le=1, description="metres")] = 0.01
    model: MoxModel = "TGS2620"
    field: str | None = None
    noise: Annotated[float, Meta(ge=0, le=1e9)] | None = None
    """The deviation of a reading, in its own unit. Left out, each kind has its own."""

    @property
    def reading(self) -> str:
        return self.name or self.field or self.kind
