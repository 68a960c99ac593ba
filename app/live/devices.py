"""Opens what a rig file names. Everything opened is closed again by the stack it is given."""

import sys
from contextlib import ExitStack, closing
from pathlib import Path

from mrtable.calibration.screen import ScreenCalibration, calibrate_screen
from mrtable.display.canvas import Canvas
from mrtable.display.window import NoScreenError, open_window
from mrtable.mr_core.errors import InputError, prefixed
from mrtable.mr_core.files.rig import Rig
from mrtable.mr_core.ports import Camera, Clock, Link, Screen
from mrtable.mr_core.pose import Point
from mrtable.robot_link.serial_link import open_serial_link
from mrtable.vision import CameraModel
from mrtable.vision.capture import open_camera

_PICTURE_PX = 1920


def memory_screen(glass_size: Point) -> Canvas:
    per_metre = _PICTURE_PX / max(glass_size)
    # Even numbers, which video encoders need.
    width, height = (2 * round(side * per_metre / 2) for side in glass_size)
    return Canvas(glass_size, (width, height))


def open_screen(rig: Rig, path: Path, glass_size: Point, stack: ExitStack) -> Canvas | None:
    """The window, or None if this computer has no screen and the rig can do without."""
    is_real = bool(rig.cameras) and not rig.emulated
    full_screen = is_real if rig.screen.full_screen is None else rig.screen.full_screen
    try:
        with prefixed(f"{path}: screen.monitor: "):
            window = open_window(glass_size, full_screen=full_screen, monitor=rig.screen.monitor)
    except NoScreenError:
        if is_real:
            raise InputError(
                f"{path}: screen: this computer has none. Connect one, or add --headless."
            ) from None
        print("There is no screen, so this runs headless.", file=sys.stderr)
        return None
    return stack.enter_context(closing(window))


def open_real_camera(
    rig: Rig, path: Path, clock: Clock, lockstep: bool, stack: ExitStack
) -> Camera:
    entry = rig.cameras[0]
    source = entry.source
    if isinstance(source, str) and "://" not in source:
        source = int(source) if source.isdecimal() else str(path.parent / source)
    with prefixed(f"{path}: cameras[0].source: "):
        if lockstep and not (isinstance(source, str) and Path(source).is_file()):
            raise InputError("real robots cannot be run flat out. Leave out --fast.")
        camera = open_camera(source, clock, lockstep=lockstep, size=entry.resolution)
    return stack.enter_context(closing(camera))


def open_real_links(rig: Rig, path: Path, stack: ExitStack) -> dict[str, Link]:
    links: dict[str, Link] = {}
    for index, entry in enumerate(rig.links):
        beside_rig = path.parent / entry.port
        port = str(beside_rig) if beside_rig.exists() else entry.port
        with prefixed(f"{path}: links[{index}].port: "):
            links[entry.name] = stack.enter_context(closing(open_serial_link(port, entry.baud)))
    return links


def stored_calibration(rig: Rig, path: Path, glass_size: Point) -> CameraModel | None:
    name = rig.cameras[0].calibration
    if name is None:
        return None
    with prefixed(f"{path}: cameras[0].calibration: "):
        model = CameraModel.load(path.parent / name)
        model.check_placed()
        if model.screen_size_m and tuple(model.screen_size_m) != glass_size:
            raise InputError(
                f"made for a screen of {list(model.screen_size_m)} m, not {list(glass_size)}. "
                f"Run: mrtable calibrate screen --rig {path}"
            )
    return model


def calibrate(
    camera: Camera, screen: Screen, clock: Clock, camera_height: float | None, tag_height: float
) -> ScreenCalibration:
    result = calibrate_screen(
        camera, screen, clock, camera_height_m=camera_height, tag_height_m=tag_height
    )
    print(
        f"Calibrated from {result.points} points on the screen: "
        f"positions are good to about {result.worst_error_m * 1000:.1f} mm.",
        file=sys.stderr,
    )
    return result
