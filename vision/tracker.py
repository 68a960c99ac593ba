"""Follows known tags from frame to frame, looking first where each ought to be."""

import itertools
import math
import statistics
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.ports import Image
from mrtable.mr_core.pose import Point, Pose
from mrtable.vision.camera_model import CameraModel, Floats
from mrtable.vision.detector import (
    CLIP_LADDER,
    Detection,
    check_grey,
    clipped,
    decimation_for,
    detect,
    distinct,
)
from mrtable.vision.tag_bitmaps import check_tag_id
from mrtable.vision.tag_geometry import check_tag_dimensions, measure_tags, square_corners
from mrtable.vision.windows import clip_level_for, find_in_window, second_look

SEARCH_PERIOD_S = 0.25
"""The wait after a search of the whole frame that found nothing new."""

_TOP_SPEED_M_S = 0.36  # a fifth above the fastest robot, for uneven time stamps
_PREDICTION_SLACK_M = 0.003
_TRAIL_LIFE_S = 0.15  # after this, a window that is sure to hold the robot is too large
_TURNING_SPAN = 1.6  # the width, in tag sizes, that holds a tag and some margin at any heading


class _Sighting(NamedTuple):
    detection: Detection
    pose: Pose


class _Trail(NamedTuple):
    pose: Pose
    seen_at_s: float
    velocity: Point
    clip_level: int


class Tracker:
    """Poses of tag36h11 tags, in table metres. A tag heads towards its upright top edge.

    `tag_size` is the side of the black square and `tag_height` its height above the screen, in
    metres: each is one number, or a mapping from tag id. Raises InputError for a lens-only
    model, or an impossible id, size or height.
    """

    def __init__(
        self,
        model: CameraModel,
        tags: Iterable[int],
        tag_size: float | Mapping[int, float] = 0.020,
        tag_height: float | Mapping[int, float] = 0.025,
    ) -> None:
        self._model = model
        ids = sorted({int(tag) for tag in tags})
        self._sizes = _per_tag("tag_size", tag_size, ids)
        self._heights = _per_tag("tag_height", tag_height, ids)
        model.check_placed()
        for tag in ids:
            check_tag_id(tag)
            check_tag_dimensions(model, self._sizes[tag], self._heights[tag])
        self._search_decimation = decimation_for(self._smallest_tag_px())
        self._spare_levels = itertools.cycle(CLIP_LADDER)
        self._trails: dict[int, _Trail] = {}
        self._fruitless_search_at_s = -math.inf
        self.full_searches = 0
        """How many frames have been searched all over, which costs far more than windows."""

    def update(self, grey: Image, captured_at_s: float) -> dict[int, Pose]:
        """The tags seen in this frame, without any of the wrong size or seen in two places.

        Raises InputError unless the frame is 8-bit grey and of the calibrated size.
        """
        check_grey(grey)
        self._model.check_image_size((grey.shape[1], grey.shape[0]))
        recent = {
            tag: trail
            for tag, trail in self._trails.items()
            if 0 <= captured_at_s - trail.seen_at_s <= _TRAIL_LIFE_S
        }
        seen = self._look_ahead(grey, recent, captured_at_s)
        missed = {tag: recent[tag] for tag in recent.keys() - _ids(seen)}
        seen += self._look_around(grey, missed, captured_at_s)
        # abs(), so that a clock which starts again does not put the search off.
        rested = abs(captured_at_s - self._fruitless_search_at_s) >= SEARCH_PERIOD_S - 1e-6
        if rested and self._sizes.keys() - _ids(seen):
            followed = _unique(seen).keys()
            seen = self._search(grey, seen)
            if _unique(seen).keys() <= followed:
                self._fruitless_search_at_s = captured_at_s

        unique = _unique(seen)
        for ambiguous in _ids(seen) - unique.keys():
            self._trails.pop(ambiguous, None)
        for tag, (detection, pose) in unique.items():
            velocity = _velocity(recent.get(tag), pose, captured_at_s)
            self._trails[tag] = _Trail(
                pose, captured_at_s, velocity, clip_level_for(grey, detection)
            )
        return {tag: unique[tag].pose for tag in sorted(unique)}

    def _look_ahead(self, grey: Image, trails: dict[int, _Trail], now_s: float) -> list[_Sighting]:
        """Small windows where the robots are if they kept their velocity."""
        places = []
        for (x, y, _), seen_at_s, (vx, vy), _ in trails.values():
            places.append(Pose(x + vx * (now_s - seen_at_s), y + vy * (now_s - seen_at_s), 0.0))
        return self._look_in_windows(grey, list(trails), places, _PREDICTION_SLACK_M, coarseness=1)

    def _look_around(self, grey: Image, trails: dict[int, _Trail], now_s: float) -> list[_Sighting]:
        """Finer windows over all that the robots can have reached."""
        places = [trail.pose._replace(heading=0.0) for trail in trails.values()]
        ages_s = np.array([now_s - trail.seen_at_s for trail in trails.values()])
        reach_m = _PREDICTION_SLACK_M + _TOP_SPEED_M_S * ages_s
        return self._look_in_windows(grey, list(trails), places, reach_m, coarseness=0.6)

    def _look_in_windows(
        self,
        grey: Image,
        tags: list[int],
        places: list[Pose],
        slack_m: float | Floats,
        coarseness: float,
    ) -> list[_Sighting]:
        if not tags:
            return []
        sizes = np.array([self._sizes[tag] for tag in tags])
        spans = sizes * _TURNING_SPAN + 2 * slack_m
        heights = np.array([[self._heights[tag]] for tag in tags])
        outlines = self._model.project(square_corners(places, spans), heights)
        tags_px = _shortest_sides(outlines) * sizes / spans
        bounds = np.stack([outlines.min(axis=1), outlines.max(axis=1) + 2], axis=1)
        boxes = bounds.clip(0, self._model.image_size).astype(int).tolist()
        found = []
        for tag, tag_px, ((left, top), (right, bottom)) in zip(tags, tags_px, boxes, strict=True):
            if left < right and top < bottom:
                box, level = (left, top, right, bottom), self._trails[tag].clip_level
                found += find_in_window(grey, box, tag, level, decimation_for(tag_px * coarseness))
        return self._plausible(found)

    def _search(self, grey: Image, seen: list[_Sighting]) -> list[_Sighting]:
        """What has been seen already, and whatever else the whole frame holds."""
        self.full_searches += 1
        levels: Iterable[int] = CLIP_LADDER
        if self._trails:
            # The usual brightness, and one other in turn in case the light has changed.
            usual = statistics.median_high(trail.clip_level for trail in self._trails.values())
            levels = (usual, next(self._spare_levels))
        for level in levels:
            known = [sighting.detection for sighting in seen]
            found = detect(clipped(grey, level), self._search_decimation)
            found = [second_look(grey, each) for each in found if each.tag in self._sizes]
            seen = self._plausible(distinct(known + found))
            if _ids(seen) == self._sizes.keys():
                break
        return seen

    def _plausible(self, detections: list[Detection]) -> list[_Sighting]:
        heights = [self._heights[detection.tag] for detection in detections]
        measurements = measure_tags(self._model, detections, heights)
        return [
            _Sighting(detection, measurement.pose)
            for detection, measurement in zip(detections, measurements, strict=True)
            if measurement.fits(self._sizes[detection.tag])
        ]

    def _smallest_tag_px(self) -> float:
        """Over most of the picture, since tilt and distortion shrink tags towards its edges."""
        probes_px = np.array(list(itertools.product((0.15, 0.5, 0.85), repeat=2)))
        height_m = min(self._heights.values(), default=0.0)
        points = self._model.back_project(probes_px * self._model.image_size, height_m)
        places = [Pose(x, y, 0.0) for x, y in points if math.isfinite(x)]
        corners = square_corners(places, min(self._sizes.values(), default=0.0))
        return float(min(_shortest_sides(self._model.project(corners, height_m)), default=0.0))


