"""Wind from a file, or from a series of files that plays in a loop."""

import itertools
import threading
import weakref
from pathlib import Path

import numpy as np

from mrtable.mr_core.errors import InputError, prefixed
from mrtable.mr_core.files.scenario import Scenario
from mrtable.mr_core.records import Ints, Singles
from mrtable.mr_core.world.layer import Layer
from mrtable.mr_core.world.state import State
from mrtable.physics.wind.files.fitting import fit
from mrtable.physics.wind.files.formats import read_wind
from mrtable.physics.wind.flow import Flow
from mrtable.physics.wind.gusts import no_gusts

MAX_CELLS = 30_000_000
"""In all snapshots together: 360 MB."""
MAX_SPEED = 20.0
OCCUPANCY = "OccupancyGrid3D.csv"
NUMBER = "{}"


class _Recording:
    """Snapshots in table metres a second, on one grid."""

    def __init__(self, scenario: Scenario, paths: list[Path], occupancy: Path) -> None:
        self.velocity: Singles
        for index, path in enumerate(paths):
            wind = read_wind(path, occupancy)
            with prefixed(f"{path}: "):
                corner, cell, velocity = fit(scenario, wind)
                if index == 0:
                    _check_size(len(paths), velocity[..., 0].size)
                    self.velocity = np.zeros((len(paths), *velocity.shape), np.float32)
                    self.left, self.bottom = (corner[:2] / scenario.scale).tolist()
                    self.cells_per_metre = scenario.scale / cell
                if velocity.shape != self.velocity.shape[1:]:
                    raise InputError(f"its mesh is not that of {paths[0].name}. Use one mesh.")
            self.velocity[index] = velocity * (scenario.disaster_s_per_s / scenario.scale)
        with prefixed(f"{paths[0]}: "):
            _check_speeds(self.velocity)


_READING = threading.Lock()
_IN_USE: weakref.WeakValueDictionary[object, _Recording] = weakref.WeakValueDictionary()


class RecordedWind(Layer):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        scenario, worlds = state.scenario, len(state.worlds)
        with prefixed("wind.file: "):
            self._recording = played = _recording(scenario, state.folder)
        self._count = len(played.velocity)
        if scenario.wind.loop_from >= self._count:
            raise InputError(
                f"wind.loop_from: found {scenario.wind.loop_from}, but the last snapshot of "
                f"{scenario.wind.file} is {self._count - 1}."
            )
        snapshot = state.keep("wind.snapshot", np.zeros(worlds, np.int64))
        grid = played.left, played.bottom, played.cells_per_metre
        self.flow = Flow(played.velocity, snapshot, no_gusts(worlds), *grid)

    def reset(self, fresh: Ints) -> None:
        self.flow.snapshot[fresh] = 0

    def step(self) -> None:
        if self._count > 1:
            scenario, first = self.state.scenario, self.state.scenario.wind.loop_from
            per_tick = scenario.tick_s * scenario.disaster_s_per_s / scenario.wind.period
            passed = (self.state.worlds["tick"] * per_tick + 1e-9).astype(np.int64)
            looped = first + (passed - first) % (self._count - first)
            self.flow.snapshot[:] = np.minimum(passed, looped)


def _recording(scenario: Scenario, folder: Path) -> _Recording:
    """Simulations that run side by side share one copy."""
    wind = scenario.wind
    if wind.file is None:
        raise InputError('missing. With model = "file", give the path of a wind file.')
    paths = _series(folder, wind.file)
    occupancy = folder / wind.occupancy if wind.occupancy else _occupancy_beside(paths[0])
    stamps = tuple((p.resolve(), p.stat().st_mtime_ns) for p in (*paths, occupancy) if p.is_file())
    key = stamps, wind, scenario.table, scenario.scale, scenario.disaster_s_per_s
    with _READING:
        return _IN_USE.get(key) or _IN_USE.setdefault(key, _Recording(scenario, paths, occupancy))


def _series(folder: Path, name: str) -> list[Path]:
    if NUMBER not in name:
        return [folder / name]
    numbered = (folder / name.replace(NUMBER, str(number)) for number in itertools.count())
    paths = [next(numbered), *itertools.takewhile(Path.is_file, numbered)]
    if (after := next(numbered)).is_file():
        raise InputError(f"{after}: snapshot {len(paths)}, which comes before it, is missing.")
    return paths


def _occupancy_beside(path: Path) -> Path:
    packed = path.parent / f"{OCCUPANCY}.gz"
    return packed if packed.is_file() else path.parent / OCCUPANCY


def _check_size(snapshots: int, cells: int) -> None:
    if snapshots * cells > MAX_CELLS:
        raise InputError(
            f"{snapshots:,} snapshots of {cells:,} cells are past the limit of {MAX_CELLS:,} "
            "cells in all. Use fewer snapshots or larger cells."
        )


def _check_speeds(velocity: Singles) -> None:
    if not velocity[..., :2].any():
        raise InputError(
            "has no wind: its horizontal velocity is zero all over the table. "
            "Export a time after the solver's first."
        )
    if (fastest := max(velocity.max(), -velocity.min())) > MAX_SPEED:
        raise InputError(
            f"its wind reaches {fastest:.3g} m/s on the table, past the limit of {MAX_SPEED:g}. "
            "Check its units, scale and time_scale."
        )
