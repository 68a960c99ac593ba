"""Adds weather, zones, lamps and darkness to the picture, and takes out what trash hides."""

import functools
from collections.abc import Sequence

import numpy as np

from mrtable.mr_core.files.checks import zone_polygon
from mrtable.mr_core.files.hazards.conditions import Effect, ZoneEntry
from mrtable.mr_core.files.scenario import Scenario
from mrtable.mr_core.geometry.shapes import outline_of, table_polygon
from mrtable.mr_core.records import Floats
from mrtable.mr_core.scene import Field, Outline, Token, Zone
from mrtable.mr_core.world.fields import NamedField
from mrtable.mr_core.world.layer import Layer, Sketch
from mrtable.mr_core.world.state import State
from mrtable.physics.common.picture import FieldPicture
from mrtable.physics.conditions.catalogue import KINDS, kind_of
from mrtable.physics.conditions.choosing import ramp_of
from mrtable.physics.conditions.painting import Painted, base_of, set_by_scenario, value_of

DARKNESS_PERIOD_S = 0.2
BRIGHT_LUX = 300.0
"""Drawn with no darkness at all. The eye's scale is a logarithm."""
_FAINTEST_ZONE = 0.25
# How far from calm the whole table's weather must be before it is drawn as one zone.
_NOTICEABLE = {"temp": 40.0, "humidity": 30.0, "noise": 40.0, "interference": 0.0, "ice": 0.0}


class Drawing(Layer):
    def __init__(self, state: State, effects: Sequence[Effect]) -> None:
        super().__init__(state)
        scenario = state.scenario
        self._names = set_by_scenario(scenario)
        self._zones = _weather_zones(scenario) + [
            _entry_zone(scenario, zone)
            for zone in scenario.zones
            if not (kind_of(zone.field).hangs_in_air or zone.field == "light")
        ]
        self._lamps = [Token("lamp", *lamp.at) for lamp in scenario.lamps]
        self._darkness = FieldPicture(state, "darkness", DARKNESS_PERIOD_S)
        self._hiding = [effect for effect in effects if effect.shows == 0]
        self._merged: dict[str, tuple[Field, Field]] = {}

    def draw(self, world: int, sketch: Sketch) -> None:
        sketch.zones[:0] = self._zones
        sketch.tokens += self._lamps
        for still in self._airborne:
            self._merge(still, sketch.fields)
        if "light" in self._names:
            sketch.fields.append(self._darkness.field(world, lambda: self._dark_levels(world)))
        for effect in self._hiding:
            self._hide_sources(effect, world, sketch)

    @functools.cached_property
    def _airborne(self) -> list[Field]:
        return [self._still_map(name) for name in self._names if kind_of(name).hangs_in_air]

    def _still_map(self, name: str) -> Field:
        field, still = self.state.fields[name], NamedField()
        still.base, still.grids = field.base, [g for g in field.grids if isinstance(g, Painted)]
        picture = FieldPicture(self.state, name, period_s=1.0)
        values = self.state.sample(still, picture.xs, picture.ys)
        return picture.field(0, lambda: np.sqrt(np.maximum(values, 0) / kind_of(name).severe))

    def _merge(self, still: Field, fields: list[Field]) -> None:
        """A simulator may have drawn a map of the same name, such as a fire's smoke."""
        for index, moving in enumerate(fields):
            if moving.name == still.name:
                if self._merged.get(still.name, (None,))[0] is not moving:
                    self._merged[still.name] = moving, _thicker(still, moving)
                fields[index] = self._merged[still.name][1]
                return
        fields.append(still)

    def _dark_levels(self, world: int) -> Floats:
        picture = self._darkness
        lux = self.state.sample(self.state.fields["light"], picture.xs, picture.ys, world)
        return np.asarray(1 - np.log1p(np.maximum(lux, 0)) / np.log1p(BRIGHT_LUX))

    def _hide_sources(self, effect: Effect, world: int, sketch: Sketch) -> None:
        if sources := [token for token in sketch.tokens if token.kind.endswith("_source")]:
            xs, ys = [token.x for token in sources], [token.y for token in sources]
            values = self.state.sample(self.state.fields[effect.field], xs, ys, world)
            start, full = ramp_of(effect)
            covered = values <= full if full < start else (values >= full) & (values > start)
            for token in np.array(sources, object)[covered]:
                sketch.tokens.remove(token)


def _thicker(still: Field, moving: Field) -> Field:
    """The stronger of two maps in each cell of the first."""
    levels, other = (
        np.frombuffer(field.levels, np.uint8).reshape(field.rows, field.columns)
        for field in (still, moving)
    )
    rows = ((np.arange(still.rows) + 0.5) * moving.rows / still.rows).astype(int)
    columns = ((np.arange(still.columns) + 0.5) * moving.columns / still.columns).astype(int)
    thicker = np.maximum(levels, other[np.ix_(rows, columns)])
    return Field(still.name, still.columns, still.rows, thicker.tobytes())


def _weather_zones(scenario: Scenario) -> list[Zone]:
    table = outline_of(table_polygon(scenario))
    changes = {name: base_of(scenario, name) - kind_of(name).calm for name in _NOTICEABLE}
    return [
        _zone(name, change, table)
        for name, change in changes.items()
        if (abs(change) if name == "temp" else change) > _NOTICEABLE[name]
    ]


def _entry_zone(scenario: Scenario, entry: ZoneEntry) -> Zone:
    value = value_of(scenario, entry)
    if entry.field not in KINDS:
        # A user's field has no known unit, so its strongest zone sets the scale.
        alike = (zone for zone in scenario.zones if zone.field == entry.field)
        value /= max(abs(value_of(scenario, zone)) for zone in alike) or 1.0
    return _zone(entry.field, value, outline_of(zone_polygon(entry)))


def _zone(name: str, value: float, outline: Outline) -> Zone:
    share = abs(value) / kind_of(name).severe
    if name == "narrow":
        share = 1 / share
    elif name == "temp":
        # Cold does harm four times nearer to room temperature than heat does.
        name, share = ("heat", share) if value > 0 else ("cold", 4 * share)
    return Zone(name, outline, min(max(share, _FAINTEST_ZONE), 1.0))
