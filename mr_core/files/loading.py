"""Finds and reads a scenario, with the robot profiles that it names."""

from pathlib import Path
from typing import NamedTuple

from mrtable.mr_core.errors import prefixed
from mrtable.mr_core.files.profile import Profile, load_profile
from mrtable.mr_core.files.scenario import Scenario
from mrtable.mr_core.files.toml import find_file, load


class ScenarioFile(NamedTuple):
    scenario: Scenario
    path: Path
    """Relative paths start from here, and errors name it."""
    trusted: bool = False
    """Whether the user has agreed to run the Python file that it names as its game."""

    def profiles(self) -> list[Profile]:
        """One for each robot, in the scenario's order."""
        loaded: dict[str, Profile] = {}
        for index, robot in enumerate(self.scenario.robots):
            if robot.profile not in loaded:
                with prefixed(f"{self.path}: robots[{index}].profile: "):
                    loaded[robot.profile] = load_profile(robot.profile, self.path.parent)
        return [loaded[robot.profile] for robot in self.scenario.robots]


def load_scenario(name: str | Path, *, trust: bool = False) -> ScenarioFile:
    """`name` is a shipped scenario's name or a file's path."""
    path = find_file(name, "scenario")
    return ScenarioFile(load(path, Scenario), path, trust)
