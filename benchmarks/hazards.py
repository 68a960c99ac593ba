"""What all the hazards of a live table cost in a tick, and whether an hour slows them down.

Run it with nothing else running: python benchmarks/hazards.py
"""

import time
from collections import defaultdict

import numpy as np

from mrtable.agents.rl.task import Task
from mrtable.games.simulation import Simulation

EVERYTHING = {
    "seconds": 4000,
    "wind": {"model": "live", "gusts": 0.2},
    "air": {"run_in": 20, "explosions": True},
    "weather": {"rain": 10, "daylight": 1, "fog": 0.2, "temperature": 2},
    "lamps": [{"at": [-0.39, 0]}, {"at": [0.02, 0]}],
    "zones": [
        {"field": field, "at": [0.08 * k - 0.3, 0.075], "radius": 0.04}
        for k, field in enumerate(["ice", "flood", "dust", "noise", "interference", "trash"])
    ],
    "sensors": [{"kind": kind} for kind in ("mox", "pid", "anemometer", "geiger")],
}
CLOSED_ROOM = EVERYTHING | {
    "game": "free",
    "wind": {"model": "live", "edges": "closed", "velocity": [0, 0]},
}


def milliseconds_by_hazard(simulation: Simulation, seconds: float) -> dict[str, float]:
    """The mean for a tick, by the folder of `physics` that each layer is from."""
    spent: dict[str, float] = defaultdict(float)

    def timed(step, hazard):
        def run():
            start = time.perf_counter()
            step()
            spent[hazard] += time.perf_counter() - start

        return run

    for layer in simulation.layers:
        _, folder, *inner = type(layer).__module__.split(".")
        if folder == "physics" and inner[0] != "engines":
            layer.step = timed(type(layer).step.__get__(layer), inner[0])
    rng, orders = np.random.default_rng(0), simulation.state.orders
    ticks = round(seconds * simulation.scenario.rate)
    for tick in range(ticks):
        if tick % 15 == 0:
            orders["left"][:], orders["right"][:] = rng.uniform(-0.3, 1, (2, *orders.shape))
        simulation.switch()
        simulation.advance()
    return {hazard: 1000 * total / ticks for hazard, total in spent.items()}


def town(settings: dict) -> Simulation:
    simulation = Simulation(Task("rescue", robots=22, settings=settings).load(), engine="planar")
    simulation.warm_up()
    return simulation


def main() -> None:
    costs = milliseconds_by_hazard(town(EVERYTHING), seconds=90)
    print("| " + " | ".join([*costs, "all"]) + " |\n" + "|---" * (len(costs) + 1) + "|")
    print("| " + " | ".join(f"{ms:.3f}" for ms in [*costs.values(), sum(costs.values())]) + " |")
    room = town(CLOSED_ROOM)
    early, _, late = (sum(milliseconds_by_hazard(room, s).values()) for s in (300, 3000, 300))
    xs, ys = np.meshgrid(np.linspace(-0.46, 0.46, 90), np.linspace(-0.25, 0.25, 50))
    finite = all(np.isfinite(room.field(name, xs, ys)).all() for name in room.state.fields)
    print(
        f"\nIn a closed room the last five minutes of an hour cost {late / early:.2f}x the first."
    )
    print(f"Every field is finite: {finite}.")


if __name__ == "__main__":
    main()
