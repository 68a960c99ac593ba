import math

import msgspec
import numpy as np
import pytest

from mrtable.agents import Command, Vector, View
from mrtable.mr_core.records import new_rows
from mrtable.mr_core.views.viewer import Viewer
from mrtable.mr_core.world.fields import NamedField, new_grid
from mrtable.mr_core.world.veil import Cover, Haze, Veil
from support.worlds import box, drive, play, robot, table_of, view_of, wall

THINGS_AT_RIGHT = {
    "victims": [{"at": [0.1, 0.05]}],
    "landmarks": [{"at": [0.1, -0.05], "name": "well"}],
    "debris": [{"at": [0.06, 0.1]}],
    "balls": [{"at": [0.06, -0.1]}],
    "fires": [{"at": [0.15, 0], "radius": 0.005}],
}


def test_bearings_are_positive_to_the_left():
    table = table_of((0.1, 0.1, math.pi / 2), victims=[{"at": [0.0, 0.2], "health": 0.5}])
    victim = view_of(table).nearest("victim")
    assert (victim.distance, victim.bearing_deg) == pytest.approx((0.1 * math.sqrt(2), 45), 1e-5)
    assert victim.value == 0.5


def test_every_kind_is_seen_nearest_first_and_none_through_a_wall():
    poses = (-0.1, 0, 0), (0.05, 0, 0)
    view = view_of(table_of(*poses, **THINGS_AT_RIGHT))
    kinds = {sighting.kind for sighting in view.sightings}
    assert kinds == {"robot", "victim", "landmark", "debris", "ball", "fire"}
    distances = [sighting.distance for sighting in view.sightings]
    assert distances == sorted(distances)
    assert view.nearest("landmark").name == "well"
    walled = table_of(*poses, **THINGS_AT_RIGHT, walls=[wall((0, -0.26), (0, 0.26))])
    assert view_of(walled).sightings == ()


def test_nothing_is_seen_beyond_sight():
    table = table_of(
        (0, 0, 0), victims=[{"at": [0.19, 0]}, {"at": [0.21, 0]}], senses={"sight": 0.2}
    )
    assert [victim.id for victim in view_of(table).all("victim")] == [0]


def test_a_burning_building_shows_from_the_street_unless_another_hides_it():
    burning = {"outline": box(0.1, -0.05, 0.2, 0.05), "material": "wood"}
    fire = {"fires": [{"at": [0.15, 0]}]}
    assert view_of(table_of((-0.1, 0, 0), buildings=[burning], **fire)).nearest("fire")
    hidden = table_of(
        (-0.1, 0, 0), buildings=[burning, {"outline": box(0, -0.1, 0.05, 0.1)}], **fire
    )
    assert view_of(hidden).nearest("fire") is None


def test_a_robot_tells_team_mates_from_opponents_by_their_ids():
    robots = [
        {"id": 7, "team": "blue", "pose": [0, 0, 0]},
        {"id": 3, "team": "blue", "pose": [0.1, 0, 0]},
        {"id": 9, "team": "red", "pose": [0.2, 0, 0]},
    ]
    seen = view_of(table_of(robots=robots)).all("robot")
    assert [(s.id, s.name, s.value) for s in seen] == [(3, "blue", 1), (9, "red", 0)]


def test_sightings_add_subtract_and_scale_as_vectors():
    view = view_of(table_of((0, 0, math.pi / 2), victims=[{"at": [0, 0.1]}, {"at": [-0.2, 0]}]))
    ahead, left = view.all("victim")
    assert view.to_table((ahead + left) / 2) == pytest.approx((-0.1, 0.05), abs=1e-6)
    assert (ahead - left).distance == pytest.approx(math.hypot(0.1, 0.2), 1e-5)
    assert (2 * ahead).distance == pytest.approx(0.2, 1e-5)
    assert abs((-ahead).bearing_deg) == pytest.approx(180, 1e-5)
    assert view.from_table((0.1, 0)).bearing_deg == pytest.approx(-90, 1e-5)


def test_the_pose_is_exact_or_withheld_as_the_scenario_says():
    assert view_of(table_of((0.1, -0.2, 1))).pose == pytest.approx((0.1, -0.2, 1), 1e-6)
    blind = view_of(table_of(senses={"pose": "none"}))
    assert blind.pose is None
    with pytest.raises(ValueError, match="withholds"):
        blind.to_table(Vector(1, 0))


