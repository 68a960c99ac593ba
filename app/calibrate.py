"""`mrtable calibrate screen`."""

import json
from contextlib import ExitStack
from pathlib import Path

from mrtable.app.live import devices
from mrtable.mr_core.clocks import SteppedClock, WallClock
from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.profile import load_profile
from mrtable.mr_core.files.rig import load_rig
from mrtable.mr_core.files.scenario import Table
from mrtable.mr_core.files.toml import find_file
from mrtable.mr_core.ports import Camera, Clock
from mrtable.vision.emulated.camera import EmulatedCamera, mount_for


def calibrate_screen(
    rig_name: str, out: Path | None, camera_height: float | None, headless: bool, as_json: bool
) -> None:
    path = find_file(rig_name, "rig")
    rig = load_rig(path)
    if not rig.cameras:
        raise InputError(f"{path}: cameras: missing. There is nothing to calibrate without one.")
    entry, size = rig.cameras[0], rig.screen.size or Table().size
    out = out or (path.parent / entry.calibration if entry.calibration else None)
    if out is None and not rig.emulated:
        raise InputError(
            f'{path}: cameras[0].calibration: missing. Name a file to write, as in "camera.json".'
        )
    profiles = {robot.profile or "micro" for robot in rig.robots} or {"micro"}
    tag_height = max(load_profile(name, path.parent).tag_height for name in profiles)
    with ExitStack() as stack:
        clock: Clock = SteppedClock() if rig.emulated else WallClock()
        camera: Camera | None = None
        if not rig.emulated:
            camera = devices.open_real_camera(rig, path, clock, False, stack)
        screen = None if headless else devices.open_screen(rig, path, size, stack)
        screen = screen or devices.memory_screen(size)
        camera = camera or EmulatedCamera(screen, list, mount_for(size), seed=0)
        result = devices.calibrate(camera, screen, clock, camera_height or entry.height, tag_height)
    if out:
        result.model.save(out)
    if as_json:
        figures = {"points": result.points, "rms_px": result.rms_px}
        print(
            json.dumps(figures | {"worst_error_m": result.worst_error_m, "file": out and str(out)})
        )
    elif out:
        print(f"Saved {out}")
