import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrtable.games.simulation import Simulation
from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.loading import load_scenario
from mrtable.mr_core.files.rig import load_rig
from mrtable.mr_core.files.scenario import Scenario
from mrtable.mr_core.files.toml import convert, shipped_names

WALL = "[[walls]]\npoints = [[0, -0.2], [0, 0.2]]\n"
CAMERA = "[screen]\nsize = [0.9, 0.5]\n[[cameras]]\nsource = 0\n"
LINK = '[[links]]\nname = "ir"\nport = "COM3"\n'


def refusal(tmp_path, content, read):
    path = tmp_path / "mine.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(InputError) as caught:
        read(path)
    assert str(caught.value).startswith(f"{path}: ")
    return str(caught.value)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("secnods = 3", 'secnods: unknown key. Did you mean "seconds"?'),
        ("[[robots]]\nid = 0\nTeam = 'red'", 'robots[0].Team: unknown key. Did you mean "team"?'),
        ('seconds = "60"', 'seconds: found "60". Give a number from 0.01'),
        ("seconds = nan", "seconds: found nan. Give a number"),
        ("scale = inf", "scale: found inf"),
        ("version = 2", "needs a newer mrtable"),
        ("[robots]\nid = 0", "[[double brackets]]"),
        ("[[table]]\nsize = [1, 1]", "[single brackets]"),
        ("[[robots]]\nteam = 'red'", "robots[0].id: missing"),
        ("[[robots]]\nid = 0\npose = [0, 0]", "robots[0].pose: found [0, 0]. Give a list of 3"),
        ("[[robots]]\nid = 0\npose = [0, 0, 90]", "robots[0].pose[2]: found 90"),
        ("[[robots]]\nid = 0\npose = [0, 0, 90]", "radians"),
        ("[[robots]]\nid = 1\n[[robots]]\nid = 1", "robots[1].id: the same as in robots[0]"),
        ("[[robots]]\nid = 0\nprofile = 'mikro'", 'Did you mean "micro"?'),
        ("[[robots]]\nid = 0\npose = [0.01, 0, 0]\n" + WALL, "(0.01, 0) it is inside walls[0]"),
        ("[[robots]]\nid = 0\npose = [0.46, 0, 0]", "not wholly on the table"),
        ("[[debris]]\nat = [0, 0]\n" + WALL, "debris[0].at: at (0, 0) it is inside walls[0]"),
        (WALL + "material = 'Concrete'", 'found "Concrete". Did you mean "concrete"?'),
        ("[[walls]]\npoints = [[0, 0], [0, 0]]", "two different points"),
        ("[[buildings]]\noutline = [[0, 0], [0.1, 0.1], [0.1, 0], [0, 0.1]]", "crosses itself"),
        ("[senses.slots]\nrobot = 'all'", "senses.slots"),
        ("[randomise]\nslip = [0.2, 0.1]", "lower bound first"),
        ("game = 'resuce'", 'Did you mean "rescue"?'),
        ("game = 'rescue'", "victims: missing"),
        ("game = 'rescue'\n[rules]\nreech = 1", 'rules.reech: unknown key. Did you mean "reach"?'),
        ("", "empty. Check that it was saved"),
        (
            "wind.inlets = [{points = [[0, 0], [0, 0.1]], velocity = [0.1, 0]}]",
            'Set model = "live"',
        ),
        ("sensors = [{kind = 'mox', name = 'temp'}]", "sensors[0].name"),
        ("sensors = [{kind = 'pid', model = 'TGS2600'}]", "sensors[0].model"),
        ("air.ceiling = 0.03\nsensors = [{kind = 'pid', height = 0.1}]", "sensors[0].height"),
        ("sprinklers = [{at = [0, 0], start = 5, stop = 1}]", "sprinklers[0].stop"),
        ("robots = []", "robots: empty"),
        (
            "[table]\nsize = [0.1, 0.1]\n" + "".join(f"[[robots]]\nid={k}\n" for k in range(20)),
            "no room",
        ),
        ("seconds = 1,5", "line 1"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("description = 'é'".encode("cp1252"), "Save it again as UTF-8"),
        pytest.param("#" * 2_000_001, "larger than the limit", id="huge"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_scenario_is_refused_with_its_cause(tmp_path, content, words):
    assert words in refusal(tmp_path, content, lambda path: Simulation(load_scenario(path)))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("[[robots]]\nid = 0", "cameras: missing"),
        (CAMERA + "[[robots]]\nid = 0", "links: missing"),
        ("[[cameras]]\nsource = 0", "screen.size: missing"),
        (CAMERA + LINK + "[[robots]]\nid = 0\nlink = 'IR'", 'Did you mean "ir"?'),
        (CAMERA + LINK + "[[robots]]\nid = 0\n[[robots]]\nid = 1\ntag = 0", "robots[1].tag"),
        (
            CAMERA + LINK + "[[robots]]\nid = 0\n[[robots]]\nid = 1\naddress = 0",
            "robots[1].address",
        ),
        ("[[cameras]]\nsource = 'emulated'\n" + LINK, "no robot is driven unseen"),
        ("[[cameras]]\nsource = 1.5", "a whole number from 0 to 99, or text in quotes"),
    ],
)
def test_a_bad_rig_is_refused_with_its_cause(tmp_path, content, words):
    assert words in refusal(tmp_path, content, load_rig)


def test_a_file_saved_by_notepad_reads_like_a_clean_one(tmp_path):
    text = 'description = "Zürich"\nseconds = 5\n' + WALL
    (tmp_path / "clean.toml").write_text(text, encoding="utf-8")
    (tmp_path / "é.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert load_scenario(tmp_path / "é.toml")[0] == load_scenario(tmp_path / "clean.toml")[0]


@pytest.mark.parametrize("name", shipped_names("scenario"))
def test_every_shipped_scenario_is_described_and_builds(name):
    assert Simulation(load_scenario(name)).scenario.description


KEYS = st.sampled_from([*Scenario.__struct_fields__, "id", "at", "pose", "size", "slots", "a b`"])
VALUES = st.recursive(
    st.integers() | st.floats() | st.booleans() | st.text(max_size=3) | st.dates(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=6,
)


@given(st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_document_is_read_or_refused_by_one_of_its_keys(document):
    try:
        outcome = convert(document, Scenario, "")
    except InputError as error:
        outcome = str(error)
    assert isinstance(outcome, Scenario) or outcome.startswith(tuple(document))
