"""The `[wind]` table."""

from typing import Annotated, Literal

from msgspec import Meta

from mrtable.mr_core.files.toml import Place, Settings, Share, Speed

FileName = Annotated[str, Meta(min_length=1, max_length=1000)]
FileCoordinate = Annotated[float, Meta(ge=-1e7, le=1e7, description="the file's metres")]


class Outlet(Settings, frozen=True):
    points: tuple[Place, Place]
    """The ends of a line. Air leaves through it, and gas that reaches it is vented."""


class Inlet(Settings, frozen=True):
    points: tuple[Place, Place]
    velocity: tuple[Speed, Speed]


class Wind(Settings, frozen=True):
    model: Literal["uniform", "live", "settled", "file"] = "uniform"
    velocity: tuple[Speed, Speed] = (0.0, 0.0)
    meander: Annotated[float, Meta(ge=0, le=3, description="radians")] = 0.0
    gusts: Share = 0.0
    """The deviation of the speed, as a share of its mean."""
    edges: Literal["open", "closed"] | None = None
    inlets: Annotated[tuple[Inlet, ...], Meta(max_length=50)] = ()
    outlets: Annotated[tuple[Outlet, ...], Meta(max_length=50)] = ()
    cell: Annotated[float, Meta(ge=0.001, le=1, description="metres")] | None = None
    stirring: Share = 0.4
    """The share of a robot's velocity that the air in its wake takes up."""
    file: FileName | None = None
    """With `{}` in place of 0, 1, 2 and so on, it names a time series."""
    occupancy: FileName | None = None
    """The GADEN file whose header says where the cells of a gridded or binary file are."""
    origin: tuple[FileCoordinate, FileCoordinate, FileCoordinate] | None = None
    """The point of the file that lies at the table's centre, on its surface."""
    period: Annotated[float, Meta(ge=0.001, le=1e6, description="the file's seconds")] = 1.0
    """How long each snapshot of a time series lasts."""
    loop_from: Annotated[int, Meta(ge=0, le=1000)] = 0
    """The snapshot that follows the last."""

    @property
    def has_open_edges(self) -> bool:
        """A table with inlets is a room, unless it says otherwise."""
        return self.edges == "open" if self.edges else not self.inlets
