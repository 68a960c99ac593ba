"""The command line. Commands import what they need as they run, so that help is instant."""

import enum
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from mrtable.app.options import RunOptions
from mrtable.mr_core.errors import InputError

app = typer.Typer(
    help="A mixed-reality tabletop testbed for micro-robots.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
calibrate = typer.Typer(help="Measure a rig.", no_args_is_help=True)
app.add_typer(calibrate, name="calibrate")


class EngineName(enum.StrEnum):
    bullet = "bullet"
    planar = "planar"


def _finite(value: float | None) -> float | None:
    # A range check lets nan through.
    if value != value:
        raise typer.BadParameter("give a number.")
    return value


Rig = Annotated[str, typer.Option(metavar="sim|emulated|FILE", help="The table's hardware.")]
Engine = Annotated[
    EngineName | None, typer.Option(help="By default bullet, where it is installed.")
]
Seed = Annotated[int, typer.Option(min=0, max=2**62, metavar="N", help="Fixes all that is random.")]
Seconds = Annotated[
    float | None,
    typer.Option(min=0.01, max=1e6, callback=_finite, metavar="S", help="The game's length."),
]
Agents = Annotated[
    list[str] | None,
    typer.Option(
        "--agent",
        metavar="[ROBOT_ID=|TEAM=]FILE_OR_NAME",
        help="A Python file, builtin (the default), idle, gas-seeker or radiation-seeker.",
    ),
]
Headless = Annotated[bool, typer.Option("--headless", help="Open no window.")]
Fast = Annotated[bool, typer.Option("--fast", help="Run in lockstep, flat out.")]
Screenshot = Annotated[Path | None, typer.Option(help="Save the last picture (.png, .jpg).")]
Video = Annotated[Path | None, typer.Option(help="Save the game as a video (.mp4, .avi).")]
Json = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]


@app.command()
def demo(
    rig: Rig = "emulated",
    engine: Engine = None,
    seed: Seed = 0,
    seconds: Seconds = None,
    agents: Agents = None,
    headless: Headless = False,
    fast: Fast = False,
    screenshot: Screenshot = None,
    video: Video = None,
    as_json: Json = False,
) -> None:
    """Play the rescue game on the emulated rig."""
    options = RunOptions(scenario="rescue", **locals())
    from mrtable.app import run

    run.demo(options)


@app.command()
def run(
    scenario: Annotated[str, typer.Argument(help="A shipped name or a TOML file.")],
    rig: Rig = "sim",
    engine: Engine = None,
    seed: Seed = 0,
    seconds: Seconds = None,
    agents: Agents = None,
    headless: Headless = False,
    fast: Fast = False,
    screenshot: Screenshot = None,
    video: Video = None,
    as_json: Json = False,
    trust: Annotated[
        bool, typer.Option("--trust", help="Let the scenario run the Python file that it names.")
    ] = False,
) -> None:
    """Play a scenario. Space stops every robot, Enter goes on, Escape quits."""
    options = RunOptions(**locals())
    from mrtable.app import run

    run.run(options)


@app.command()
def track(
    source: Annotated[str, typer.Argument(help="An image, folder, video, stream or camera index.")],
    calibration: Annotated[Path | None, typer.Option(help="Also give poses on the table.")] = None,
    tag_size: Annotated[float, typer.Option(help="Side of the black square, in metres.")] = 0.020,
    tag_height: Annotated[float, typer.Option(help="Above the screen, in metres.")] = 0.025,
    as_json: Json = False,
) -> None:
    """Find tag36h11 tags in pictures."""
    from mrtable.app import track

    track.track(source, calibration, as_json, tag_size, tag_height)


@calibrate.command()
def screen(
    rig: Rig,
    out: Annotated[
        Path | None, typer.Option(help="Instead of the file that the rig names.")
    ] = None,
    camera_height: Annotated[
        float | None, typer.Option(help="From the screen up to the lens, in metres.")
    ] = None,
    headless: Headless = False,
    as_json: Json = False,
) -> None:
    """Find the camera's lens and pose from a pattern on the screen."""
    from mrtable.app import calibrate

    calibrate.calibrate_screen(rig, out, camera_height, headless, as_json)


@app.command("list")
def list_shipped() -> None:
    """List the shipped scenarios, rigs and robot profiles."""
    from mrtable.mr_core.files.profile import Profile
    from mrtable.mr_core.files.rig import Rig
    from mrtable.mr_core.files.scenario import Scenario
    from mrtable.mr_core.files.toml import find_file, load, shipped_names

    for kind, schema in (("scenario", Scenario), ("rig", Rig), ("profile", Profile)):
        print(f"{kind.capitalize()}s")
        for name in shipped_names(kind):
            print(f"  {name:<12}{load(find_file(name, kind), schema).description}")  # type: ignore[attr-defined]


def main() -> None:
    # Being told to end is treated like Ctrl-C, so that the robots are sent their stops.
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        app()
    except InputError as error:
        print(f"mrtable: {error}", file=sys.stderr)
        sys.exit(2)
