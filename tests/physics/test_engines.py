"""What every contact engine must do. Tolerances are in metres."""

import importlib.util
import math

import numpy as np
import pytest
import shapely

from mrtable.agents import Command
from mrtable.mr_core.geometry.shapes import solid_polygons, table_polygon
from mrtable.mr_core.world.bodies import corners_of
from support.worlds import RADIUS, body, carry, drive, play, robot, table_of, wall

WALL = wall((0.1, -0.26), (0.1, 0.26))
needs_bullet = pytest.mark.skipif(not importlib.util.find_spec("pybullet"), reason="needs PyBullet")


@pytest.fixture(params=["planar", pytest.param("bullet", marks=needs_bullet)])
def engine(request):
    return request.param


def line(start, end, step=0.003):
    return [(x, 0.0) for x in np.arange(start, end + 1e-9, step)]


def test_what_is_left_alone_stays_put(engine):
    debris = [{"at": [0.1 * sides - 0.5, 0], "sides": sides} for sides in range(3, 9)]
    table = table_of(engine=engine, debris=debris, balls=[{"at": [0, 0.1]}])
    before = table.state.bodies.copy()
    play(table, 5)
    for key in ("x", "y", "top"):
        assert table.state.bodies[key] == pytest.approx(before[key], abs=0.0003)


def test_a_robot_pushes_a_box_ahead_of_it_and_friction_then_stops_it(engine):
    plank = {"at": [0, 0], "size": [0.02, 0.05, 0.01]}
    table = table_of((-0.05, 0, 0), engine=engine, debris=[plank])
    drive(table, 1, 1, 1)
    drive(table, 1, 0, 0)
    assert body(table)["x"] > 0.03
    outline = shapely.Polygon(corners_of(table.state.bodies[0])[0])
    gap = outline.distance(shapely.Point(robot(table)["x"], robot(table)["y"])) - RADIUS
    assert gap == pytest.approx(0, abs=0.002)
    assert abs(body(table)["vx"]) < 0.001


def test_a_push_off_centre_turns_a_plank(engine):
    plank = {"at": [0, -0.03], "size": [0.01, 0.08, 0.01]}
    table = table_of((-0.05, 0, 0), engine=engine, debris=[plank])
    drive(table, 0.8, 1, 1)
    corners = np.array(corners_of(table.state.bodies[0])[0])
    assert corners[corners[:, 1].argmax(), 0] - corners[corners[:, 1].argmin(), 0] > 0.025


def test_a_box_pushes_the_next_until_a_wall_blocks_both(engine):
    debris = [
        {"at": [0, 0], "size": [0.02, 0.04, 0.01]},
        {"at": [0.04, 0], "size": [0.02, 0.06, 0.01]},
    ]
    table = table_of((-0.05, 0, 0), engine=engine, debris=debris, walls=[WALL])
    drive(table, 3, 1, 1)
    assert table.state.bodies["x"][0] == pytest.approx([0.068, 0.088], abs=0.0015)
    assert robot(table)["x"] == pytest.approx(0.058 - RADIUS, abs=0.002)


def test_thrown_debris_slides_as_far_as_coulomb_friction_says(engine):
    table = table_of(engine=engine, debris=[{"at": [0, 0], "size": [0.03, 0.03, 0.005]}])
    table.state.bodies["vx"][0, 0] = 0.8
    play(table, 1)
    assert body(table)["x"] == pytest.approx(0.8**2 / (2 * 0.5 * 9.81), rel=0.1)


def test_a_rolling_ball_slows_exponentially(engine):
    table = table_of(engine=engine, balls=[{"at": [-0.2, 0], "velocity": [0.3, 0]}])
    play(table, 2)
    assert body(table)["x"] + 0.2 == pytest.approx(0.3 / 0.7 * (1 - math.exp(-1.4)), rel=0.02)


