"""Puts a live table together. Files and devices are checked first, before anything slow."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from pathlib import Path

from msgspec import structs

from mrtable.agents.crew import Crew
from mrtable.app.live import devices
from mrtable.app.live.emulator import Emulator
from mrtable.app.live.fleet import Fleet, muster
from mrtable.app.live.loop import Loop
from mrtable.app.live.physical import PhysicalRobots
from mrtable.app.options import RunOptions
from mrtable.display.canvas import Canvas
from mrtable.display.video import VideoFile
from mrtable.games.simulation import Simulation
from mrtable.games.table import Table
from mrtable.mr_core.clocks import SteppedClock, WallClock
from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.loading import load_scenario
from mrtable.mr_core.ports import Camera, Clock, Link, Screen
from mrtable.mr_core.pose import Pose
from mrtable.mr_core.records import values_of
from mrtable.vision.emulated.camera import EmulatedCamera, mount_for


def open_table(options: RunOptions, stack: ExitStack) -> Loop:
    """The stack closes the devices, which stops the robots, however the run ends."""
    file = load_scenario(options.scenario, trust=options.trust)
    if options.seconds is not None:
        file = file._replace(scenario=structs.replace(file.scenario, seconds=options.seconds))
    fleet = muster(options.rig, file)
    rig, crew = fleet.rig, Crew(file.scenario, options.agents or ())
    clocks: list[Clock] = [SteppedClock() if options.fast else WallClock()]
    model = devices.stored_calibration(rig, fleet.path, fleet.glass_size) if rig.cameras else None
    links: Mapping[str, Link] = {}
    camera: Camera | None = None
    if rig.cameras and not rig.emulated:
        if model is None and options.headless:
            raise InputError(
                f"{fleet.path}: cameras[0].calibration: missing, and --headless shows no pattern "
                "to calibrate from. Name a file, and make it with `mrtable calibrate screen`."
            )
        camera = devices.open_real_camera(rig, fleet.path, clocks[0], options.fast, stack)
        links = devices.open_real_links(rig, fleet.path, stack)

    simulation = Simulation(file, seed=options.seed, engine=options.engine, profiles=fleet.profiles)
    screen = (
        None if options.headless else devices.open_screen(rig, fleet.path, fleet.glass_size, stack)
    )
    if screen is None and (rig.emulated or options.video):
        screen = devices.memory_screen(fleet.glass_size)
    film = None
    if screen and options.video:
        film = _film(screen, options.video, file.scenario.rate, stack)
    if screen and rig.emulated:
        emulator, camera = _emulate(fleet, simulation, screen, options.seed, stack)
        clocks, links = [emulator, *clocks], emulator.links
        screen.bodies = emulator.bodies

    physical = None
    if camera:
        if model is None:
            assert screen
            tag_height = max(member.profile.tag_height for member in fleet.members)
            height = rig.cameras[0].height
            model = devices.calibrate(camera, screen, clocks[0], height, tag_height).model
        physical = PhysicalRobots(fleet, camera, model, links, file.scenario.tick_s)
    return Loop(Table(simulation), crew, clocks, screen, physical, film)


def _film(screen: Canvas, path: Path, rate: float, stack: ExitStack) -> Callable[[], None]:
    video = stack.enter_context(closing(VideoFile(path, screen.size_px, rate)))
    return lambda: video.add(screen.from_above())


def _emulate(
    fleet: Fleet, simulation: Simulation, screen: Screen, seed: int, stack: ExitStack
) -> tuple[Emulator, EmulatedCamera]:
    """The emulated robots start where the scenario puts them, with the motors that it draws."""
    robots, scale = simulation.state.robots[0], fleet.glass_per_metre
    rows = [member.row for member in fleet.members]
    starts = values_of(robots, "x", "y", "heading")
    poses = [Pose(starts[row][0] * scale, starts[row][1] * scale, starts[row][2]) for row in rows]
    emulator = Emulator(fleet.members, poses, fleet.rig.links, seed)
    for key in ("gain_left", "gain_right", "slip", "delay"):
        emulator.robots[key][:] = robots[key][rows]
    for link in emulator.links.values():
        stack.enter_context(closing(link))
    return emulator, EmulatedCamera(screen, emulator.tags, mount_for(fleet.glass_size), seed)
