"""The global state that a centralised critic is given: the truth, whoever can see it."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrtable.mr_core.world.state import State


def critic_parts(state: State) -> dict[str, NDArray[Any]]:
    """By name, each with a leading world axis. Lengths are shares of the table's diagonal."""
    diagonal = math.hypot(*state.scenario.table.size)
    robots, bodies = state.robots, state.bodies

    def placed(records: Any, *more: Any) -> NDArray[Any]:
        return np.stack([records["x"] / diagonal, records["y"] / diagonal, *more], axis=-1)

    speeds = (robots[key] / robots["top_speed"] for key in ("speed_left", "speed_right"))
    parts = {
        "time": np.minimum(state.worlds["tick"][:, None] / state.scenario.ticks, 1),
        "robots": placed(
            robots, robots["forward_x"], robots["forward_y"], *speeds, robots["active"]
        ),
        "bodies": placed(bodies, bodies["vx"], bodies["vy"]),
    }
    for kind, group in state.marks.items():
        present = group.marks["present"]
        parts[kind] = placed(group.marks, group.marks["value"], present) * present[..., None]
    for name, reading in state.readings.items():
        parts[name] = np.arcsinh(reading.values / reading.typical)
    parts |= {name: places / diagonal for name, places in state.secrets.items()}
    return {name: part for name, part in parts.items() if part.size}
