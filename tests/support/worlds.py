"""Small worlds, written as the tables of a scenario file."""

from pathlib import Path

from mrtable.agents import Command
from mrtable.games.simulation import Simulation
from mrtable.games.table import Table
from mrtable.mr_core.files.loading import ScenarioFile
from mrtable.mr_core.files.scenario import Scenario
from mrtable.mr_core.files.toml import convert
from mrtable.mr_core.views.viewer import Viewer
from mrtable.mr_core.world.inputs import Fix, Inputs

RADIUS = 0.0125
TOP_SPEED = 0.3
NO_SLIP = {"slip": [0, 0]}


def scenario_file(**keys):
    return ScenarioFile(convert(keys, Scenario, ""), Path("test.toml"))


def robots_at(*poses):
    return [{"id": index, "pose": list(pose)} for index, pose in enumerate(poses)]


def wall(*points, **keys):
    return {"points": [list(point) for point in points], **keys}


def box(left, bottom, right, top):
    return [[left, bottom], [right, bottom], [right, top], [left, top]]


def table_of(*poses, seed=0, engine=None, **keys):
    keys = {"randomise": NO_SLIP, "robots": robots_at(*poses or [(-0.4, -0.2, 0)])} | keys
    return Table(Simulation(scenario_file(**keys), seed=seed, engine=engine))


def play(table, seconds, *commands):
    """Give robot k the k-th command for a while."""
    for _ in range(round(seconds * table.state.scenario.rate)):
        table.step(Inputs(dict(enumerate(commands))))


def drive(table, seconds, left, right):
    play(table, seconds, Command(left, right))


def carry(table, places, heading=0.0):
    """Report robot 0, as a tracked robot, at one place a tick; None is a tick unseen."""
    for place in places:
        fixes = {} if place is None else {0: Fix(*place, heading)}
        table.step(Inputs(sources={0: "tracked"}, fixes=fixes))


def robot(table, row=0):
    return table.state.robots[0, row]


def body(table, row=0):
    return table.state.bodies[0, row]


def view_of(table, row=0):
    return Viewer(table.state).views()[row]
