import math

import numpy as np
import pytest

from mrtable.games.scenes import SceneMaker
from support.worlds import play, table_of


def test_the_wind_wanders_by_its_meander():
    table = table_of(wind={"velocity": [0, 0.3], "meander": 0.3}, rate=10)
    scenes, angles = SceneMaker(table.simulation), []
    for _ in range(600):
        play(table, 0.5)
        angles.append(math.atan2(*scenes.scene().wind[::-1]))
    assert np.mean(angles) == pytest.approx(math.pi / 2, abs=0.15)
    assert np.std(angles) == pytest.approx(0.3, rel=0.3)
