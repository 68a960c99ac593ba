"""Drives to its goal, round the robots in the way."""

from mrtable.agents import Command, View
from mrtable.agents.builtin.steering import past_robots


def act(view: View) -> Command:
    goal = view.nearest("goal")
    if goal is None or goal.distance < view.radius / 2:
        return Command.stop()
    return Command.toward(past_robots(view, goal), speed=0.8)
