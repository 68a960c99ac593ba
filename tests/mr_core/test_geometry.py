"""Checked against shapely."""

import itertools
import math

import numpy as np
import pytest
import shapely

from mrtable.mr_core.geometry.layout import build_layout, free_spots
from mrtable.mr_core.geometry.planning import Planner
from mrtable.mr_core.geometry.shapes import debris_polygon, solid_polygons, table_polygon
from mrtable.mr_core.geometry.walls import clearance, in_sight
from support.worlds import RADIUS, box, scenario_file, table_of, view_of, wall

CLUTTER = {
    "walls": [wall((-0.3, -0.1), (-0.1, 0.1), (0.1, 0.12)), wall((0.3, -0.2), (0.3, 0.2))],
    "buildings": [{"outline": [[0, -0.2], [0.2, -0.15], [0.1, -0.1], [0.15, 0.0], [0, -0.05]]}],
}


def solids_of(scenario):
    return shapely.union_all(list(solid_polygons(scenario).values()))


def open_points(scenario, count):
    points = np.random.default_rng(1).uniform((-0.46, -0.25), (0.46, 0.25), (count, 2))
    return points[~shapely.intersects_xy(solids_of(scenario), *points.T)]


def test_clearance_is_the_distance_to_the_nearest_wall_or_edge():
    scenario = scenario_file(**CLUTTER).scenario
    layout = build_layout(scenario)
    obstacles = solids_of(scenario).union(table_polygon(scenario).exterior)
    for x, y in open_points(scenario, 300):
        expected = obstacles.distance(shapely.Point(x, y))
        # A facade's sharp corner is cut off by about its thickness.
        assert clearance(layout, x, y, 1.0) == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize("more_walls", [0, 150])
def test_sight_is_cut_by_exactly_the_walls(more_walls):
    starts = np.random.default_rng(0).uniform(-0.45, 0.45, (more_walls, 2)).tolist()
    stubs = [wall((x, y), (x + 0.01, y + y / 30), thickness=0.001) for x, y in starts]
    scenario = scenario_file(walls=CLUTTER["walls"] + stubs).scenario
    layout, solids, points = (
        build_layout(scenario),
        solids_of(scenario),
        open_points(scenario, 1000),
    )
    for start, end in itertools.pairwise(points):
        blocked = solids.intersects(shapely.LineString([start, end]))
        assert in_sight(layout, *start, *end, -1) != blocked


@pytest.mark.parametrize("rays", [1, 3, 16, 90])
def test_each_ray_ends_at_the_first_wall_debris_ball_robot_or_edge(rays):
    rng = np.random.default_rng(rays)
    debris = [
        {"at": [x, -0.2], "size": [0.04, 0.02, 0.01], "sides": sides, "angle": rng.uniform(0, 3)}
        for x, sides in zip(np.linspace(-0.4, 0.2, 6).tolist(), range(3, 9), strict=True)
    ]
    table = table_of(
        robots=[{"id": k} for k in range(40)],
        walls=CLUTTER["walls"],
        debris=debris,
        balls=[{"at": [0.4, 0.0], "radius": 0.02}],
        senses={"rays": rays, "range": 0.25},
    )
    scenario, robots = table.state.scenario, table.state.robots[0]
    discs = [shapely.Point(r["x"], r["y"]).buffer(RADIUS, 256) for r in robots]
    fixed = [solids_of(scenario), table_polygon(scenario).exterior]
    fixed += [*map(debris_polygon, scenario.debris), shapely.Point(0.4, 0).buffer(0.02, 256)]
    for row in range(0, 40, 4):
        me, others = robots[row], fixed + discs[:row] + discs[row + 1 :]
        here = shapely.Point(me["x"], me["y"])
        for ray, found in enumerate(view_of(table, row).scan):
            angle = me["heading"] + math.tau * ray / rays
            end = (here.x + 0.25 * math.cos(angle), here.y + 0.25 * math.sin(angle))
            hits = shapely.intersection(shapely.LineString([here, end]), others)
            assert found == pytest.approx(np.nanmin([0.25, *here.distance(hits)]), abs=2e-5)


def test_random_starts_avoid_a_closed_room():
    room = wall(*box(0.2, -0.1, 0.4, 0.1), (0.2, -0.1))
    spots = free_spots(scenario_file(walls=[room]).scenario, RADIUS)
    assert len(spots) > 10_000
    assert not shapely.contains_xy(shapely.box(0.19, -0.11, 0.41, 0.11), *spots.T).any()


def test_a_planned_path_goes_round_a_wall_with_room_for_the_robot():
    view = view_of(table_of(walls=[wall((0, -0.26), (0, 0.1))]))
    planner = Planner(view.map, RADIUS)
    routes = planner.routes_from((-0.2, -0.1), np.zeros(len(planner.places)))
    path = shapely.LineString(routes.path_to(planner.node_near((0.2, -0.1))))
    assert path.distance(shapely.Polygon(view.map.solids[0])) >= RADIUS
    taut = 2 * math.hypot(0.2, 0.2 + RADIUS)
    assert taut < path.length < 1.2 * taut
