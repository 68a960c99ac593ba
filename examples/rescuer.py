"""A first rescue agent. Try it with: mrtable run rescue --agent 0=examples/rescuer.py"""

from mrtable.agents import Command, View


def act(view: View) -> Command:
    if view.can("load"):
        return Command.stop().doing("load")
    if view.can("unload") and view.readings["in_refuge"]:
        return Command.stop().doing("unload")
    target = view.nearest("refuge" if view.can("unload") else "victim")
    if target is not None:
        return Command.toward(target)
    if view.scan[0] < 0.04:
        return Command.wheels(-0.2, 0.2)
    return Command.wheels(0.5, 0.5)
