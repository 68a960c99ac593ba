"""Keeps physical robots safe when ticks overrun.

The wheel filter counts in ticks, but a robot obeys a command for as long as the tick really
lasts. So when the world falls into slow motion, the robots are slowed to match.
"""

import math
from collections import deque
from collections.abc import Iterable

from mrtable.mr_core.motion.tracking import LOST_AFTER_S

_TOLERATED_TICKS = 1.5
_MEMORY_S = 2.0
_STALEST_S = 0.3


class Governor:
    def __init__(self, tick_s: float) -> None:
        self._tolerated_s = _TOLERATED_TICKS * tick_s
        self._ticked_at_s = math.nan
        self._overruns: deque[tuple[float, float]] = deque()
        self._share = 1.0
        self._surprised = False
        self._looked_at_s = -math.inf
        self._seen_at_s: dict[int, float] = {}

    @property
    def is_slowing(self) -> bool:
        return self._share < 0.5

    def note_frame(self, tags: Iterable[int], now_s: float) -> None:
        self._looked_at_s = now_s
        self._seen_at_s |= dict.fromkeys(tags, now_s)

    def note_tick(self, now_s: float) -> None:
        length_s, self._ticked_at_s = now_s - self._ticked_at_s, now_s
        # The robots went further than the filter thinks, so this tick's commands are unsafe.
        self._surprised = length_s * self._share > 1.5 * self._tolerated_s
        if length_s > self._tolerated_s:
            self._overruns.append((now_s, length_s))
        while self._overruns and self._overruns[0][0] < now_s - _MEMORY_S:
            self._overruns.popleft()
        # One long tick is a hiccup, such as the first search for the tags. More are a pattern.
        longest_s = max(length for _, length in self._overruns) if len(self._overruns) > 1 else 0.0
        self._share = self._tolerated_s / max(longest_s, self._tolerated_s)

    def share(self, tag: int, now_s: float) -> float:
        """How much of its command a robot may be sent."""
        seen_at_s = self._seen_at_s.get(tag, -math.inf)
        missed = (
            seen_at_s < self._looked_at_s and now_s - seen_at_s > LOST_AFTER_S + self._tolerated_s
        )
        return 0.0 if self._surprised or missed or now_s - seen_at_s > _STALEST_S else self._share