@pytest.mark.parametrize("speed", [0.1, 0.5, 1.0])
def test_a_ball_bounces_off_a_wall_with_four_fifths_of_its_speed(engine, speed):
    ball = {"at": [0.08, -0.1], "velocity": [speed, 0.1]}
    table = table_of(engine=engine, balls=[ball], walls=[WALL])
    play(table, 0.2)
    drag = math.exp(-0.7 * 0.2)
    assert body(table)["vx"] == pytest.approx(-0.8 * speed * drag, rel=0.12)
    assert body(table)["vy"] == pytest.approx(0.1 * drag, rel=0.05)


def test_no_small_ball_tunnels_through_a_thin_wall_at_a_metre_a_second(engine):
    balls = [
        {"at": [0.0017 * k, 0.02 * k - 0.2], "radius": 0.005, "velocity": [1, 0]} for k in range(20)
    ]
    table = table_of(engine=engine, balls=balls, walls=[WALL])
    play(table, 0.3)
    assert (table.state.bodies["x"] < 0.1).all()
    assert (table.state.bodies["vx"] < 0).all()


def test_a_moving_robot_knocks_a_ball_ahead(engine):
    table = table_of((-0.2, 0, 0), engine=engine, balls=[{"at": [-0.1, 0]}])
    drive(table, 0.8, 0.5, 0.5)
    assert 0.15 < body(table)["vx"] < 0.15 * 1.4


def test_a_rule_can_put_a_body_somewhere_else(engine):
    table = table_of(engine=engine, debris=[{"at": [0, 0]}])
    play(table, 0.1)
    table.state.bodies["x"][0, 0] = 0.2
    play(table, 0.1)
    outline = shapely.Polygon(corners_of(table.state.bodies[0])[0])
    assert outline.bounds == pytest.approx((0.19, -0.01, 0.21, 0.01), abs=0.0003)


def test_a_stack_stands_and_travels_with_its_bottom_piece(engine):
    debris = [{"at": [0, 0], "size": [side, side, 0.01]} for side in (0.03, 0.02, 0.015)]
    table = table_of((-0.05, 0, 0), engine=engine, debris=debris)
    drive(table, 1.3, 0.2, 0.2)
    bodies = table.state.bodies[0]
    assert bodies["top"] == pytest.approx([0.01, 0.02, 0.03], abs=0.0005)
    assert bodies["x"][0] > 0.02
    assert np.ptp(bodies["x"]) < 0.003


def test_nothing_leaves_the_table_or_enters_a_wall_under_wild_driving(engine):
    rng = np.random.default_rng(0)
    places = [[x, y] for x in (-0.12, -0.06, 0.06, 0.12) for y in (-0.06, 0, 0.06)]
    table = table_of(
        engine=engine,
        table={"size": [0.3, 0.2]},
        robots=[{"id": k} for k in range(6)],
        walls=[wall((0, -0.05), (0, 0.05))],
        debris=[{"at": at, "sides": 3 + k % 6} for k, at in enumerate(places[:10])],
        balls=[{"at": at} for at in places[10:]],
    )
    scenario = table.state.scenario
    room = table_polygon(scenario).difference(solid_polygons(scenario)["walls[0]"]).buffer(0.002)
    for _ in range(120):
        play(table, 0.5, *(Command(*rng.uniform(-0.4, 1, 2)) for _ in range(6)))
        robots, bodies = table.state.robots[0], table.state.bodies[0]
        shapes = [shapely.Polygon(corners) for corners in corners_of(bodies[:10])]
        shapes += [shapely.Point(b["x"], b["y"]).buffer(b["reach"]) for b in bodies[10:]]
        shapes += [shapely.Point(r["x"], r["y"]).buffer(RADIUS) for r in robots]
        assert shapely.contains(room, shapes).all()


def test_a_tracked_robot_pushes_debris_and_is_never_moved_itself(engine):
    table = table_of((-0.05, 0, 0), engine=engine, debris=[{"at": [0, 0]}])
    carry(table, line(-0.05, 0.04))
    assert robot(table)["x"] == pytest.approx(0.04, abs=1e-9)
    assert body(table)["x"] == pytest.approx(0.04 + RADIUS + 0.01, abs=0.002)


