"""Roams by the range scan alone, away from obstacles and fire."""

import math

from mrtable.agents import Command, Vector, View


def act(view: View) -> Command:
    aim = Vector(1.0, 0.3 * math.sin(0.7 * view.time + view.id))
    comfort = 5 * view.radius
    for ray, distance in enumerate(view.scan):
        if distance < comfort:
            # Turned a little, so that a wall dead ahead is passed on the left.
            away = Vector.polar(1, math.tau * ray / len(view.scan) + math.pi - 0.4)
            aim += away * (16 / len(view.scan) * (1 - distance / comfort))
    for fire in view.all("fire"):
        aim -= fire.unit() * (3 * max(0.0, 1 - fire.distance / (2 * comfort)))
    return Command.toward(aim, speed=0.5)
