import math
import runpy
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import shapely

from mrtable.mr_core.geometry.shapes import solid_polygons, table_polygon
from mrtable.mr_core.world.layer import Sketch
from support.worlds import box, wall

BENCHMARK = Path(__file__).parents[3] / "benchmarks" / "gas.py"
MOLE_A_FILAMENT = {"at": [0.01, 0.01], "grams_per_s": 16.04, "filaments_per_s": 1}


@pytest.fixture(scope="module")
def gaden(shared_data):
    """GADEN's filaments and its points away from walls, at a tenth of their size."""
    data = shared_data / "hazards" / "gaden"
    office = partial(runpy.run_path(str(BENCHMARK))["office"], data)
    filaments, points = (
        np.loadtxt(data / f"reference_{name}.csv.gz", delimiter=",", skiprows=1)
        for name in ("filaments", "concentrations")
    )
    filaments, points = filaments / (10, 10, 10, 1000), points / (10, 10, 10, 1)
    scenario = office().state.scenario
    walls = [*solid_polygons(scenario).values(), table_polygon(scenario).boundary]
    gaps = shapely.distance(shapely.union_all(walls), shapely.points(points[:, :2]))
    points = points[gaps > 2 * filaments[:, 3].max()]
    assert len(points) > 1000

    def ours(**air):
        gas = office(**air)
        gas.cloud.filaments[0, 0, :, : len(filaments)] = (filaments ** (1, 1, 1, 2)).T
        gas.cloud.plumes["live"][0, 0] = len(filaments)
        return gas.state.sample(partial(gas.state.fields["gas"], height=0.1), *points.T[:2])

    return filaments, points, ours


def test_with_gadens_cut_its_filaments_give_its_concentrations_away_from_walls(gaden):
    _, points, ours = gaden
    assert abs(ours(cut=3) - points[:, 3]).max() < 0.01 * points[:, 3].max()


def test_the_default_cut_differs_from_gaden_by_the_tails_that_gaden_drops(gaden):
    filaments, points, ours = gaden
    sigmas = filaments[:, 3]
    widths = np.linalg.norm(points[:, None, :3] - filaments[:, :3], axis=2) / sigmas
    tails = (20 * (0.01 / sigmas) ** 3 * np.exp(-(widths**2) / 2) * (widths >= 3)).sum(axis=1)
    assert abs(ours() - points[:, 3] - tails).max() < 0.01 * points[:, 3].max()


def test_the_mean_plume_in_uniform_wind_matches_the_closed_form(leaky):
    wind, diffusivity, growth, scale = 0.1, 3e-5, 4e-5, 100
    leak = {"at": [-0.3, 0], "width": 0.001, "filaments_per_s": 200, "grams_per_s": 16.04}
    world = leaky(gas=[leak], wind={"velocity": [wind, 0]}).wait(8)
    xs, ys = np.array([-0.2, -0.1, 0.1, 0.1, 0.3]), np.array([0, 0, 0, 0.02, -0.03])
    mean = np.mean([world.wait(0.1).field("gas", xs, ys) for _ in range(1000)], axis=0)
    spread, along = diffusivity + growth / 2, xs + 0.3
    expected = 0
    for height in (0, 0.02):  # The source at the sensor's height, and its image under the floor.
        r = np.sqrt(along**2 + ys**2 + height**2)
        expected += np.exp(-wind * (r - along) / (2 * spread)) / (4 * math.pi * spread * r)
    assert mean == pytest.approx(expected * 0.024055 / scale**3 * 1e6, rel=0.1)


def closed(corners, angle=0.0):
    turn = complex(math.cos(angle), math.sin(angle))
    turned = [complex(*corner) * turn for corner in (*corners, corners[0])]
    return wall(*((point.real, point.imag) for point in turned), thickness=0.002)


