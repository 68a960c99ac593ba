"""Painting, drawing, users' own fields, and what must hold whatever the conditions are."""

import math
from pathlib import Path

import numpy as np
import pytest

from mrtable.agents import Command
from mrtable.games.scenes import SceneMaker
from mrtable.games.simulation import Simulation
from mrtable.games.table import Table
from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.loading import load_scenario
from mrtable.mr_core.world.inputs import Inputs
from mrtable.physics.conditions.catalogue import KINDS
from support.rigs import write
from support.worlds import box, drive, play, robot, scenario_file, table_of, view_of, wall

STORM = {"wind": {"velocity": [0.4, 0.2]}, "weather": {"ice": 1}}
GAME = """
from mrtable.games import Layer
from mrtable.mr_core.files.hazards.conditions import Effect
from mrtable.mr_core.files.hazards.sensors import Sensor
from mrtable.mr_core.world.fields import new_grid

class Tide(Layer):
    def __init__(self, state):
        super().__init__(state)
        grid = new_grid(len(state.worlds), state.scenario.table.size, 0.1)
        self.depth = state.keep("tide", grid.values)
        state.field("tar").grids.append(grid)
        state.field("temp").grids.append(grid)
        state.field("humidity").grids.append(grid)
        state.effects.append(Effect("tar", speed=0.5, extinction=0.3))
        state.sensors.append(Sensor("field", field="tar"))

    def reset(self, fresh):
        self.depth[fresh] = 0

    def step(self):
        self.depth[:] = 1

def layers(state, rules):
    return [Tide(state)]
"""


def disc(field, value=None, at=(0, 0), radius=0.1):
    return {"field": field, "value": value, "at": list(at), "radius": radius}


def scene_of(table):
    return SceneMaker(table.simulation).scene()


def test_a_calm_scenario_has_no_footing_no_veil_and_no_readings():
    state = table_of().state
    assert (state.footing, state.veil, state.readings) == (None, None, {})


def test_zones_are_sharp_and_add_to_the_weather_and_to_each_other():
    zones = [disc("temp", 100), {"field": "temp", "value": -30, "outline": box(0, -1, 1, 1)}]
    field = table_of(weather={"temperature": 5}, zones=zones).simulation.field
    xs = [-0.102, -0.098, -0.002, 0.002, 0.102]
    assert field("temp", xs, 0).tolist() == [5, 105, 105, 75, -25]


def test_noises_add_as_powers_and_the_narrowest_gap_counts():
    zones = [disc("noise", 80), disc("noise", 80), disc("narrow", 0.02), disc("narrow", 0.04)]
    field = table_of(zones=zones).simulation.field
    assert field("noise", 0, 0) == pytest.approx(83.01, abs=0.01)
    assert field("narrow", 0, 0) == pytest.approx(0.02)


def test_a_lamp_follows_the_cosine_cubed_law_and_a_wall_casts_a_shadow():
    walls, lamps = [wall((-0.02, -0.1), (-0.02, 0.1))], [{"at": [0, 0], "height": 0.04}]
    field = table_of(weather={"daylight": 0}, lamps=lamps, walls=walls).simulation.field
    assert field("light", [0, 0.03, -0.03], 0) == pytest.approx([200, 200 * 0.8**3, 0], rel=0.04)


def test_night_follows_day_in_the_reading_and_the_picture():
    table, lux, darkness = table_of(weather={"day_length": 4}), [], []
    for _ in range(3):
        lux.append(view_of(table).readings["light"])
        darkness.append(scene_of(table).fields[0].levels[0])
        play(table, 2)
    assert lux == pytest.approx([10_000, 0.1, 10_000])
    assert darkness == [0, 251, 0]


def test_firelight_shows_a_victim_at_night():
    def seen(fires):
        victims = [{"at": [0.2, 0.02]}]
        table = table_of((0, 0, 0), weather={"daylight": 0}, victims=victims, fires=fires)
        play(table, 1)
        return bool(view_of(table).nearest("victim"))

    assert seen([{"at": [0.23, 0.04], "radius": 0.015}])
    assert not seen([])


def test_every_built_in_field_is_drawn():
    table = table_of(zones=[disc(name) for name in KINDS], lamps=[{"at": [0.3, 0]}])
    scene = scene_of(table)
    drawn = {zone.kind for zone in scene.backdrop.zones}
    drawn |= {field.name for field in scene.fields if any(field.levels)}
    assert drawn == KINDS.keys() - {"temp", "light"} | {"heat", "darkness"}
    assert [token.kind for token in scene.tokens] == ["lamp"]


