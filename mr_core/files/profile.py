"""A robot profile: the body, motors and tag of one make of robot."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, structs

from mrtable.mr_core.files.toml import Delay, Settings, Share, Version, find_file, load

Size = Annotated[float, Meta(ge=0.002, le=0.5, description="metres")]


class Profile(Settings, frozen=True):
    radius: Size
    wheel_base: Size
    top_speed: Annotated[float, Meta(ge=0.01, le=1, description="metres a second")]
    version: Version = 1
    description: str = ""
    lag: Annotated[float, Meta(ge=0.001, le=0.5, description="seconds")] = 0.05
    """Time constant of the motors."""
    delay: Delay = 0.03
    """From sending a command until the motors get it."""
    dead_band: Annotated[float, Meta(ge=0, le=0.5)] = 0.04
    """Smaller commands do not turn a wheel."""
    slip: Share = 0.005
    """Deviation of a wheel's travel over one second, as a share of that travel."""
    pose_noise: Annotated[float, Meta(ge=0, le=0.01, description="metres")] = 0.0
    """Deviation of a virtual robot's position, as its views see it."""
    push_mass: Annotated[float, Meta(ge=0, le=100, description="kilograms")] = 0.04
    """Debris this heavy stops the robot; lighter debris slows it."""
    tag_size: Size = 0.020
    tag_height: Size = 0.025

    @property
    def berth(self) -> float:
        """The radius that others keep out of. A tag's corners may overhang, and hide another's."""
        return max(self.radius, 0.85 * self.tag_size)

    def on_field(self, glass_per_metre: float) -> "Profile":
        """A physical robot keeps its true size on a field that was scaled to fit the screen."""
        return structs.replace(
            self,
            radius=self.radius / glass_per_metre,
            tag_size=self.tag_size / glass_per_metre,
            wheel_base=self.wheel_base / glass_per_metre,
            top_speed=self.top_speed / glass_per_metre,
        )


def load_profile(name: str, folder: Path) -> Profile:
    return load(find_file(name, "profile", folder), Profile)
