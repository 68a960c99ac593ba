"""A game of one's own, in numpy: robots pick up samples, guided by a detector.

Play it with: mrtable run examples/harvest.toml --trust --agent examples/harvester.py
"""

import numpy as np

from mrtable.games import Layer, Settings, Sketch, State, Token


class Rules(Settings, frozen=True):
    samples: int = 6
    reach: float = 0.025


def layers(state: State, rules: Rules) -> list[Layer]:
    return [Harvest(state, rules)]


class Harvest(Layer):
    def __init__(self, state: State, rules: Rules) -> None:
        super().__init__(state)
        self.reach = rules.reach
        self.samples = state.add_marks("sample", rules.samples)
        self.detector = state.add_reading("detector")
        self.pick = state.add_action("pick")
        self.picked = state.add_outcome("picked")

    def reset(self, fresh: np.ndarray) -> None:
        spots = self.state.spots
        draws = self.state.random("samples", fresh, self.samples.shape[1])
        places = spots[(draws * len(spots)).astype(int)]
        self.samples["x"][fresh], self.samples["y"][fresh] = places[..., 0], places[..., 1]
        self.samples["present"][fresh] = True
        self.sense()

    def step(self) -> None:
        state = self.state
        asking = (state.orders["action"] == self.pick.code) & ~state.worlds["over"][:, None]
        distances = np.where(asking[:, :, None], self.distances(), np.inf)
        # Each sample goes to the nearest robot that asks for it.
        world, sample = np.nonzero(distances.min(axis=1) < self.reach)
        robot = distances[world, :, sample].argmin(axis=1)
        self.samples["present"][world, sample] = False
        np.add.at(state.rewards, (world, robot), 1)
        np.add.at(state.score, (world, state.robots["team"][world, robot]), 1)
        np.add.at(self.picked, world, 1)
        state.worlds["over"] |= ~self.samples["present"].any(axis=1)
        self.sense()

    def draw(self, world: int, sketch: Sketch) -> None:
        left = self.samples[world][self.samples["present"][world]]
        sketch.tokens += [Token("sample", x, y) for x, y in left[["x", "y"]].tolist()]

    def sense(self) -> None:
        nearest = self.distances().min(axis=2)
        self.detector[:] = self.reach / (self.reach + nearest)
        self.pick.allowed[:] = nearest < self.reach

    def distances(self) -> np.ndarray:
        """By world, robot and sample."""
        robots, samples = self.state.robots[:, :, None], self.samples[:, None, :]
        apart = np.hypot(robots["x"] - samples["x"], robots["y"] - samples["y"])
        return np.where(samples["present"], apart, np.inf)
