"""Gathers the effects on sight into the veil that views look through."""

from collections.abc import Iterator, Sequence

import numpy as np

from mrtable.mr_core.files.hazards.conditions import Effect
from mrtable.mr_core.records import Floats, new_rows
from mrtable.mr_core.world.fields import Grid, new_grid
from mrtable.mr_core.world.state import State
from mrtable.mr_core.world.veil import Cover, Haze, Veil
from mrtable.physics.conditions.choosing import ramp_of
from mrtable.physics.conditions.painting import Painted, cell_of, still_values


def acts_on_sight(effect: Effect) -> bool:
    return bool(effect.extinction) or effect.shows is not None or effect.sight is not None


def new_veil(state: State, effects: Sequence[Effect], keenness: Floats) -> Veil:
    size = state.scenario.table.size
    nothing = new_grid(1, size, max(size))
    hazes = tuple(_hazes(state, [effect for effect in effects if effect.extinction]))
    covering = [effect for effect in effects if effect.shows is not None]
    fields = [state.fields[effect.field] for effect in covering]
    bounds = np.cumsum([0, *(len(field.grids) for field in fields)])
    covers = new_rows(
        Cover,
        len(covering),
        base=[field.base for field in fields],
        first_grid=bounds[:-1],
        end_grid=bounds[1:],
        start=[ramp_of(effect)[0] for effect in covering],
        full=[ramp_of(effect)[1] for effect in covering],
        shows=[effect.shows for effect in covering],
    )
    grids = tuple(Grid(*grid) for field in fields for grid in field.grids)
    return Veil(hazes or (Haze(nothing, 0.0),), covers, grids or (nothing,), keenness)


def _hazes(state: State, effects: Sequence[Effect]) -> Iterator[Haze]:
    """All weather and zones become one grid. A simulator's grid is read where it lies."""
    scenario, still = state.scenario, np.zeros((1, 1))
    for effect in effects:
        extinction = (effect.extinction or 0.0) * scenario.scale
        values = np.maximum(still_values(state, effect.field), 0)
        still = still + extinction * values ** (effect.exponent or 1.0)
        for grid in state.fields[effect.field].grids:
            if not isinstance(grid, Painted):
                yield Haze(grid, extinction, moves=True)
    if still.any():
        size = scenario.table.size
        grid = new_grid(1, size, cell_of(scenario) if still.size > 1 else max(size))
        grid.values[0] = still
        yield Haze(grid, 1.0)
