"""Times the stages of each tick."""

import time
from array import array
from collections import defaultdict

import numpy as np

NOT_THE_CONTROLLER = ("waiting", "camera", "video")
"""Sleep, the emulator's robots and photographs, and encoding a video."""


class Stopwatch:
    def __init__(self) -> None:
        self._laps_ms: dict[str, array[float]] = defaultdict(lambda: array("f"))
        self._since_s = time.perf_counter()

    def start(self) -> None:
        self._since_s = time.perf_counter()

    def lap(self, stage: str) -> None:
        """Call once a tick for each stage, as it ends."""
        now_s = time.perf_counter()
        self._laps_ms[stage].append((now_s - self._since_s) * 1000)
        self._since_s = now_s

    def stages(self) -> dict[str, dict[str, float]]:
        return {stage: _percentiles(np.array(laps)) for stage, laps in self._laps_ms.items()}

    def controller(self) -> dict[str, float]:
        own = [laps for stage, laps in self._laps_ms.items() if stage not in NOT_THE_CONTROLLER]
        whole_ticks = min(map(len, own), default=0)
        return _percentiles(np.sum([laps[:whole_ticks] for laps in own], axis=0))


def _percentiles(milliseconds: np.ndarray) -> dict[str, float]:
    p50, p99 = np.percentile(milliseconds, [50, 99]) if milliseconds.size else (0.0, 0.0)
    return {"p50": round(float(p50), 3), "p99": round(float(p99), 3)}
