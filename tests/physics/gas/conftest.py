import numpy as np
import pytest

from mrtable.physics.gas.layer import Gas
from support.worlds import table_of


class Leaky:
    """A table with gas, whose gas can also be run alone, which is much quicker."""

    def __init__(self, *poses, **keys):
        self.table = table_of(*poses, **{"engine": "planar", "seconds": 1e4} | keys)
        self.state, self.field = self.table.state, self.table.simulation.field
        (self.gas,) = (layer for layer in self.table.simulation.layers if isinstance(layer, Gas))

    def wait(self, seconds):
        self.gas.advance(round(seconds * 10), np.ones(1, bool))
        return self

    def plume(self, leak=0):
        return self.gas.cloud.plumes[0, leak]

    def filaments(self, leak=0):
        """Rows of x, y, z and variance."""
        return self.gas.cloud.filaments[0, leak, :, : self.plume(leak)["live"]]

    def place(self, filaments):
        self.gas.cloud.plumes["live"][0, 0] = len(filaments)
        self.filaments()[:] = np.transpose(filaments)

    def is_accounted_for(self, leak=0):
        plume = self.plume(leak)
        return plume["released"] == sum(plume[k] for k in ("live", "vented", "retired", "burnt"))


@pytest.fixture(scope="session")
def leaky():
    return Leaky
