"""The agents of one game: which drives which robot, and what happens when one fails."""

import sys
from collections.abc import Collection, Iterable, Sequence

from mrtable.agents import Command, View
from mrtable.agents.loading import load_agent
from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.scenario import Scenario
from mrtable.mr_core.files.toml import suggest
from mrtable.mr_core.user_code import describe_failure


class Crew:
    """`choices` are `[ROBOT_ID=|TEAM=]FILE_OR_NAME`. A robot's own beats its team's beats all's."""

    def __init__(self, scenario: Scenario, choices: Sequence[str]) -> None:
        chosen = dict(_parse(choice, scenario) for choice in choices)
        self._agents = {
            robot.id: load_agent(
                chosen.get(str(robot.id)) or chosen.get(robot.team) or chosen.get("", "builtin"),
                scenario,
            )
            for robot in scenario.robots
        }
        self.failures: dict[int, str] = {}
        """By robot id. A robot whose agent has failed stands still for the rest of the game."""

    def answer(self, views: Iterable[View], actions: Collection[str]) -> dict[int, Command]:
        commands = {}
        for view in views:
            if view.id not in self.failures:
                try:
                    commands[view.id] = _checked(self._agents[view.id](view), actions)
                except (Exception, SystemExit) as error:
                    self._fail(view.id, describe_failure(error))
        return commands

    def _fail(self, robot: int, reason: str) -> None:
        repeated = reason in self.failures.values()
        self.failures[robot] = reason
        detail = " in the same way." if repeated else f":\n{reason}"
        print(f"Robot {robot} has stopped, because its agent failed{detail}", file=sys.stderr)


def _checked(command: object, actions: Collection[str]) -> Command:
    if not isinstance(command, Command):
        raise TypeError(f"act returned {command!r}. Return a Command, such as Command.stop().")
    if command.action is not None and command.action not in actions:
        raise ValueError(
            f'this game has no action "{command.action}". ' + suggest(command.action, actions)
        )
    return command


def _parse(choice: str, scenario: Scenario) -> tuple[str, str]:
    target, equals, name = choice.partition("=")
    if not equals or not target.isalnum():
        return "", choice
    targets = [*scenario.teams, *(str(robot.id) for robot in scenario.robots)]
    if target not in targets or not name:
        raise InputError(
            f"--agent {choice}: give a file or name after one of this scenario's teams or robots: "
            f"{', '.join(targets)}."
        )
    return target, name
