"""An agent for the game in harvest.py."""

from mrtable.agents import Command, View


def act(view: View) -> Command:
    if view.can("pick"):
        return Command.stop().doing("pick")
    if sample := view.nearest("sample"):
        return Command.toward(sample)
    return Command.wheels(-0.2, 0.2) if view.scan[0] < 0.08 else Command.wheels(0.6, 0.6)
