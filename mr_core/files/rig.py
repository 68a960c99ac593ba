"""The rig file: which screen, camera, links and physical robots a table has."""

from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from mrtable.mr_core.errors import InputError, prefixed
from mrtable.mr_core.files.scenario import MAX_ROBOTS
from mrtable.mr_core.files.toml import Delay, Extent, RobotId, Settings, Version, load, suggest

EMULATED = "emulated"
"""As a camera's source and a link's port, this stands for the emulator's device."""

Pixels = Annotated[int, Meta(ge=120, le=8192)]


class ScreenEntry(Settings, frozen=True):
    size: tuple[Extent, Extent] | None = None
    monitor: Annotated[int, Meta(ge=0, le=15)] = 0
    full_screen: bool | None = None


class CameraEntry(Settings, frozen=True):
    source: Annotated[int, Meta(ge=0, le=99)] | str
    calibration: str | None = None
    resolution: tuple[Pixels, Pixels] | None = None
    delay: Delay = 0.06
    height: Extent | None = None


class LinkEntry(Settings, frozen=True):
    name: str
    port: str
    driver: Literal["sir"] = "sir"
    baud: Annotated[int, Meta(ge=1200, le=4_000_000)] = 115200


class PhysicalRobot(Settings, frozen=True):
    id: RobotId
    tag: RobotId | None = None
    link: str | None = None
    address: Annotated[int, Meta(ge=0, le=255)] | None = None
    profile: str | None = None

    @property
    def tag_id(self) -> int:
        return self.id if self.tag is None else self.tag

    @property
    def link_address(self) -> int:
        return self.id if self.address is None else self.address


class Rig(Settings, frozen=True):
    version: Version = 1
    description: str = ""
    screen: ScreenEntry = ScreenEntry()
    cameras: Annotated[tuple[CameraEntry, ...], Meta(max_length=1)] = ()
    links: Annotated[tuple[LinkEntry, ...], Meta(max_length=64)] = ()
    robots: Annotated[tuple[PhysicalRobot, ...], Meta(max_length=MAX_ROBOTS)] = ()

    @property
    def emulated(self) -> bool:
        return any(camera.source == EMULATED for camera in self.cameras)

    def link_of(self, robot: PhysicalRobot) -> str:
        return self.links[0].name if robot.link is None else robot.link


def load_rig(path: Path) -> Rig:
    rig = load(path, Rig)
    with prefixed(f"{path}: "):
        _check_devices(rig)
        _check_robots(rig)
    return rig


def check_unique(section: str, key: str, values: Sequence[Hashable]) -> None:
    first: dict[Hashable, int] = {}
    for index, value in enumerate(values):
        if first.setdefault(value, index) != index:
            raise InputError(
                f"{section}[{index}].{key}: the same as in {section}[{first[value]}]. "
                "Give each its own."
            )


def _check_devices(rig: Rig) -> None:
    if rig.robots and not rig.cameras:
        raise InputError("cameras: missing. Physical robots need a [[cameras]] table to be seen.")
    if (rig.robots or rig.emulated) and not rig.links:
        raise InputError("links: missing. Physical robots need a [[links]] table to be driven.")
    if rig.cameras and not rig.emulated and rig.screen.size is None:
        raise InputError("screen.size: missing. Give the picture's width and height in metres.")
    check_unique("links", "name", [link.name for link in rig.links])
    if not rig.emulated:
        check_unique("links", "port", [link.port for link in rig.links])
    for index, link in enumerate(rig.links):
        if (link.port == EMULATED) != rig.emulated:
            raise InputError(
                f'links[{index}].port: found "{link.port}". The camera and every link must be '
                f'"{EMULATED}", or none of them, so that no robot is driven unseen.'
            )


def _check_robots(rig: Rig) -> None:
    names = [link.name for link in rig.links]
    for index, robot in enumerate(rig.robots):
        if robot.link is None and len(names) > 1:
            raise InputError(f"robots[{index}].link: missing. Choose from: {', '.join(names)}.")
        if rig.link_of(robot) not in names:
            raise InputError(
                f'robots[{index}].link: there is no link "{robot.link}". '
                + suggest(rig.link_of(robot), names)
            )
        if robot.link_address > 255:
            raise InputError(f"robots[{index}].address: missing. Give one from 0 to 255.")
    check_unique("robots", "id", [robot.id for robot in rig.robots])
    check_unique("robots", "tag", [robot.tag_id for robot in rig.robots])
    check_unique("robots", "address", [(rig.link_of(r), r.link_address) for r in rig.robots])
