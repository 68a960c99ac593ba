"""A sensor's own noise."""

from mrtable.mr_core.kernels import kernel
from mrtable.mr_core.records import Floats, Mask, Rows
from mrtable.mr_core.world.entities import World
from mrtable.mr_core.world.streams import bell, branch


@kernel
def add_noise(
    worlds: Rows[World],
    stream: int,
    true: Floats,
    deviation: float,
    least: float,
    read: Floats,
    due: Mask,
) -> None:
    """`true` and `read` may be one array."""
    for w in range(len(worlds)):
        if due[w]:
            key = branch(branch(worlds[w].key, stream), worlds[w].tick)
            for r in range(read.shape[1]):
                read[w, r] = max(least, true[w, r] + deviation * bell(key, r))