def test_painted_smoke_and_a_fires_smoke_make_one_map():
    table = table_of(zones=[disc("smoke", at=(-0.3, 0))], fires=[{"at": [0.3, 0]}])
    play(table, 5)
    (smoke,) = (field for field in scene_of(table).fields if field.name == "smoke")
    levels = np.frombuffer(smoke.levels, np.uint8).reshape(smoke.rows, smoke.columns)
    assert levels[:, : smoke.columns // 2].max() == 255
    assert levels[:, smoke.columns // 2 :].any()


@pytest.mark.parametrize(
    "inputs",
    [
        Inputs({0: Command(1, 1)}, stop_all=True),
        Inputs({0: Command(1, math.nan)}),
        Inputs({0: Command(1, 1)}, sources={0: "tracked"}),
    ],
    ids=["stop all", "not finite", "lost"],
)
def test_neither_wind_nor_ice_moves_the_wheels_of_a_robot_that_must_stop(inputs):
    table = table_of((-0.3, 0, 0), **STORM)
    drive(table, 0.5, 1, 1)
    assert table.switch(inputs)[0] == (0, 0)


@pytest.mark.parametrize("commands", [(), (Command(),), (Command(0.01, 0.01),)])
def test_a_robot_that_is_not_driven_does_not_creep(commands):
    table = table_of((0, 0, 0), **STORM)
    play(table, 1, *commands)
    assert (robot(table)["x"], robot(table)["y"]) == pytest.approx((0, 0), abs=1e-5)


def test_a_world_is_the_same_in_a_batch_alone_and_after_any_episode():
    fields = ("ice", "unstable_ground", "interference", "flood", "noise", "hot_zone", "rad")
    file = scenario_file(
        zones=[disc(name, 0.5, radius=1) for name in fields],
        weather={"day_length": 5},
        sensors=[{"kind": "field", "field": "ice", "noise": 0.1}],
    )

    def digest(worlds, seed, first_ticks):
        simulation = Simulation(file, worlds=worlds, seed=seed, engine="planar")
        for ticks in (first_ticks, 40):
            simulation.reset(np.array([worlds - 1]))
            for _ in range(ticks):
                simulation.state.orders["left"][:] = 0.5
                simulation.switch()
                simulation.advance()
        return simulation.state.digest(worlds - 1)

    assert digest(3, 0, 50) == digest(1, 2, 7) != digest(1, 3, 7)


def test_the_example_adds_a_field_its_effects_and_a_sensor_without_code():
    table = Table(Simulation(load_scenario(Path(__file__).parents[3] / "examples/mud.toml")))
    while not view_of(table).readings["mud_ahead"]:
        drive(table, 0.2, 0.2, 0.2)
    assert robot(table)["wheel_left"] == 0.2
    drive(table, 1, 0.2, 0.2)
    assert robot(table)["wheel_left"] == pytest.approx(0.2 * 0.4)
    assert ("mud", 1) in {(zone.kind, zone.level) for zone in scene_of(table).backdrop.zones}


def test_a_game_file_adds_a_field_its_effects_and_a_sensor(tmp_path):
    write(tmp_path / "tide.py", GAME)
    text = 'game = "tide.py"\n[weather]\ntemperature = 5\n[[robots]]\nid = 0\npose = [0, 0, 0]\n'
    path = write(tmp_path / "tide.toml", text + "[[landmarks]]\nat = [0.2, 0]")
    table = Table(Simulation(load_scenario(path, trust=True)))
    drive(table, 0.4, 0.4, 0.4)
    view = view_of(table)
    assert (view.readings["tar"], view.readings["temp"], view.sightings) == (1, 6, ())
    assert robot(table)["wheel_left"] == pytest.approx(0.2)
    assert table.simulation.field("humidity", 0, 0) == 51
    table.simulation.reset(table.state.everywhere)
    view = view_of(table)
    assert (view.readings["tar"], view.readings["temp"], len(view.sightings)) == (0, 5, 1)


@pytest.mark.parametrize(
    ("entry", "wheel"),
    [({"off": True}, 1), ({"name": "wading", "speed": 0.8}, 0.8), ({"name": "x", "speed": 0}, 0)],
)
def test_an_entry_switches_off_retunes_or_adds_to_built_in_effects(entry, wheel):
    table = table_of((0, 0, 0), zones=[disc("flood", 1)], effects=[{"field": "flood", **entry}])
    assert table.switch(Inputs({0: Command(1, 1)}))[0] == pytest.approx((wheel, wheel))


def test_a_noisy_sensor_replaces_the_built_in_one_of_its_name():
    sensors = [{"kind": "field", "field": "temp", "noise": 2}]
    file = scenario_file(weather={"temperature": 30}, sensors=sensors)
    values = Simulation(file, worlds=1000, engine="planar").state.readings["temp"].values
    assert (values.mean(), values.std()) == pytest.approx((30, 2), abs=0.2)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"zones": [disc("flod")]}, r'zones\[0\].field: .*Did you mean "flood"'),
        ({"zones": [disc("heat")]}, r'zones\[0\].field: .*Did you mean "temp"'),
        ({"zones": [{"field": "ice", "at": [0, 0]}]}, r"zones\[0\]: has at\. Give either"),
        ({"zones": [disc("ice", at=(2, 0))]}, r"zones\[0\].at: .*off the table"),
        ({"zones": [{"field": "ice", "outline": [[0, 0]] * 3}]}, r"zones\[0\].outline: "),
        ({"zones": [disc("narrow", 0)]}, r"zones\[0\].value: "),
        ({"zones": [disc("ice")], "effects": [{"field": "icee"}]}, r'effects\[0\].field.*"ice"'),
        ({"zones": [disc("light")], "weather": {"day_length": 9}}, r"zones\[0\].value: "),
        ({"effects": [{"field": "temp", "speed": 0}]}, r"effects\[0\].name: .*heat and cold"),
        ({"effects": [{"field": "temp", "name": "heet", "off": True}]}, 'mean "heat"'),
        ({"effects": [{"field": "ice", "drift": 1}]}, r"effects\[0\].drift: "),
        ({"effects": [{"field": "wind", "shows": 0}]}, r"effects\[0\].shows: "),
        ({"sensors": [{"kind": "field"}]}, r"sensors\[0\].field: missing"),
        ({"sensors": [{"kind": "field", "field": "fogg"}]}, r'sensors\[0\].field: .*"fog"'),
        ({"weather": {"hour": 3}}, "weather.hour: "),
        ({"lamps": [{"at": [3, 0]}]}, r"lamps\[0\].at: "),
    ],
)
def test_a_mistake_is_named_by_its_key(keys, message):
    with pytest.raises(InputError, match=message):
        table_of(engine="planar", **keys)
