import math

import numpy as np
import pytest

from mrtable.agents import Command, Vector
from mrtable.mr_core.geometry.walls import clearance
from mrtable.mr_core.world.inputs import Fix, Inputs
from support.worlds import RADIUS, box, carry, drive, play, robot, table_of, wall

MAZE = {
    "walls": [wall((0, -0.1), (0, 0.1), (0.1, 0.02)), wall((-0.2, 0.0195), (-0.08, 0.0195))],
    "buildings": [{"outline": box(-0.2, -0.1, -0.08, -0.0175)}],
    "table": {"size": [0.5, 0.3]},
}


class LateRobot:
    """A physical robot in plain Python, which nothing but its wheel commands can stop."""

    def __init__(self, pose, gains=(1, 1), camera_ticks=2):
        self.pose, self.gains = np.array(pose, float), np.array(gains)
        self.speeds, self.sent = np.zeros(2), [np.zeros(2)]
        self.seen = [self.pose.copy()] * camera_ticks

    def tick(self, table, command):
        inputs = Inputs({0: command}, sources={0: "tracked"})
        self.sent.append(np.array(table.switch(inputs)[0]))
        for step in range(10):
            # The 30 ms command delay is nine tenths of a tick.
            wheels = self.sent[-1 if step == 9 else -2]
            target = np.where(abs(wheels) < 0.04, 0, wheels) * 0.3 * self.gains
            self.speeds += (target - self.speeds) * (1 - math.exp(-1 / 300 / 0.05))
            forward, heading = self.speeds.mean(), self.pose[2]
            turn = (self.speeds[1] - self.speeds[0]) / 0.022
            self.pose += (
                np.array([forward * math.cos(heading), forward * math.sin(heading), turn]) / 300
            )
        self.seen.append(self.pose.copy())
        inputs.fixes = {0: Fix(*self.seen.pop(0), len(self.seen) / 30)}
        table.advance(inputs)

    def depth(self, table):
        return RADIUS - clearance(table.state.layout, self.pose[0], self.pose[1], 1.0)


@pytest.mark.parametrize("wheels", [(math.nan, 1), (1, math.inf), (-math.inf, math.nan)])
def test_a_command_that_is_not_finite_is_a_stop(wheels):
    table = table_of((0, 0, 0))
    assert table.switch(Inputs({0: Command(*wheels)})) == {0: (0, 0)}


def test_an_aim_that_is_not_finite_never_reaches_the_rules():
    table = table_of((0, 0, 0))
    table.switch(Inputs({0: Command(1, 1, aim=Vector(math.nan, 0))}))
    assert table.state.orders[0, 0].tolist() == (0, 0, 0, 0, 0)


def test_commands_out_of_range_are_clamped():
    assert table_of((0, 0, 0)).switch(Inputs({0: Command(1e300, -7)})) == {0: (1, -1)}


def test_stop_all_and_a_missing_command_both_stop_a_robot():
    table = table_of((0, 0, 0))
    assert table.switch(Inputs({0: Command(1, 1)}, stop_all=True)) == {0: (0, 0)}
    assert table.switch(Inputs()) == {0: (0, 0)}


def test_a_tracked_robot_is_driven_only_while_the_camera_sees_it():
    table, forward = table_of((0, 0, 0)), Inputs({0: Command(0.5, 0.5)}, sources={0: "tracked"})
    assert table.switch(forward)[0] == (0, 0)
    carry(table, [(0, 0), None, None])
    assert table.switch(forward)[0] == (0.5, 0.5)
    carry(table, [None] * 3)
    assert table.switch(forward)[0] == (0, 0)


def test_a_fix_that_is_not_finite_counts_as_unseen():
    table = table_of((0, 0, 0))
    carry(table, [(0.1, 0), (math.nan, 0), (math.inf, 0)])
    assert robot(table)["x"] == 0.1


@pytest.mark.parametrize("gains", [(1, 1), (1.03, 0.97)])
@pytest.mark.parametrize("camera_ticks", [1, 3])
def test_no_driving_takes_a_late_robot_three_millimetres_into_a_wall(gains, camera_ticks):
    rng = np.random.default_rng(camera_ticks)
    table, real = (
        table_of(**MAZE, robots=[{"id": 0}]),
        LateRobot((-0.14, 0, 0), gains, camera_ticks),
    )
    depths, travelled = [], 0.0
    for _ in range(250):
        wheels = rng.choice([(1, 1), (-1, -1), (1, 0.8), (0.3, 1), rng.uniform(-1, 1, 2)])
        for _ in range(rng.choice([1, 3, 30])):
            real.tick(table, Command(*wheels))
            depths.append(real.depth(table))
            travelled += abs(real.speeds.mean()) / 30
    assert max(depths) < 0.003
    assert travelled > 3


@pytest.mark.parametrize("heading", [-0.5, -0.1, 0, 0.2, 0.6])
def test_a_robot_that_enters_a_narrow_street_askew_is_steered_through(heading):
    street = [wall((-0.2, y), (0.1, y)) for y in (-0.0195, 0.0195)]
    table, real = table_of(walls=street), LateRobot((-0.19, 0, heading), (1.03, 0.97))
    for _ in range(200):
        real.tick(table, Command(1, 1))
        assert real.depth(table) < 0.003
    assert real.pose[0] > 0.12


def test_a_robot_put_down_on_a_wall_can_drive_off_it():
    table, real = table_of(walls=[wall((0, -0.2), (0, 0.2))]), LateRobot((0.004, 0, 0.2))
    for _ in range(60):
        real.tick(table, Command(0.5, 0.5))
    assert real.pose[0] > 0.05


def test_debris_against_a_wall_stops_a_physical_robot():
    plank = {"at": [0.03, 0], "size": [0.02, 0.08, 0.01]}
    table = table_of(walls=[wall((0.1, -0.2), (0.1, 0.2))], debris=[plank])
    real = LateRobot((-0.1, 0, 0))
    for _ in range(150):
        real.tick(table, Command(1, 1))
    touching = 0.098 - 0.02 - RADIUS
    assert touching - 0.002 < real.pose[0] < touching + 0.008
    assert table.state.bodies["x"][0, 0] == pytest.approx(0.088, abs=0.002)


def test_heavier_debris_is_pushed_more_slowly_and_too_heavy_not_at_all():
    def pushed(mass):
        table = table_of((-0.03, 0, 0), debris=[{"at": [0, 0], "mass": mass}])
        drive(table, 1.5, 1, 1)
        return table.state.bodies["x"][0, 0]

    assert pushed(0.002) > 1.5 * pushed(0.02) > 0.03
    assert pushed(0.05) == pytest.approx(0, abs=0.001)


def test_robots_driven_at_each_other_stop_before_their_tags_overlap():
    table = table_of((-0.2, 0, 0), (0.2, 0, math.pi))
    play(table, 3, Command(1, 1), Command(1, 1))
    assert 0.032 < robot(table, 1)["x"] - robot(table, 0)["x"] < 0.042