def test_a_blocked_proxy_jams_then_lets_go_and_rejoins_its_robot(engine):
    plank = {"at": [0.088, 0], "size": [0.02, 0.06, 0.01]}
    table = table_of((0, 0, 0), engine=engine, debris=[plank], walls=[WALL])
    carry(table, line(0, 0.075))
    assert robot(table)["jammed"]
    carry(table, line(0.075, 0.18))
    assert not robot(table)["ghost"]
    assert robot(table)["proxy_x"] == pytest.approx(0.18, abs=0.0005)
    assert (body(table)["x"], body(table)["y"]) == pytest.approx((0.088, 0), abs=0.002)


@pytest.mark.parametrize("unseen_ticks", [0, 10])
def test_a_robot_put_down_elsewhere_sweeps_nothing_aside(engine, unseen_ticks):
    table = table_of((-0.1, 0, 0), engine=engine, debris=[{"at": [0, 0]}, {"at": [0.1, 0]}])
    carry(table, [(-0.1, 0)] * 3 + [None] * unseen_ticks + [(0.105, 0)] * 20)
    assert table.state.bodies["x"][0] == pytest.approx([0, 0.1], abs=0.0003)
    assert robot(table)["ghost"]
    carry(table, line(0.105, 0.15) + line(0.15, 0.1, -0.003) + [(0.1, 0)])
    assert body(table, 1)["x"] < 0.085


@needs_bullet
def test_under_pybullet_a_piece_that_overhangs_topples_to_the_floor():
    debris = [{"at": [0, 0], "size": [0.02, 0.02, 0.03]}, {"at": [0.016, 0], "size": [0.02] * 3}]
    table = table_of(engine="bullet", debris=debris)
    assert body(table, 1)["top"] == pytest.approx(0.05)
    play(table, 2)
    assert body(table, 1)["top"] == pytest.approx(0.02, abs=0.001)
    assert shapely.Polygon(corners_of(table.state.bodies[0])[1]).area == pytest.approx(4e-4, 0.05)


def test_a_heavy_piece_does_not_sink_through_a_light_one(engine):
    lead = {"at": [0, 0], "size": [0.04, 0.04, 0.02], "material": "lead"}
    table = table_of(engine=engine, debris=[{"at": [0, 0]}, lead])
    play(table, 3)
    assert table.state.bodies["top"][0] == pytest.approx([0.01, 0.03], abs=0.0005)


@pytest.mark.parametrize(
    "behind",
    [
        [{"at": [0.021, 0], "size": [0.02, 0.2, 0.01], "mass": 0.1}],
        [{"at": [0.0205 * k, 0], "size": [0.02, 0.06, 0.01], "mass": 0.03} for k in range(1, 5)],
    ],
    ids=["one heavy piece", "a row of lighter ones"],
)
def test_a_light_piece_is_no_way_to_push_what_is_too_heavy(engine, behind):
    table = table_of((-0.06, 0, 0), engine=engine, debris=[{"at": [0, 0]}, *behind])
    drive(table, 5, 1, 1)
    assert body(table, len(behind))["x"] == pytest.approx(behind[-1]["at"][0], abs=0.002)


def test_an_overhanging_piece_meets_robots_and_walls(engine):
    plate = {"at": [0.005, 0], "size": [0.08, 0.08, 0.005]}
    table = table_of((-0.1, 0, 0), engine=engine, debris=[{"at": [0, 0]}, plate], walls=[WALL])
    drive(table, 6, 1, 1)
    outline = shapely.Polygon(corners_of(table.state.bodies[0])[1])
    assert 0.09 < outline.bounds[2] < 0.098 + 0.002
    assert outline.distance(shapely.Point(robot(table)["x"], robot(table)["y"])) > RADIUS - 0.002


def test_only_the_wheel_filter_slows_a_robot_that_pushes(engine):
    plank = {"at": [0, 0], "size": [0.02, 0.1, 0.01], "mass": 0.02}
    table = table_of((-0.025, 0, 0), engine=engine, debris=[plank])
    drive(table, 0.5, 1, 1)
    start = robot(table)["x"]
    drive(table, 0.5, 1, 1)
    assert (robot(table)["x"] - start) / 0.5 == pytest.approx(0.08 * (1 - 0.02 / 0.04), rel=0.1)