def _per_tag(name: str, value: float | Mapping[int, float], tags: list[int]) -> dict[int, float]:
    if not isinstance(value, Mapping):
        return dict.fromkeys(tags, value)
    if missing := [tag for tag in tags if tag not in value]:
        raise InputError(f"`{name}` has no value for tags {missing}. Give one for every tag.")
    return {tag: value[tag] for tag in tags}


def _ids(seen: list[_Sighting]) -> set[int]:
    return {sighting.detection.tag for sighting in seen}


def _unique(seen: list[_Sighting]) -> dict[int, _Sighting]:
    counts = Counter(sighting.detection.tag for sighting in seen)
    return {each.detection.tag: each for each in seen if counts[each.detection.tag] == 1}


def _velocity(trail: _Trail | None, pose: Pose, now_s: float) -> Point:
    if trail is not None:
        dx, dy, elapsed_s = pose.x - trail.pose.x, pose.y - trail.pose.y, now_s - trail.seen_at_s
        # Anything faster was carried there, and will not go on like that.
        if math.hypot(dx, dy) < 2 * _TOP_SPEED_M_S * elapsed_s:
            return dx / elapsed_s, dy / elapsed_s
    return 0.0, 0.0


def _shortest_sides(outlines: Floats) -> Floats:
    return np.asarray(np.linalg.norm(outlines - outlines[:, [1, 2, 3, 0]], axis=2).min(axis=1))
