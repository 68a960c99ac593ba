import json
from pathlib import Path

import pytest

from mrtable.agents.rl import vector_env
from mrtable.mr_core.errors import InputError
from support.rigs import mrtable, write

EXAMPLES = Path(__file__).parents[2] / "examples"
WITH_KERNEL = """
from mrtable.games import Layer, kernel

@kernel
def pay(robots, rewards):
    for w in range(len(robots)):
        for r, robot in enumerate(robots[w]):
            rewards[w, r] += {wage} * robot.active

class Wages(Layer):
    def step(self):
        pay(self.state.robots, self.state.rewards)

def layers(state, rules):
    return [Wages(state)]
"""


def game(folder, source):
    write(folder / "mine.py", source)
    return write(folder / "mine.toml", 'game = "mine.py"')


def test_the_example_plays_to_its_end_from_the_command_line(tmp_path):
    options = ["--trust", "--headless", "--fast", "--json", "--agent", EXAMPLES / "harvester.py"]
    done = mrtable("run", EXAMPLES / "harvest.toml", *options, "--screenshot", tmp_path / "a.png")
    summary = json.loads(done.stdout)
    assert sum(summary["score"].values()) == summary["outcomes"]["picked"] == 8
    assert summary["seconds"] < 30


def test_a_scenarios_code_never_runs_unasked(tmp_path):
    scenario = game(tmp_path, f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    done = mrtable("run", scenario, "--headless")
    assert done.returncode == 2
    assert "add --trust" in done.stderr
    with pytest.raises(InputError, match="trust=True"):
        vector_env(scenario)
    assert not (tmp_path / "ran").exists()


def test_a_game_may_use_kernels_and_an_edit_takes_effect(tmp_path):
    for wage in (1, 2):
        env = vector_env(
            game(tmp_path, WITH_KERNEL.format(wage=wage)), worlds=2, threads=2, trust=True
        )
        env.reset()
        assert env.step([[0, 0]] * 2)[1].tolist() == [3 * wage] * 2


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("x = 1", "has no `def layers"),
        ("\n1 / 0", 'mine.py", line 2'),
        ("layers = lambda state, rules: None", "Return a list of Layers"),
        ("layers = lambda state, rules: state.add_outcome('team')", "Choose another name"),
        ("layers = lambda state, rules: state.add_reading('r', 0)", "typical=0"),
        (
            "layers = lambda state, _: state.add_reading('r').fill(float('nan')) or []",
            "NaN .* in r",
        ),
    ],
)
def test_a_file_that_is_no_game_is_refused(tmp_path, source, words):
    with pytest.raises(InputError, match=words):
        vector_env(game(tmp_path, source), trust=True).reset()


def test_a_games_own_settings_are_checked():
    with pytest.raises(InputError, match=r'rules\.samples: found "many"\. Give a whole number'):
        vector_env(EXAMPLES / "harvest.toml", trust=True, settings={"rules": {"samples": "many"}})
