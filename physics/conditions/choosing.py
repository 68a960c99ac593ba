"""Works out which effects a scenario has, and catches mistyped names."""

import msgspec
from msgspec import structs

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.hazards.conditions import Effect
from mrtable.mr_core.files.toml import convert, suggest
from mrtable.mr_core.world.state import State
from mrtable.physics.conditions.catalogue import EFFECTS, KINDS
from mrtable.physics.conditions.painting import set_by_scenario

_BUILT_IN = [*KINDS, "wind", "current"]
# Words that a user may well try, and which are spelt nothing like the field.
_MEANT = {
    **dict.fromkeys(("heat", "cold", "temperature"), "temp"),
    **dict.fromkeys(("dark", "darkness", "daylight"), "light"),
    "radiation": "rad",
    "water": "flood",
    "radio": "interference",
}


def is_vector(state: State, name: str) -> bool:
    return f"{name}_x" in state.fields or f"{name}_y" in state.fields


def is_only_firelight(state: State, name: str) -> bool:
    """A fire in broad daylight is no reason to sense light or to look for darkness."""
    return name == "light" and name not in set_by_scenario(state.scenario)


def ramp_of(effect: Effect) -> tuple[float, float]:
    start = effect.start or 0.0
    return start, start + 1 if effect.full is None else effect.full


def chosen_effects(state: State) -> list[Effect]:
    """Ours, then the game's, then the scenario's, for the fields that this world has."""
    effects = list(EFFECTS)
    for index, entry in enumerate(state.effects):
        key = f"state.effects[{index}]"
        checked = convert(msgspec.to_builtins(entry), Effect, f"{key}.")
        effects = _with_entry(state, effects, len(EFFECTS), checked, key)
    tunable = len(effects)
    for index, entry in enumerate(state.scenario.effects):
        effects = _with_entry(state, effects, tunable, entry, f"effects[{index}]")
    return [
        effect
        for effect in effects
        if (effect.field in state.fields or is_vector(state, effect.field))
        and not (effect.off or (effect in EFFECTS and is_only_firelight(state, effect.field)))
    ]


def check_field(state: State, name: str | None, key: str) -> str:
    if name is None:
        raise InputError(f"{key}: missing. Name the field to read.")
    if name not in (*state.fields, *_BUILT_IN) and not is_vector(state, name):
        raise InputError(
            f'{key}: nothing paints or writes "{name}". '
            + suggest(_MEANT.get(name, name), [*state.fields, *_BUILT_IN])
        )
    return name


def check_zones_are_read(state: State) -> None:
    """A user's game may read any field, so there only a near miss counts as a mistake."""
    scenario = state.scenario
    read = [*KINDS, *(sensor.field or "" for sensor in (*scenario.sensors, *state.sensors))]
    affecting = {effect.field for effect in (*scenario.effects, *state.effects)}
    read += sorted(affecting - {"wind", "current"})
    for index, zone in enumerate(scenario.zones):
        vector = zone.field[:-2] if zone.field.endswith(("_x", "_y")) else None
        if zone.field not in read and vector not in affecting:
            hint = suggest(_MEANT.get(zone.field, zone.field), filter(None, read))
            if hint.startswith("Did") or not scenario.game.endswith(".py"):
                raise InputError(
                    f'zones[{index}].field: nothing reads "{zone.field}". {hint} '
                    "A field of your own needs an [[effects]] or [[sensors]] table."
                )


def _with_entry(
    state: State, effects: list[Effect], tunable: int, entry: Effect, key: str
) -> list[Effect]:
    """An entry changes those of the first `tunable` effects that it names, or else is a new one."""
    check_field(state, entry.field, f"{key}.field")
    _check_keys(state, entry, key)
    siblings = [k for k in range(tunable) if effects[k].field == entry.field]
    names = [effects[k].name or entry.field for k in siblings]
    named = [k for k, name in zip(siblings, names, strict=True) if entry.name in (None, name)]
    if len(named) > 1 and not entry.off:
        raise InputError(
            f'{key}.name: "{entry.field}" has the effects {" and ".join(names)}. '
            "Name the one to change, or give a new name to add one."
        )
    if entry.off and entry.name and not named:
        raise InputError(f'{key}.name: found "{entry.name}". {suggest(entry.name, names)}')
    given = {name: value for name, value in structs.asdict(entry).items() if value is not None}
    changed = [structs.replace(e, **given) if k in named else e for k, e in enumerate(effects)]
    return changed if named else [*effects, entry]


def _check_keys(state: State, entry: Effect, key: str) -> None:
    vector = is_vector(state, entry.field) or entry.field in ("wind", "current")
    if entry.drift and not vector:
        raise InputError(
            f'{key}.drift: needs a velocity. Paint "{entry.field}_x" or "{entry.field}_y".'
        )
    field = state.fields.get(entry.field)
    computed = field and (field.parts or field.tall_parts)
    for name in ("shows", "extinction"):
        if getattr(entry, name) is not None and (vector or computed):
            raise InputError(
                f"{key}.{name}: works only on a field made of weather, zones and grids, "
                f'which "{entry.field}" is not. Use sight instead.'
            )
