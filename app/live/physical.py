"""The controller's side of a rig: frames in, wheel commands out, and the fit between the frames."""

import math
from collections.abc import Mapping
from typing import Any

from mrtable.app.live.fleet import Fleet
from mrtable.app.live.governor import Governor
from mrtable.mr_core.ports import Camera, Frame, Link, Wheels
from mrtable.mr_core.pose import Pose
from mrtable.mr_core.world.inputs import Fix
from mrtable.vision import CameraModel, Tracker
from mrtable.vision.emulated.camera import EmulatedCamera

SLOWED = "Ticks are running late, so the robots are slowed."


class PhysicalRobots:
    def __init__(
        self,
        fleet: Fleet,
        camera: Camera,
        model: CameraModel,
        links: Mapping[str, Link],
        tick_s: float,
    ) -> None:
        self.fleet, self.camera, self.links = fleet, camera, links
        self._tracker = Tracker(
            model,
            tags=[member.tag for member in fleet.members],
            tag_size={member.tag: member.profile.tag_size for member in fleet.members},
            tag_height={member.tag: member.profile.tag_height for member in fleet.members},
        )
        self._governor = Governor(tick_s)
        self._frames = self._sightings = 0
        self._squared_error = 0.0

    def locate(self, frame: Frame, now_s: float) -> dict[int, Fix]:
        """By robot id, in table metres."""
        poses = self._tracker.update(frame.grey, frame.captured_at_s)
        self._score(poses)
        self._governor.note_frame(poses, now_s)
        age_s = now_s - frame.captured_at_s + self.fleet.rig.cameras[0].delay
        scale = self.fleet.glass_per_metre
        return {
            member.id: Fix(pose.x / scale, pose.y / scale, pose.heading, age_s + member.airtime_s)
            for member in self.fleet.members
            if (pose := poses.get(member.tag))
        }

    def drive(self, wheels: Mapping[int, Wheels], now_s: float) -> None:
        self._governor.note_tick(now_s)
        by_link: dict[str, dict[int, Wheels]] = {name: {} for name in self.links}
        for member in self.fleet.members:
            share, (left, right) = self._governor.share(member.tag, now_s), wheels[member.id]
            by_link[member.link][member.address] = (left * share, right * share)
        for name, link in self.links.items():
            link.drive(by_link[name], now_s)

    def stop(self, now_s: float) -> None:
        self._governor.note_tick(now_s)
        for link in self.links.values():
            link.stop(now_s)

    def faults(self) -> list[str]:
        faults = [f'Link "{name}": {link.fault}' for name, link in self.links.items() if link.fault]
        return faults + [SLOWED] * self._governor.is_slowing

    def summary(self) -> dict[str, Any]:
        possible = self._frames * len(self.fleet.members)
        tracking: dict[str, Any] = {
            "frames": self._frames,
            "recall": self._sightings / max(possible, 1),
        }
        if isinstance(self.camera, EmulatedCamera):
            tracking["rms_error_m"] = math.sqrt(self._squared_error / max(self._sightings, 1))
        traffic = [link.traffic for link in self.links.values()]
        link = {"frames": sum(t.frames for t in traffic), "bytes": sum(t.bytes for t in traffic)}
        return {"tracking": tracking, "link": link}

    def _score(self, poses: Mapping[int, Pose]) -> None:
        self._frames += 1
        self._sightings += len(poses)
        if isinstance(self.camera, EmulatedCamera):
            for truth in self.camera.exposed_tags:
                if pose := poses.get(truth.tag):
                    self._squared_error += math.dist(pose[:2], truth.pose[:2]) ** 2
