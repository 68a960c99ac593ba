"""Samples the fields under each robot, and applies their effects."""

import math
from collections.abc import Sequence

import numpy as np

from mrtable.mr_core.files.hazards.conditions import Effect
from mrtable.mr_core.records import Floats, Ints, Mask, Rows, new_batch, new_rows
from mrtable.mr_core.world.entities import Footing
from mrtable.mr_core.world.layer import Layer, Timer
from mrtable.mr_core.world.state import State
from mrtable.physics.conditions.choosing import is_vector, ramp_of
from mrtable.physics.conditions.laws import Law, Plight, Senses, apply_laws
from mrtable.physics.conditions.sensor import PERIOD_S

_NEUTRAL = {
    **dict.fromkeys(("grip", "speed", "sight"), 1.0),
    **dict.fromkeys(("drift", "radio_loss", "damage", "trap", "by_size"), 0.0),
    "hold": math.inf,
}


def acts_on_robots(effect: Effect) -> bool:
    keys = (*_NEUTRAL, "noise", "tally")
    return any(getattr(effect, key) is not None for key in keys)


class Effects(Layer):
    """`sensed` holds fields that sensors already sample, exactly and at the slow period."""

    def __init__(self, state: State, effects: Sequence[Effect], sensed: dict[str, Floats]) -> None:
        super().__init__(state)
        shape = state.robots.shape
        # A zone has a sharp edge, which a robot should feel at once. All else changes slowly.
        sharp = state.scenario.zones or state.effects
        self._timer = Timer(state, state.scenario.tick_s if sharp else PERIOD_S)
        self._laws, names = _as_laws(state, effects)
        self._samples = np.zeros((len(names), *shape))
        rows = [(n, row) for n, row in zip(names, self._samples, strict=True) if n in state.fields]
        sensed = {} if sharp else sensed
        self._copied = [(row, sensed[n]) for n, row in rows if n in sensed]
        self._sampled = [(state.fields[n], row) for n, row in rows if n not in sensed]
        self._places = state.robots["x"], state.robots["y"]
        self._footing = state.footing = state.keep("footing", new_batch(Footing, *shape))
        self._plights = state.keep("plights", new_batch(Plight, *shape))
        self.senses = Senses(
            health=self._sense("health", (self._laws["damage"] > 0).any()),
            signal=self._sense("signal", self._laws["radio_loss"].any()),
            trapped=self._sense("trapped", self._laws["trap"].any()),
            keenness=self._sense("keenness", False),
            noise_power=self._sense("noise_power", False),
        )
        self._exposure = np.zeros((len(effects), shape[0]))
        self._tallies = [
            (state.add_outcome(f"{effect.name or effect.field}_s"), seconds)
            for effect, seconds in zip(effects, self._exposure, strict=True)
            if effect.tally
        ]

    def reset(self, fresh: Ints) -> None:
        self._plights[fresh] = 0
        self.senses.health[fresh] = 1
        self._apply(self._timer.only(fresh), 0.0)

    def step(self) -> None:
        if self._timer.rings():
            self._apply(self._timer.due, self._timer.period_s)
            for outcome, seconds in self._tallies:
                outcome += seconds * self._timer.due

    def _sense(self, name: str, is_read: object) -> Floats:
        state = self.state
        if is_read:
            return state.add_reading(name)
        return state.keep(f"conditions.{name}", np.zeros(state.robots.shape))

    def _apply(self, due: Mask, period_s: float) -> None:
        state = self.state
        for row, values in self._copied:
            row[:] = values
        for field, row in self._sampled:
            field(*self._places, row, due)
        results = (self._footing, self._plights, self.senses, self._exposure)
        times = (state.scenario.tick_s, period_s)
        apply_laws(state.worlds, state.robots, self._laws, self._samples, *results, *times, due)


def _as_laws(state: State, effects: Sequence[Effect]) -> tuple[Rows[Law], list[str]]:
    """The laws, and the field that each row of their samples holds."""
    names: list[str] = []
    rows = {}
    for name in dict.fromkeys(effect.field for effect in effects):
        rows[name] = len(names)
        names += [f"{name}_x", f"{name}_y"] if is_vector(state, name) else [name]
    given = {
        key: [neutral if getattr(e, key) is None else getattr(e, key) for e in effects]
        for key, neutral in _NEUTRAL.items()
    }
    laws = new_rows(
        Law,
        len(effects),
        row=[rows[effect.field] for effect in effects],
        is_vector=[is_vector(state, effect.field) for effect in effects],
        start=[ramp_of(effect)[0] for effect in effects],
        full=[ramp_of(effect)[1] for effect in effects],
        noise_power=[10 ** (effect.noise / 10) if effect.noise else 0 for effect in effects],
        **given,
    )
    return laws, names
