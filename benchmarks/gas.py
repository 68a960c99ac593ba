"""Filament steps and concentration queries per CPU second, in GADEN's demo office.

Needs the third-party data in ../shared/data: python benchmarks/gas.py

The office has OpenFOAM's 3D wind, and here it stands on a table at a tenth of its size. The plume
has GADEN's default filaments, 100 a second, after a minute.
"""

import gzip
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from mrtable.mr_core.files.loading import ScenarioFile
from mrtable.mr_core.files.scenario import Scenario
from mrtable.mr_core.files.toml import convert
from mrtable.mr_core.world.state import State
from mrtable.physics.gas.layer import Gas
from mrtable.physics.wind.flow import Flow

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "hazards" / "gaden"
GADEN_STEPS_PER_S, GADEN_QUERIES_PER_S = 18e6, 122e3
ROUNDS = 15

SCALE = 10
CELL, LEFT, BOTTOM, CEILING, SOURCE_HEIGHT = 0.01, -0.5, -0.55, 0.3, 0.1
OBSTACLE, OUTLET = 1, 2


def read_grid(path: Path) -> np.ndarray:
    """By layer, row and column."""
    with gzip.open(path, "rt") as lines:
        values = np.loadtxt(lines, comments=("#", ";"), dtype=np.float32)
    return values.reshape(30, 100, 110).swapaxes(1, 2)


def rectangles(cells: np.ndarray) -> Iterator[tuple[float, float, float, float]]:
    """Left, bottom, right and top of boxes that cover the marked cells."""
    cells = np.pad(cells, ((0, 1), (0, 1)))
    while cells.any():
        row, column = np.argwhere(cells)[0].tolist()
        right = column + int(cells[row, column:].argmin())
        top = row + int(cells[row:, column:right].all(axis=1).argmin())
        cells[row:top, column:right] = False
        yield LEFT + column * CELL, BOTTOM + row * CELL, LEFT + right * CELL, BOTTOM + top * CELL


def office(data: Path, **air: float) -> Gas:
    """With the walls and outlets of the slice at the source's height."""
    cells = read_grid(data / "office" / "OccupancyGrid3D.csv.gz")[round(SOURCE_HEIGHT / CELL)]
    walls = [
        {"points": [[left, (low + top) / 2], [right, (low + top) / 2]], "thickness": top - low}
        for left, low, right, top in rectangles(cells == OBSTACLE)
    ]
    doors = [
        {"points": [[left, low], [right, low]]}
        for left, low, right, _ in rectangles(cells == OUTLET)
    ]
    leak = {
        "at": [0.15, -0.3],
        "height": SOURCE_HEIGHT,
        "gas": "ethanol",
        "filaments_per_s": 100,
        "grams_per_s": 0.06033,  # 20 ppm at a new filament's centre.
        "width": 0.1 / SCALE,
        "growth": 1e-3 / SCALE**2,
        "diffusivity": 5e-4 / SCALE**2,
    }
    keys = {
        "scale": SCALE,
        "table": {"size": [-2 * LEFT, -2 * BOTTOM]},
        "walls": walls,
        "wind": {"edges": "closed", "outlets": doors},
        "air": {"ceiling": CEILING} | air,
        "gas": [leak],
    }
    file = ScenarioFile(convert(keys, Scenario, ""), Path("office.toml"))
    gas = Gas(State(file, file.profiles(), worlds=1), office_wind(data))
    gas.reset(gas.state.everywhere)
    return gas


def office_wind(data: Path) -> Flow:
    stem = data / "office" / "wind_at_cell_center_points_0.csv"
    velocity = np.stack([read_grid(Path(f"{stem}_{axis}.gz")) for axis in "UVW"], axis=-1)
    velocity = np.ascontiguousarray(velocity[None] / SCALE)
    return Flow(velocity, np.zeros(1, np.int64), np.array([[1.0, 0.0]]), LEFT, BOTTOM, 1 / CELL)


def per_second(work: Callable[[], object], count: int) -> float:
    def once() -> float:
        start = time.process_time()
        for _ in range(10):
            work()
        return 10 * count / (time.process_time() - start)

    return statistics.median(once() for _ in range(ROUNDS))


def main() -> None:
    gas, due = office(DATA), np.ones(1, np.bool_)
    gas.advance(600, due)
    live = int(gas.cloud.plumes["live"][0, 0])
    points = np.loadtxt(DATA / "reference_concentrations.csv.gz", delimiter=",", skiprows=1) / SCALE
    xs, ys, ppm = points[None, :, 0], points[None, :, 1], np.zeros((1, len(points)))
    field = gas.state.fields["gas"]
    queries = per_second(lambda: field(xs, ys, ppm, due, height=SOURCE_HEIGHT), len(points))
    steps = per_second(lambda: gas.advance(1, due), live)
    print(f"{live} live filaments, and {len(points)} points to a query call.")
    print("GADEN's figures were recorded earlier on this scene; it is not run in this process.\n")
    print("| | mrtable | GADEN | Ratio |\n|---|---|---|---|")
    for name, ours, theirs, unit, size in (
        ("Filament-steps a second", steps, GADEN_STEPS_PER_S, "M", 1e6),
        ("Queries a second", queries, GADEN_QUERIES_PER_S, "k", 1e3),
    ):
        figures = f"{ours / size:.0f} {unit} | {theirs / size:.0f} {unit}"
        print(f"| {name} | {figures} | {ours / theirs:.1f} |")


if __name__ == "__main__":
    main()
