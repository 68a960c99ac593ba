"""The world's step, assembled from a scenario, and each game's rules.

The names here are all that a user's own game needs.
"""

from mrtable.mr_core.files.hazards.conditions import Effect
from mrtable.mr_core.files.hazards.sensors import Sensor
from mrtable.mr_core.files.toml import Settings
from mrtable.mr_core.kernels import inline, kernel
from mrtable.mr_core.scene import Token, Zone
from mrtable.mr_core.world.fields import new_grid
from mrtable.mr_core.world.layer import Layer, Sketch, Timer
from mrtable.mr_core.world.state import State

__all__ = [
    "Effect",
    "Layer",
    "Sensor",
    "Settings",
    "Sketch",
    "State",
    "Timer",
    "Token",
    "Zone",
    "inline",
    "kernel",
    "new_grid",
]
