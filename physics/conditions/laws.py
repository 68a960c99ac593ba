"""The one rule by which every field acts on a robot."""

import math
from typing import NamedTuple

from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.records import Batch, Floats, Mask, Record, Rows
from mrtable.mr_core.world.entities import Footing, Robot, World
from mrtable.mr_core.world.fields import ramp
from mrtable.mr_core.world.streams import bell, branch, purpose, uniform

SLIDE_S = 0.1
"""The wheels lag by this times (1 / grip - 1)."""
WANDER = 0.08
"""The deviation of a wheel's share with no grip at all."""
WANDER_S = 0.5
RADIO_SLOT_S = 0.2
"""The link is up or down for this long at a time, whatever the tick."""

_TRAPS, _WANDER, _RADIO = purpose("traps"), purpose("wander"), purpose("radio")


class Law(Record):
    """An `Effect`, with every key filled in."""

    row: int
    """Of the samples. A velocity has its x there and its y in the next."""
    is_vector: bool
    by_size: bool
    start: float
    full: float
    grip: float
    speed: float
    drift: float
    radio_loss: float
    damage: float
    trap: float
    hold: float
    noise_power: float
    sight: float


class Plight(Record):
    """What the laws add up to for one robot."""

    grip: float
    damage: float
    held_s: float
    veer: float
    """Of deviation 1, and slow to change: which wheel has the better grip."""


class Senses(NamedTuple):
    """By world and robot."""

    health: Floats
    signal: Floats
    trapped: Floats
    keenness: Floats
    noise_power: Floats


@kernel
def apply_laws(
    worlds: Rows[World],
    robots: Batch[Robot],
    laws: Rows[Law],
    samples: Floats,
    footing: Batch[Footing],
    plights: Batch[Plight],
    senses: Senses,
    exposure: Floats,
    tick_s: float,
    period_s: float,
    due: Mask,
) -> None:
    """`samples` is by row, world and robot. `exposure`, by law and world, gets robot-seconds."""
    for w in range(len(worlds)):
        if due[w]:
            world = worlds[w]
            exposure[:, w] = 0
            for r, robot in enumerate(robots[w]):
                foot, plight = footing[w, r], plights[w, r]
                foot.speed, foot.drift_x, foot.drift_y = 1.0, 0.0, 0.0
                plight.grip, plight.damage = 1.0, 0.0
                plight.held_s = max(plight.held_s - period_s, 0.0)
                senses.signal[w, r], senses.keenness[w, r], senses.noise_power[w, r] = 1, 1, 0
                for index, law in enumerate(laws):
                    x = samples[law.row, w, r]
                    y = samples[law.row + 1, w, r] if law.is_vector else 0.0
                    strength = _strength(law, robot, x, y)
                    if strength > 0:
                        _hinder(law, strength, x, y, foot, plight)
                        _dull(law, strength, senses, w, r)
                        _spring(law, strength * period_s, robot, plight, world, r, index)
                        exposure[index, w] += period_s * (robot.active and not world.over)
                _slip(foot, plight, world, r, tick_s, period_s)
                foot.cut_off = _is_cut_off(senses.signal[w, r], world, r, tick_s)
                senses.trapped[w, r] = foot.trapped = plight.held_s > 1e-9
                if robot.active:
                    health = min(max(senses.health[w, r] - plight.damage * period_s, 0.0), 1.0)
                    senses.health[w, r], robot.active = health, health > 0


@inline
def _strength(law: Law, robot: Robot, x: float, y: float) -> float:
    value = math.sqrt(x * x + y * y) if law.is_vector else x
    if law.by_size:
        value = 2 * robot.radius / value if value > 0 else 0.0
    return ramp(value, law.start, law.full)


@inline
def _hinder(law: Law, strength: float, x: float, y: float, foot: Footing, plight: Plight) -> None:
    foot.speed *= 1 + (law.speed - 1) * strength
    foot.drift_x += law.drift * strength * x
    foot.drift_y += law.drift * strength * y
    plight.grip *= 1 + (law.grip - 1) * strength
    plight.damage += law.damage * strength


@inline
def _dull(law: Law, strength: float, senses: Senses, w: int, r: int) -> None:
    senses.signal[w, r] *= 1 - law.radio_loss * strength
    senses.keenness[w, r] *= 1 + (law.sight - 1) * strength
    senses.noise_power[w, r] += law.noise_power * strength


@inline
def _spring(
    law: Law, seconds: float, robot: Robot, plight: Plight, world: World, r: int, index: int
) -> None:
    driving = max(abs(robot.wheel_left), abs(robot.wheel_right)) > robot.dead_band
    if law.trap > 0 and driving:
        key = branch(branch(branch(world.key, _TRAPS), world.tick), r)
        if uniform(key, index) >= math.exp(-law.trap * seconds):
            plight.held_s = max(plight.held_s, law.hold)


@inline
def _slip(
    foot: Footing, plight: Plight, world: World, r: int, tick_s: float, period_s: float
) -> None:
    foot.slide = foot.wander = 0.0
    if plight.grip < 1:
        memory = math.exp(-period_s / WANDER_S)
        draw = bell(branch(branch(world.key, _WANDER), world.tick), r)
        plight.veer = memory * plight.veer + math.sqrt(1 - memory**2) * draw
        foot.wander = WANDER * (1 - plight.grip) * plight.veer
        foot.slide = math.exp(-tick_s / (SLIDE_S * (1 / plight.grip - 1)))


@inline
def _is_cut_off(signal: float, world: World, r: int, tick_s: float) -> bool:
    if signal >= 1:
        return False
    slot = int((world.tick + 0.5) * tick_s / RADIO_SLOT_S)
    return uniform(branch(branch(world.key, _RADIO), slot), r) >= signal
