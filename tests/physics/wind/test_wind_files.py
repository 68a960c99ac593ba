import gzip
import itertools

import numpy as np
import pytest

from mrtable.games.simulation import Simulation
from mrtable.games.table import Table
from mrtable.mr_core.errors import InputError
from mrtable.physics.wind.files import formats, recorded
from support.worlds import play, scenario_file

HEADINGS = ["Points:0", "Points:1", "Points:2", "U:0", "U:1", "U:2"]
OCCUPANCY = "#env_min(m) 0 0 0\n#env_max(m) 8 4 2\n#num_cells 8 4 2\n#cell_size(m) 1\n"
PLACES = np.array(list(itertools.product(range(8), range(4), range(2)))) + 0.5
ROWS = np.hstack([PLACES, PLACES * [1, -2, 0.5]])


def csv_text(rows=ROWS, headings=HEADINGS, delimiter=","):
    lines = [[f'"{heading}"' for heading in headings], *np.asarray(rows).tolist()]
    return "".join(delimiter.join(map(str, line)) + "\n" for line in lines)


def gridded(part):
    layers = ROWS[:, 3 + part].reshape(8, 4, 2).transpose(2, 0, 1).tolist()
    return "".join("".join(" ".join(map(str, x)) + " \n" for x in z) + ";\n" for z in layers)


CELLS = ROWS[:, 3:].reshape(8, 4, 2, 3).transpose(2, 1, 0, 3)
BINARY = np.array([3, 0], "<i4").tobytes() + CELLS.astype("<f4").tobytes()
GADEN = {"OccupancyGrid3D.csv": OCCUPANCY}
GRIDDED = {f"w.csv_{name}": gridded(part) for part, name in enumerate("UVW")} | GADEN


def load(folder, files, wind=(), **keys):
    """A table of 0.8 by 0.4 m at scale 10, blown by the first of these files."""
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    wind = {"model": "file", "file": next(iter(files), "w.csv"), **dict(wind)}
    file = scenario_file(**{"table": {"size": [0.8, 0.4]}, "scale": 10, "wind": wind} | keys)
    return Simulation(file._replace(path=folder / "test.toml"), engine="planar")


def wind(simulation, x, y, z):
    return np.array([simulation.field(f"wind_{axis}", x, y, height=z) for axis in "xyz"]).T


@pytest.mark.parametrize(
    "files",
    [
        {"w.csv": csv_text()},
        {"w.csv": csv_text(ROWS[::-1, ::-1], HEADINGS[::-1])},
        {"w.csv": csv_text(np.c_[ROWS[:, :1] * 7, ROWS, ROWS[:, :1]], ["p", *HEADINGS, "k"])},
        {"w.csv": csv_text(headings=[name.replace(":", "_") for name in HEADINGS])},
        {"w.csv": "\ufeffRun 3\r\n\r\n" + csv_text(delimiter=";").replace(".", ",") + ";;;;;\r\n"},
        {"w.csv.gz": gzip.compress(csv_text().encode())},
        GRIDDED,
        {"wind_iteration_0": BINARY} | GADEN,
    ],
    ids=["plain", "reversed", "extra", "renamed", "spreadsheet", "gzip", "gridded", "binary"],
)
def test_every_form_of_a_file_gives_the_same_wind_at_the_tables_scale(tmp_path, files):
    simulation = load(tmp_path, files, time_scale=2)
    for z in (0.5, 1.5):
        x, y, _ = (ROWS[PLACES[:, 2] == z, :3] / 10 - [0.4, 0.2, 0]).T
        expected = ROWS[PLACES[:, 2] == z, 3:] * 2 / 10
        assert wind(simulation, x, y, z / 10 - 0.01) == pytest.approx(expected)


@pytest.mark.parametrize("files", [{"w.csv": csv_text()}, GRIDDED], ids=["points", "cells"])
def test_the_origin_is_the_files_point_at_the_tables_centre(tmp_path, files):
    simulation = load(tmp_path, files, {"origin": [6.5, 1.5, 1]}, table={"size": [0.2, 0.2]})
    assert wind(simulation, 0, 0, 0.02) == pytest.approx([0.65, -0.3, 0.075])


def test_scattered_points_leave_no_dead_air(tmp_path):
    places = np.random.default_rng(0).uniform(0, [9, 5, 2], (150, 3))
    simulation = load(tmp_path, {"w.csv": csv_text(np.c_[places, np.ones((150, 3))])})
    x, y = np.meshgrid(np.linspace(-0.4, 0.4, 90), np.linspace(-0.2, 0.2, 50))
    for height in (0, 0.1, 1):
        assert simulation.field("wind_x", x, y, height=height) == pytest.approx(0.1)


