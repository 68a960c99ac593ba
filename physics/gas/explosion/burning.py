"""Where a cloud can burn, and which of its filaments a flame then takes."""

import math
from collections.abc import Callable

import numpy as np

from mrtable.mr_core.geometry.walls import NO_BUILDING, Layout, in_sight
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.lanes import FAR
from mrtable.mr_core.records import Floats, Ints, Mask
from mrtable.mr_core.world.state import State
from mrtable.physics.gas.cloud import VARIANCE, Cloud, X, Y, Z
from mrtable.physics.gas.layer import Gas
from mrtable.physics.gas.species import PPM_A_PERCENT, SPECIES
from mrtable.physics.gas.transport import remove_off_table

_TOUCHING_SIGMAS = 2.0


class Mixture:
    """Le Chatelier's rule: each gas counts as its share of its own limit."""

    def __init__(self, state: State, gas: Gas) -> None:
        self._state, self._gas = state, gas
        self._lower = _per_limit(gas, lambda name: SPECIES[name].lower_percent)
        self._upper = _per_limit(gas, lambda name: SPECIES[name].upper_percent)
        kilojoules = gas.weights({name: s.kilojoules_per_mole for name, s in SPECIES.items()})
        self._joules = 1e3 * kilojoules * gas.cloud.leaks["moles"]

    def is_flammable(self, xs: Floats, ys: Floats, height: float, due: Mask) -> Mask:
        """By world and point."""
        lower, upper = np.zeros((2, *xs.shape))
        self._gas.sampler.add(self._lower, xs, ys, lower, due, height)
        if (lower >= 1).any():
            self._gas.sampler.add(self._upper, xs, ys, upper, due, height)
        return np.asarray((lower >= 1) & (upper <= 1))

    def burn(self, world: int, x: float, y: float, height: float) -> float:
        """Burn the gas that reaches this point, and all that is joined to it. Returns joules.

        Gas above its upper limit burns too, as the blast stirs air into it.
        """
        cloud, layout = self._gas.cloud, self._state.layout
        live = cloud.plumes["live"][world] * (self._joules > 0)
        leak, place = np.nonzero(np.arange(cloud.filaments.shape[-1]) < live[:, None])
        puffs = np.ascontiguousarray(cloud.filaments[world, leak, :, place], float)

        def share_of_lower(xs: Floats, ys: Floats, values: Floats, due: Mask) -> None:
            self._gas.sampler.add(self._lower, xs, ys, values, due, puffs[:, Z])

        rich = self._state.sample(share_of_lower, puffs[:, X], puffs[:, Y], world) >= 1
        order = np.arange(len(puffs))
        taken = order[: _spread_flame(layout, puffs, rich, (x, y, height), cloud.cut, order)]
        cloud.filaments[world, leak[taken], X, place[taken]] = FAR
        _remove_burnt(cloud, world, layout)
        return float(self._joules[leak[taken]].sum())


def _per_limit(gas: Gas, percent: Callable[..., float]) -> Floats:
    return gas.weights({name: 1 / (PPM_A_PERCENT * percent(name)) for name in SPECIES})


@kernel
def _spread_flame(
    layout: Layout,
    puffs: Floats,
    rich: Mask,
    start: tuple[float, float, float],
    cut: float,
    order: Ints,
) -> int:
    """Brings the puffs that burn to the front of `order`, and says how many they are.

    Only one whose own centre is `rich` enough to burn passes the flame on.
    """
    count = _catch(layout, puffs, start, 0.0, cut, order, 0)
    done = 0
    while done < count:
        puff = puffs[order[done]]
        if rich[order[done]]:
            centre, sigma = (puff[X], puff[Y], puff[Z]), math.sqrt(puff[VARIANCE])
            count = _catch(layout, puffs, centre, sigma, _TOUCHING_SIGMAS, order, count)
        done += 1
    return count


@inline
def _catch(
    layout: Layout,
    puffs: Floats,
    flame: tuple[float, float, float],
    sigma: float,
    sigmas: float,
    order: Ints,
    count: int,
) -> int:
    x, y, z = flame
    for k in range(count, len(order)):
        puff = puffs[order[k]]
        squared = (puff[X] - x) ** 2 + (puff[Y] - y) ** 2 + (puff[Z] - z) ** 2
        reach = sigmas * (sigma + math.sqrt(puff[VARIANCE]))
        if squared < reach**2 and in_sight(layout, x, y, puff[X], puff[Y], NO_BUILDING):
            order[count], order[k] = order[k], order[count]
            count += 1
    return count


@kernel
def _remove_burnt(cloud: Cloud, w: int, layout: Layout) -> None:
    for s, plume in enumerate(cloud.plumes[w]):
        plume.burnt += remove_off_table(plume, cloud.filaments[w, s], layout, 0)
