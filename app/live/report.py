"""What a run came to, as a record and in words."""

from typing import Any

from mrtable.app.live.loop import Loop
from mrtable.mr_core.records import values_of
from mrtable.mr_core.world.entities import SOURCES


def summarise(loop: Loop) -> dict[str, Any]:
    state = loop.table.state
    doses = state.readings["dose"].values[0].tolist() if "dose" in state.readings else None
    robots = [
        {
            "id": robot_id,
            "source": SOURCES[source],
            "x": x,
            "y": y,
            "heading": heading,
            "dose_sv": doses[row] if doses else 0.0,
            "shut_down": not active,
            "agent_error": loop.crew.failures.get(robot_id),
        }
        for row, (robot_id, source, x, y, heading, active) in enumerate(
            values_of(state.robots[0], "id", "source", "x", "y", "heading", "active")
        )
    ]
    return {
        "engine": loop.table.simulation.engine,
        "seed": int(state.worlds["seed"][0]),
        "ticks": loop.table.tick,
        "seconds": loop.table.tick * state.scenario.tick_s,
        "score": dict(zip(state.scenario.teams, state.score[0].tolist(), strict=True)),
        "outcomes": {name: float(values[0]) for name, values in state.outcomes.items()},
        "digest": state.digest(),
        "tick_ms": loop.stopwatch.controller(),
        "stage_ms": loop.stopwatch.stages(),
        "late_ticks": loop.pacers[-1].late,
        "robots": robots,
    } | (loop.physical.summary() if loop.physical else {})


def in_words(summary: dict[str, Any]) -> str:
    results = ", ".join(f"{k} {v:.4g}" for k, v in (summary["score"] | summary["outcomes"]).items())
    lines = [
        f"Played {summary['seconds']:.1f} s on the {summary['engine']} engine "
        f"with seed {summary['seed']}. Score: {results}.",
        f"A tick took {summary['tick_ms']['p50']:.1f} ms ({summary['tick_ms']['p99']:.1f} ms at "
        f"the 99th percentile); {summary['late_ticks']} of {summary['ticks']} were late.",
    ]
    if tracking := summary.get("tracking"):
        error = tracking.get("rms_error_m")
        lines.append(
            f"The camera found {tracking['recall']:.1%} of the tags in {tracking['frames']} frames"
            + (f", to {error * 1000:.2f} mm RMS" if error is not None else "")
            + f". {summary['link']['frames']} frames went out to the robots."
        )
    return "\n".join(lines)