def test_odometry_believes_the_commands_and_so_misses_a_motor_error():
    slow = {"motor_gain": [0.8, 0.8], "slip": [0, 0]}
    table = table_of((-0.3, 0, 0), senses={"pose": "odometry"}, randomise=slow)
    drive(table, 2, 0.5, 0.5)
    assert robot(table)["x"] + 0.3 == pytest.approx(0.8 * (view_of(table).pose.x + 0.3), 1e-4)


def believed_and_true_x(randomise, command):
    table = table_of((-0.4, 0, 0), randomise=randomise)
    viewer, pairs = Viewer(table.state), []
    for _ in range(400):
        play(table, 1 / 30, command)
        pairs.append((viewer.views()[0].pose.x, robot(table)["x"]))
    return np.array(pairs).T


def test_pose_noise_disturbs_the_view_but_not_the_robot():
    believed, true = believed_and_true_x({"pose_noise": [0.001, 0.001]}, Command())
    assert believed.std() == pytest.approx(0.001, rel=0.15)
    assert true.std() < 1e-6


def test_a_dropped_frame_repeats_the_last_pose():
    believed, _ = believed_and_true_x(
        {"dropped_frames": [0.3, 0.3], "slip": [0, 0]}, Command(0.1, 0.1)
    )
    assert (np.diff(believed) == 0).mean() == pytest.approx(0.3, abs=0.07)


def test_sensors_read_calm_values_where_a_scenario_has_no_hazard():
    assert view_of(table_of()).readings == {"temp": 20, "gas": 0, "rad": 1e-7, "dose": 0}


def test_a_view_survives_json():
    view = view_of(table_of((0, 0, 0), **THINGS_AT_RIGHT))
    assert msgspec.json.decode(msgspec.json.encode(view), type=View) == view


@pytest.mark.parametrize("heading", [0, 1.5, 3.1, -2])
def test_toward_brings_a_robot_to_its_target_from_any_heading(heading):
    table = table_of((0, 0, heading), landmarks=[{"at": [0.2, 0.05]}])
    viewer = Viewer(table.state)
    for _ in range(90):
        play(table, 1 / 30, Command.toward(viewer.views()[0].nearest("landmark")))
    assert viewer.views()[0].nearest("landmark").distance < 0.01


@pytest.mark.parametrize("seed", range(3))
def test_patchy_smoke_hides_just_what_lies_beyond_an_optical_depth_of_three(seed):
    random = np.random.default_rng(seed)
    places = random.uniform(-0.25, 0.25, (150, 2))
    robots = [{"id": k} for k in range(20)]
    table = table_of(seed=seed, robots=robots, landmarks=[{"at": p} for p in places.tolist()])
    state, clear_views = table.state, Viewer(table.state).views()
    grid = new_grid(1, state.scenario.table.size, 0.025)
    state.veil = Veil(
        (Haze(grid, 1.0, moves=True),), new_rows(Cover, 0), (grid,), np.ones(state.robots.shape)
    )
    viewer, smoke = Viewer(state), NamedField()
    smoke.grids.append(grid)
    rows, columns = np.indices(grid.values.shape[1:])
    for row, column in random.uniform(0, (21, 38), (3, 2)):
        grid.values[0] += 50 * np.exp(-((rows - row) ** 2 + (columns - column) ** 2) / 18)

    def depth(view, vector):
        xs, ys = np.linspace(view.pose[:2], view.to_table(vector), 200).T
        return state.sample(smoke, xs, ys).mean() * vector.distance

    hidden, shown = [], []
    for clear, view in zip(clear_views, viewer.views(), strict=True):
        for thing in clear.sightings:
            (shown if thing in view.sightings else hidden).append(depth(clear, thing))
        for ray, (hit, read) in enumerate(zip(clear.scan, view.scan, strict=True)):
            if hit < 0.2:
                ray_depth = depth(clear, Vector.polar(hit, ray * math.tau / 16))
                (shown if read == hit else hidden).append(ray_depth)
    assert (min(hidden), max(shown)) == pytest.approx((3, 3), rel=0.15)
