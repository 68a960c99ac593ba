"""Real cameras, streams and video files behind the `Camera` port."""

import itertools
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import closing

import cv2

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.ports import Camera, Clock, Frame, Image
from mrtable.vision.opencv_sources import (
    frame_period_s,
    is_video_file,
    open_capture,
    retrieve_grey,
)

_POLL_S = 0.005
_CLOSE_WAIT_S = 1.0
_FAILURES_BEFORE_END = 10  # cameras spoil a frame now and then, above all while starting


def open_camera(
    source: int | str, clock: Clock, *, lockstep: bool, size: tuple[int, int] | None = None
) -> Camera:
    """A camera by index or device name, a stream by address, or a video file.

    A file plays from the first `read`: at its own frame rate, or in `lockstep` a frame a read.
    `size` is the resolution to ask a device for, which it may ignore. After the end of a file
    or an unplugging, `read` gives None. Raises InputError if the source cannot be opened.
    """
    if not is_video_file(source):
        return _LiveCamera(open_capture(source, size), clock, period_s=None)
    capture = _open_video(source)
    if lockstep:
        return _SteppedVideo(capture)
    return _LiveCamera(capture, clock, frame_period_s(capture))


def pictures_from(
    source: int | str, clock: Clock, size: tuple[int, int] | None = None
) -> Iterator[Image]:
    """Every frame of a file, or a camera's newest each time, waiting for it if need be.

    Raises InputError if the source cannot be opened, or if a camera stops.
    """
    if is_video_file(source):
        with closing(_SteppedVideo(_open_video(source))) as video:
            while frame := video.read(clock.now()):
                yield frame.grey
        return
    with closing(_LiveCamera(open_capture(source, size), clock, period_s=None)) as camera:
        while True:
            ended = camera.ended
            if frame := camera.read(clock.now()):
                yield frame.grey
            elif ended:
                raise InputError(f"Camera {source} has stopped. Check its cable or its network.")
            else:
                clock.sleep_until(clock.now() + _POLL_S)


def _open_video(source: int | str) -> cv2.VideoCapture:
    """FFmpeg opens some files by their name alone, so one frame is tried first."""
    trial = open_capture(source)
    has_frames = trial.grab()
    trial.release()
    if not has_frames:
        raise InputError(f"{source}: no frame can be read. Check the file, or convert it to MP4.")
    return open_capture(source)


class _SteppedVideo:
    def __init__(self, capture: cv2.VideoCapture) -> None:
        self._capture = capture

    def read(self, now_s: float) -> Frame | None:
        grey = retrieve_grey(self._capture) if self._capture.grab() else None
        return None if grey is None else Frame(grey, now_s)

    def close(self) -> None:
        self._capture.release()


class _LiveCamera:
    """Drains the source in a thread, because drivers queue frames and would hand out old ones."""

    def __init__(self, capture: cv2.VideoCapture, clock: Clock, period_s: float | None) -> None:
        self._capture = capture
        self._clock = clock
        self._period_s = period_s
        self._newest: deque[Frame] = deque(maxlen=1)
        self._playing = threading.Event()
        self._closing = threading.Event()
        if period_s is None:
            self._playing.set()
        self._thread = threading.Thread(target=self._drain, name="camera", daemon=True)
        self._thread.start()

    @property
    def ended(self) -> bool:
        return not self._thread.is_alive()

    def read(self, now_s: float) -> Frame | None:
        self._playing.set()
        return self._newest.pop() if self._newest else None

    def close(self) -> None:
        self._closing.set()
        self._playing.set()
        # A stalled grab cannot be interrupted. The thread releases the device when it returns.
        self._thread.join(_CLOSE_WAIT_S)
        self._newest.clear()

    def _drain(self) -> None:
        try:
            self._playing.wait()
            started_at_s = self._clock.now()
            failures = 0
            for number in itertools.count():
                if self._period_s is not None:
                    self._wait_until(started_at_s + number * self._period_s)
                if self._closing.is_set() or failures == _FAILURES_BEFORE_END:
                    return
                if frame := self._grab():
                    self._newest.append(frame)
                    failures = 0
                else:
                    failures += 1
                    self._closing.wait(_POLL_S)
        finally:
            self._capture.release()

    def _grab(self) -> Frame | None:
        try:
            if not self._capture.grab():
                return None
            grabbed_at_s = self._clock.now()
            grey = retrieve_grey(self._capture)
        except cv2.error:  # some drivers raise on a torn frame
            return None
        return None if grey is None else Frame(grey, grabbed_at_s)

    def _wait_until(self, time_s: float) -> None:
        # Not clock.sleep_until, which would outlast a close and would move a stepped clock.
        while not self._closing.is_set() and (remaining_s := time_s - self._clock.now()) > 0:
            self._closing.wait(remaining_s)
