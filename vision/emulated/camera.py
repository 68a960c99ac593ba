"""A camera that photographs what the screen really shows, and delivers it late."""

from collections import deque
from collections.abc import Callable, Sequence

from mrtable.mr_core.ports import Frame, Screen
from mrtable.vision.emulated.mount import CameraMount, mount_for
from mrtable.vision.emulated.photographer import Photographer, PlacedTag

__all__ = ["CameraMount", "EmulatedCamera", "PlacedTag", "mount_for"]

_ROUNDING_S = 1e-6


class EmulatedCamera:
    """A `Camera` that makes one exposure at each `read`. The same seed gives the same pixels."""

    def __init__(
        self,
        screen: Screen,
        tags: Callable[[], Sequence[PlacedTag]],
        mount: CameraMount,
        seed: int,
    ) -> None:
        self._screen = screen
        self._tags = tags
        self._delay_s = mount.delay_s
        self._photographer = Photographer(mount, screen.size_m, seed)
        self._on_the_way: deque[tuple[Frame, Sequence[PlacedTag]]] = deque()
        self.covered = False
        """While set, exposures show darkness."""
        self.exposed_tags: Sequence[PlacedTag] = ()
        """For scoring only: the truth when the frame last returned was exposed."""
        self.true_model = self._photographer.model
        """For scoring only."""

    def read(self, now_s: float) -> Frame | None:
        tags = tuple(self._tags())
        if self.covered:
            photo = self._photographer.darkness()
        else:
            photo = self._photographer.photograph(self._screen.pixels(), tags)
        self._on_the_way.append((Frame(photo, now_s + self._delay_s), tags))
        newest = None
        while self._on_the_way and self._on_the_way[0][0].captured_at_s <= now_s + _ROUNDING_S:
            newest, self.exposed_tags = self._on_the_way.popleft()
        return newest

    def close(self) -> None:
        self._on_the_way.clear()
