"""Which of a scenario's robots are physical on a rig, and how the field lies on its glass."""

from pathlib import Path
from typing import NamedTuple

from mrtable.mr_core.errors import InputError, prefixed
from mrtable.mr_core.files.loading import ScenarioFile
from mrtable.mr_core.files.profile import Profile, load_profile
from mrtable.mr_core.files.rig import PhysicalRobot, Rig, load_rig
from mrtable.mr_core.files.toml import find_file
from mrtable.mr_core.pose import Point, fit_scale


class Member(NamedTuple):
    """A physical robot. Its profile is in true metres."""

    id: int
    row: int
    tag: int
    link: str
    address: int
    profile: Profile


class Fleet(NamedTuple):
    rig: Rig
    path: Path
    glass_size: Point
    glass_per_metre: float
    members: list[Member]
    profiles: list[Profile]
    """Of all the scenario's robots, in table metres."""


def muster(rig_name: str, file: ScenarioFile) -> Fleet:
    """A robot that the rig lists and the scenario lacks sits this game out."""
    path = find_file(rig_name, "rig")
    rig, scenario = load_rig(path), file.scenario
    glass_size = rig.screen.size or scenario.table.size
    scale = fit_scale(scenario.table.size, glass_size)
    rows = {robot.id: row for row, robot in enumerate(scenario.robots)}
    listed = rig.robots
    if rig.emulated and not listed:
        listed = tuple(PhysicalRobot(robot_id, address=row) for robot_id, row in rows.items())
    profiles, members = file.profiles(), []
    for index, robot in enumerate(listed):
        if robot.id in rows:
            row = rows[robot.id]
            with prefixed(f"{path}: robots[{index}].profile: "):
                profile = (
                    load_profile(robot.profile, path.parent) if robot.profile else profiles[row]
                )
            link = rig.link_of(robot)
            members.append(Member(robot.id, row, robot.tag_id, link, robot.link_address, profile))
            profiles[row] = profile.on_field(scale)
    if rig.cameras and not members:
        raise InputError(
            f"{path}: robots: none has an id that {file.path} uses. "
            f"Add a [[robots]] table with one of: {', '.join(map(str, rows))}."
        )
    return Fleet(rig, path, glass_size, scale, members, profiles)
