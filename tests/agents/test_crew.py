import subprocess
import sys

import pytest

from mrtable.agents import Command
from mrtable.agents.crew import Crew
from mrtable.mr_core.errors import InputError
from mrtable.mr_core.views.viewer import Viewer
from support.rigs import agent_file, write
from support.worlds import table_of

ROBOTS = [{"id": 0}, {"id": 4}, {"id": 5, "team": "blue"}]


@pytest.fixture(scope="module")
def views():
    return Viewer(table_of(robots=ROBOTS).state).views()


def crew_of(*choices):
    return Crew(table_of(robots=ROBOTS).state.scenario, [str(choice) for choice in choices])


def test_a_robots_own_agent_beats_its_teams_which_beats_everyones(tmp_path, views):
    file = agent_file(tmp_path, "Command.wheels(1, 1)")
    answers = crew_of(f"4={file}", "red=idle", file).answer(views, ())
    assert answers == {0: Command(), 4: Command(1, 1), 5: Command(1, 1)}


@pytest.mark.parametrize(
    "source",
    [
        "n = 0\ndef act(view):\n    global n\n    n += 1\n    return Command(n, 0)",
        "class Agent:\n    n = 0\n    def act(self, view):\n        self.n += 1\n"
        "        return Command(self.n, 0)",
    ],
)
def test_each_robot_has_its_own_memory(tmp_path, views, source):
    crew = crew_of(write(tmp_path / "a.py", "from mrtable.agents import Command\n" + source))
    crew.answer(views, ())
    assert [command.left for command in crew.answer(views, ()).values()] == [2, 2, 2]


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("1 / 0", 'agent.py", line 4'),
        ("Command.toward(view.nearest('victim'))", 'agent.py", line 4'),
        ("Command.wheels('fast', 1)", 'agent.py", line 4'),
        ("exit()", "SystemExit"),
        ("view.nearest('robots')", 'Did you mean "robot"?'),
        ("None", "act returned None"),
        ("Command().doing('lood')", 'Did you mean "load"?'),
    ],
)
def test_a_failing_agent_stops_its_own_robot_and_says_why(tmp_path, views, capsys, answer, words):
    crew = crew_of("idle", f"4={agent_file(tmp_path, answer)}")
    assert list(crew.answer(views, ["load"])) == list(crew.answer(views, ["load"])) == [0, 5]
    said = capsys.readouterr().err
    assert said.count("Robot 4 has stopped") == 1
    assert words in said
    assert "crew.py" not in said


@pytest.mark.parametrize(
    ("source", "words"),
    [("def act(view)\n", "line 1"), ("x = 1", "has no `def act"), ("import nope", "nope")],
)
def test_a_file_that_is_no_agent_is_refused(tmp_path, source, words):
    with pytest.raises(InputError, match=words):
        crew_of(write(tmp_path / "a.py", source))


@pytest.mark.parametrize(
    ("choice", "words"), [("9=idle", "red, blue, 0, 4, 5"), ("idel", 'mean "idle"'), ("4=", "give")]
)
def test_a_choice_that_names_nothing_is_refused(choice, words):
    with pytest.raises(InputError, match=words):
        crew_of(choice)


@pytest.mark.parametrize("module", ["mrtable.agents", "mrtable.app.cli"])
def test_the_agent_api_and_the_help_load_nothing_heavy(module):
    code = (
        f"import sys, {module}; print(*{{'numba', 'cv2', 'pygame', 'pybullet'}} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_two_teams_keep_their_own_helpers_of_the_same_name(tmp_path, views):
    for team, speed in (("red", 0.1), ("blue", 0.9)):
        (tmp_path / team).mkdir()
        write(tmp_path / team / "helper.py", f"SPEED = {speed}")
        source = "import helper\nfrom mrtable.agents import Command\n"
        write(tmp_path / team / "a.py", source + "act = lambda view: Command(helper.SPEED, 0)")
    crew = crew_of(*(f"{team}={tmp_path / team / 'a.py'}" for team in ("red", "blue")))
    assert [command.left for command in crew.answer(views, ()).values()] == [0.1, 0.1, 0.9]
