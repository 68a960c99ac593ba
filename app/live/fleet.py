"""Which of a scenario's robots are physical on a rig, and how the field lies on its glass."""

import math
from pathlib import Path
from typing import NamedTuple

from mrtable.mr_core.errors import InputError, prefixed
from mrtable.mr_core.files.loading import ScenarioFile
from mrtable.mr_core.files.profile import Profile, load_profile
from mrtable.mr_core.files.rig import PhysicalRobot, Rig, load_rig
from mrtable.mr_core.files.toml import find_file
from mrtable.mr_core.pose import Point, fit_scale
from mrtable.robot_link.broadcast import update_bytes
from mrtable.robot_link.sender import airtime_s

LONGEST_UPDATE_S = 0.06


class Member(NamedTuple):
    """A physical robot. Its profile is in true metres."""

    id: int
    row: int
    tag: int
    link: str
    address: int
    profile: Profile
    airtime_s: float = 0.0
    """How long its link takes to send every robot on it one command."""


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
    with prefixed(f"{path}: "):
        airtimes = _airtimes(rig, members)
    members = [member._replace(airtime_s=airtimes[member.link]) for member in members]
    return Fleet(rig, path, glass_size, scale, members, profiles)


def _airtimes(rig: Rig, members: list[Member]) -> dict[str, float]:
    airtimes = {}
    for index, link in enumerate(rig.links):
        addresses = frozenset(member.address for member in members if member.link == link.name)
        airtimes[link.name] = update_s = airtime_s(update_bytes(addresses), link.baud)
        if update_s > LONGEST_UPDATE_S:
            raise InputError(
                f"links[{index}].baud: at {link.baud} its {len(addresses)} robots get only "
                f"{1 / update_s:.1f} commands a second, too few to stop them at walls. Give at "
                f"least {math.ceil(link.baud * update_s / LONGEST_UPDATE_S)}, or add a link."
            )
    return airtimes