def test_a_series_plays_in_disaster_time_and_loops(tmp_path):
    files = {f"w_{k}.csv": csv_text(np.c_[PLACES, PLACES * 0 + k]) for k in range(3)}
    keys = {"file": "w_{}.csv", "period": 2, "loop_from": 1}
    table, seen = Table(load(tmp_path, files, keys, time_scale=10)), []
    for _ in range(6):
        seen.append(float(table.simulation.field("wind_x", 0, 0)))
        play(table, 0.2)
    assert seen == [0, 1, 2, 1, 2, 1]


@pytest.mark.parametrize(
    ("files", "keys", "cause"),
    [
        ({}, {}, "no such file"),
        ({"w.csv": ""}, {}, "empty"),
        ({"w.csv": csv_text([])}, {}, "no points"),
        ({"w.csv": csv_text(ROWS[:1])}, {}, "does not cover the table"),
        ({"w.csv": csv_text(ROWS[:32])}, {}, "does not cover the table. It spans x 0.5 to 3.5 m"),
        ({"w.csv": csv_text()}, {"origin": [4, 2, 9]}, "reaches up to z = 1.5 m"),
        (GRIDDED, {"origin": [0, 0, 0]}, "does not cover the table"),
        ({"w.csv": csv_text(ROWS * [1, 1, 1, 0, 0, 1])}, {}, "has no wind"),
        ({"w.csv": csv_text(ROWS * [1, 1, 1, 100, 1, 1])}, {}, "reaches 75 m/s"),
        ({"w.csv": csv_text(ROWS[:, :5], HEADINGS[:5])}, {}, "needs columns named"),
        ({"w.csv": csv_text(ROWS[:, [*range(6), 0]], [*HEADINGS, "U:0"])}, {}, "two columns"),
        ({"w.csv": csv_text()[:-12]}, {}, "line 65: . values under 6 headings"),
        ({"w.csv": csv_text().replace("-1.0", "nan", 1)}, {}, 'line 2: found "nan"'),
        ({"w.csv": csv_text().replace("0.5", "#N/A", 1)}, {}, 'line 2: found "#N/A"'),
        ({"w.csv": csv_text(np.vstack([ROWS, ROWS]))}, {}, "its points repeat"),
        ({"w.csv": csv_text().encode("utf-16")}, {}, "not UTF-8"),
        ({"w.csv.gz": gzip.compress(csv_text().encode())[:-20]}, {}, "damaged or cut short"),
        (GRIDDED | {"w.csv_V": gridded(1).partition(";")[0]}, {}, "32 values, but .* need 64"),
        (GRIDDED | {"OccupancyGrid3D.csv": "0 0 1"}, {}, "first four lines"),
        ({"w.csv": BINARY}, {}, r"Name it in wind\.occupancy"),
        ({"w.csv": BINARY[:-4]} | GADEN, {}, "772 bytes, but .* need 776"),
        ({"w0.csv": csv_text(), "w2.csv": csv_text()}, {"file": "w{}.csv"}, "snapshot 1, "),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, files, keys, cause):
    with pytest.raises(InputError, match=rf"test\.toml: wind\.file: \S+\.csv\S*: .*{cause}"):
        load(tmp_path, files, keys)


@pytest.mark.parametrize(("module", "limit"), [(formats, "MAX_BYTES"), (recorded, "MAX_CELLS")])
def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1000)
    with pytest.raises(InputError, match="past the limit of 1,000"):
        load(tmp_path, {"w.csv.gz": gzip.compress(csv_text().encode())})


def test_gadens_office_reads_the_same_from_its_grid_and_from_both_exports(shared_data, tmp_path):
    x, y = np.meshgrid(np.arange(-0.495, 0.5, 0.01), np.arange(-0.545, 0.55, 0.01))
    names = ["office/wind_at_cell_center_points_0.csv_U.gz"]
    names += [f"office_slice_z155_{first}_first.csv.gz" for first in ("points", "wind")]
    paths = [str(shared_data / "hazards/gaden" / name) for name in names]
    grid, one, other = (
        wind(load(tmp_path, {}, {"file": path}, table={"size": [1, 1.1]}), x, y, 0.155)
        for path in paths
    )
    assert (one == other).all()
    assert np.allclose(one[grid != 0], grid[grid != 0], atol=1e-6)
    assert grid[22:38, 2, 1].mean() == pytest.approx(0.1, rel=0.02)


def test_a_real_export_of_time_zero_has_no_wind(shared_data, tmp_path):
    path = shared_data / "hazards/gaden/paraview_empty_room_t0.csv.gz"
    with pytest.raises(InputError, match="has no wind"):
        load(tmp_path, {}, {"file": str(path)})
