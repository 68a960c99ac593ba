"""The `[wind]` table."""

from typing import Annotated, Literal

from msgspec import Meta

from mrtable.mr_core.files.toml import Place, Settings, Speed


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
    edges: Literal["open", "closed"] | None = None
    inlets: Annotated[tuple[Inlet, ...], Meta(max_length=50)] = ()
    outlets: Annotated[tuple[Outlet, ...], Meta(max_length=50)] = ()

    @property
    def has_open_edges(self) -> bool:
        """A table with inlets is a room, unless it says otherwise."""
        return self.edges == "open" if self.edges else not self.inlets
