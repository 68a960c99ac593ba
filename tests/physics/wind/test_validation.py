"""The solver against published and exact flows."""

import numpy as np
import pytest

from mrtable.physics.wind.solver.domain import build_domain
from mrtable.physics.wind.solver.lattice import Fluid, ringed
from mrtable.physics.wind.solver.running import settled_velocity, time_mean
from support.worlds import box, scenario_file

CELL = 0.01

# Ghia, Ghia and Shin (1982), Re 100: u against y on x = 0.5, and v against x on y = 0.5.
GHIA_U = {
    0.0547: -0.03717, 0.0625: -0.04192, 0.0703: -0.04775, 0.1016: -0.06434, 0.1719: -0.10150,
    0.2813: -0.15662, 0.4531: -0.21090, 0.5: -0.20581, 0.6172: -0.13641, 0.7344: 0.00332,
    0.8516: 0.23151, 0.9531: 0.68717, 0.9609: 0.73722, 0.9688: 0.78871, 0.9766: 0.84123,
}  # fmt: skip
GHIA_V = {
    0.0625: 0.09233, 0.0703: 0.10091, 0.0781: 0.10890, 0.0938: 0.12317, 0.1563: 0.16077,
    0.2266: 0.17507, 0.2344: 0.17527, 0.5: 0.05454, 0.8047: -0.24533, 0.8594: -0.22445,
    0.9063: -0.16914, 0.9453: -0.10313, 0.9531: -0.08864, 0.9609: -0.07391, 0.9688: -0.05906,
}  # fmt: skip


def laminar(columns, rows, speed, viscosity, steps, **wind):
    """u and v by row and column, as shares of the inlet's speed, with no drag or turbulence."""
    table = {"size": [columns * CELL, rows * CELL]}
    domain = build_domain(scenario_file(table=table, wind={"cell": CELL, **wind}).scenario)
    mean = time_mean(domain, Fluid(0.5 + 3 * viscosity, 0.0, 0.0), domain.solid, speed, steps, 10)
    return [ringed(domain.lattice, plane)[1:-1, 1:-1] / speed for plane in mean[1:]]


def test_a_lid_driven_cavity_matches_ghias_table(record_property):
    lid = {"points": [[-0.32, 0.325], [0.32, 0.325]], "velocity": [1, 0]}
    u, v = laminar(64, 64, 0.1, 0.1 * 64 / 100, 25_000, inlets=[lid])
    centres = (np.arange(64) + 0.5) / 64
    errors = [
        np.interp(list(table), centres, line) - list(table.values())
        for table, line in [(GHIA_U, u[:, 31:33].mean(axis=1)), (GHIA_V, v[31:33].mean(axis=0))]
    ]
    record_property("largest error", float(np.abs(errors).max()))
    assert np.abs(errors).max() < 0.015


def test_a_channel_has_poiseuilles_profile_and_carries_what_its_inlet_blows(record_property):
    inlet = {"points": [[-0.64, -0.16], [-0.64, 0.16]], "velocity": [1, 0]}
    outlet = {"points": [[0.64, -0.16], [0.64, 0.16]]}
    u, _ = laminar(128, 32, 0.04, 0.1, 20_000, inlets=[inlet], outlets=[outlet])
    across = (np.arange(32) + 0.5) / 32
    error = np.abs(u[:, 80] / u[:, 80].mean() - 6 * across * (1 - across)).max() / 1.5
    record_property("error and flux", [float(error), float(u[:, 80].mean())])
    assert error < 0.01
    assert u[:, 80].mean() == pytest.approx(1, abs=0.5 / 32)  # To half a cell of its width.


def runs(flags):
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()


def test_settled_wind_resembles_openfoam_in_a_slice_of_an_office(shared_data, record_property):
    def layer(name):
        path = shared_data / "hazards/gaden/office" / name
        return np.loadtxt(path, comments=["#", ";"]).reshape(30, 100, 110)[15].T

    def x(column):
        return (column - 50) * CELL

    def y(row):
        return (row - 55) * CELL

    kinds = layer("OccupancyGrid3D.csv.gz")
    u, v = (layer(f"wind_at_cell_center_points_0.csv_{part}.gz") for part in "UV")
    solids = [
        {"outline": box(x(start), y(row), x(end), y(row + 1))}
        for row in range(110)
        for start, end in runs(kinds[row] == 1)
    ]
    windows = [
        {"points": [[x(start), y(1.5)], [x(start + 20), y(1.5)]], "velocity": [0, 0.1]}
        for start in (20, 60)
    ]
    doors = [{"points": [[x(a), y(109.5)], [x(b), y(109.5)]]} for a, b in runs(kinds[-1] == 2)]
    wind = {"cell": CELL, "inlets": windows, "outlets": doors}
    scenario = scenario_file(table={"size": [1.0, 1.1]}, buildings=solids, wind=wind).scenario
    solved = settled_velocity(scenario)

    ours, theirs = (solved[..., 0] + 1j * solved[..., 1])[kinds == 0], (u + 1j * v)[kinds == 0]
    errors = abs(np.angle(ours * theirs.conj(), deg=True))
    errors = np.where(ours == 0, 180, errors)[abs(theirs) > 0.1]
    correlation = np.corrcoef(abs(ours), abs(theirs))[0, 1]
    record_property(
        "figures", np.array([np.median(errors), np.mean(errors <= 45), correlation]).tolist()
    )
    assert np.median(errors) <= 17
    assert np.mean(errors <= 45) >= 0.72
    assert correlation >= 0.65
