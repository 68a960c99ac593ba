import numpy as np
import pytest

from mrtable.agents.rl import vector_env
from mrtable.mr_core.errors import InputError
from support.worlds import drive, play, table_of, view_of, wall


def test_when_a_robot_pushes_a_block_from_a_doorway_the_plume_takes_the_new_path():
    wind = {
        "model": "live",
        "inlets": [{"points": [[-0.465, -0.2], [-0.465, 0.2]], "velocity": [0.03, 0]}],
        "outlets": [{"points": [[0.465, -0.2], [0.465, 0.2]]}],
    }
    partition = [
        wall((0, 0.26), (0, 0.19)),
        wall((0, 0.12), (0, -0.12)),
        wall((0, -0.19), (0, -0.26)),
    ]
    block = {"at": [0.013, -0.155], "size": [0.02, 0.09, 0.01]}
    leak = {"at": [-0.2, -0.1], "gas": "CO"}
    table = table_of(
        (-0.05, -0.155, 0),
        wind=wind,
        walls=partition,
        debris=[block],
        gas=[leak],
        air={"run_in": 20},
    )

    def mean_ppm_past_each_door():
        samples = []
        for _ in range(40):
            play(table, 0.2)
            samples.append(table.simulation.field("gas", 0.04, [0.155, -0.155]))
        return np.mean(samples, axis=0)

    upper, lower = mean_ppm_past_each_door()
    assert upper > 5 * lower
    drive(table, 5, 1, 1)
    play(table, 10)
    upper, lower = mean_ppm_past_each_door()
    assert lower > 5 * upper


def test_training_shares_the_settled_wind_unless_it_asks_for_live_wind():
    assert vector_env("gas-leak").arena.scenario.wind.model == "settled"
    live = vector_env("gas-leak", settings={"wind": {"model": "live"}})
    assert live.arena.scenario.wind.model == "live"


def test_gas_thins_with_height_for_a_field_sensor_and_for_a_query():
    high = {"kind": "field", "field": "gas", "name": "high", "height": 0.2}
    table = table_of((0, 0, 0), gas=[{"at": [0, 0], "gas": "ethanol"}], sensors=[high])
    play(table, 3)
    readings = view_of(table).readings
    assert readings["high"] == 0 < readings["gas"]
    profile = table.simulation.field("gas", 0, 0, height=[0.01, 0.2])
    assert profile == pytest.approx([readings["gas"], 0], rel=1e-4)
    with pytest.raises(InputError, match="world: found 1"):
        table.simulation.field("gas", 0, 0, world=1)


def test_an_anemometer_feels_painted_wind():
    gale = {"field": "wind_y", "value": 0.1, "at": [0, 0], "radius": 0.1}
    table = table_of((0, 0, 0), zones=[gale], sensors=[{"kind": "anemometer", "noise": 0}])
    readings = view_of(table).readings
    assert readings["anemometer_speed"] == pytest.approx(0.1)
    assert readings["anemometer_bearing"] == pytest.approx(-np.pi / 2)