@pytest.mark.parametrize(
    ("walls", "at", "sigma", "within"),
    [
        pytest.param([], (0, 0, 0.015), 0.004, 0.002, id="in the open"),
        pytest.param([], (0, 0, 0.028), 0.015, 0.005, id="between floor and ceiling"),
        pytest.param([wall((-0.2, -0.21), (0.2, 0.19))], (0, 0, 0), 0.02, 0.02, id="at a wall"),
        pytest.param([closed(box(0, 0, 0.2, 0.2))], (0.004, 0.006, 0), 0.02, 0.02, id="a corner"),
        pytest.param([closed(box(-0.2, -0.01, 0.2, 0.02), 0.4)], (0, 0, 0), 0.02, 0.02, id="aisle"),
        pytest.param([closed(box(-0.02, -0.01, 0.02, 0.03))], (0, 0, 0), 0.2, 0.02, id="cupboard"),
        pytest.param([wall((-0.2, -0.01), (0, -0.01))], (0, 0, 0), 0.02, 0.1, id="a wall's end"),
    ],
)
def test_a_puff_keeps_its_mass_wherever_it_is(leaky, walls, at, sigma, within):
    world = leaky(gas=[MOLE_A_FILAMENT], walls=walls, air={"ceiling": 0.03})
    world.place([(*at, sigma**2)])
    cell, layer = 0.001, 0.003
    xs, ys = np.meshgrid(*[np.arange(-0.1, 0.1, cell) + cell / 2] * 2)
    ppm = sum(world.field("gas", xs, ys, height=z).sum() for z in np.arange(layer / 2, 0.03, layer))
    moles = ppm * 1e-6 * cell**2 * layer * 100**3 / 0.024055
    assert moles == pytest.approx(1, rel=within)


def test_the_thinnest_wall_hides_a_puff_that_is_right_behind_it(leaky):
    world = leaky(gas=[MOLE_A_FILAMENT], walls=[wall((0, -0.1), (0, 0.1), thickness=0.0001)])
    world.place([(0.0002, 0, 0.01, 0.01**2)])
    near, behind = world.field("gas", [0.0001, -0.0001], 0)
    assert near > 1000
    assert behind == 0


def test_many_points_at_once_read_the_same_as_each_alone(leaky):
    keys = {"wind": {"velocity": [0.03, 0.01]}, "walls": [wall((0.1, -0.1), (0.15, 0.05))]}
    world = leaky(gas=[{"at": [-0.1, 0], "filaments_per_s": 100}], **keys).wait(30)
    xs, ys = np.random.default_rng(0).uniform(-1, 1, (2, 300)) * [[0.5], [0.15]]
    alone = [float(world.field("gas", x, y)) for x, y in zip(xs, ys, strict=True)]
    assert world.field("gas", xs, ys) == pytest.approx(alone, rel=1e-4)


def test_each_gas_has_its_own_field_and_they_add_up_to_the_total(leaky):
    leaks = [{"at": [0, 0]}, {"at": [0.02, 0], "gas": "CO"}, {"at": [0.3, 0], "gas": "CO"}]
    field = leaky(gas=leaks).wait(3).field
    methane, monoxide = (field(f"gas.{name}", [0.01, 0.3], 0) for name in ("methane", "CO"))
    assert (methane > 0).tolist() == [True, False]
    assert (monoxide > 0).all()
    assert field("gas", [0.01, 0.3], 0) == pytest.approx(methane + monoxide)


def test_a_field_is_read_at_the_height_that_is_asked_for(leaky):
    world = leaky(gas=[MOLE_A_FILAMENT], air={"ceiling": 0.3})
    world.place([(0, 0, 0.1, 0.01**2)])
    centre = 1e6 * 0.024055 / math.tau**1.5
    ppm = [world.field("gas.methane", 0, 0, height=z) for z in (0.1, 0.11, 0.31)]
    assert ppm == pytest.approx([centre, centre * math.exp(-0.5), 0], rel=1e-4)


def test_points_off_the_table_read_nothing_and_those_that_are_not_numbers_are_refused(leaky):
    world = leaky(gas=[{"at": [0, 0]}]).wait(2)
    for copies in (1, 100):
        assert not world.field("gas", [1e30, -1e30, 5] * copies, 0).any()
    with pytest.raises(ValueError, match="finite"):
        world.field("gas", np.nan, 0)


def test_the_picture_shows_the_plume_downwind_of_its_source(leaky):
    world, sketch = leaky(gas=[{"at": [0, 0.1]}], wind={"velocity": [0.1, 0]}).wait(4), Sketch()
    world.gas.draw(0, sketch)
    (field,) = sketch.fields
    rows, columns = np.nonzero(np.frombuffer(field.levels, np.uint8).reshape(field.rows, -1) > 40)
    assert (0.5 - (rows.mean() + 0.5) / field.rows) * 0.52 == pytest.approx(0.1, abs=0.01)
    assert (columns.min() / field.columns - 0.5) * 0.93 == pytest.approx(0, abs=0.03)
    assert [token.kind for token in sketch.tokens] == ["gas_source"]
