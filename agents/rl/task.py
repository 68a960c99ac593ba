"""A scenario, with the options that make it a learning task."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import msgspec

from mrtable.mr_core.errors import InputError
from mrtable.mr_core.files.loading import ScenarioFile, load_scenario
from mrtable.mr_core.files.scenario import MAX_ROBOTS, Scenario
from mrtable.mr_core.files.toml import convert


@dataclass(frozen=True)
class Task:
    scenario: str | Path
    robots: int | None = None
    """Keeps the scenario's first robots, or adds more like them at random places."""
    rays: int | None = None
    ticks_per_step: int = 3
    actions: Literal["continuous", "discrete"] = "continuous"
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Any keys of the scenario to replace, such as {"randomise": {"start_poses": True}}."""
    engine: str = "planar"
    trust: bool = False
    """Lets the scenario run the Python file that it names as its game."""

    def load(self) -> ScenarioFile:
        check_count("ticks_per_step", self.ticks_per_step, 1000)
        if self.actions not in ("continuous", "discrete"):
            raise InputError(f'actions: found {self.actions!r}. Give "continuous" or "discrete".')
        file = load_scenario(self.scenario, trust=self.trust)
        document = msgspec.to_builtins(file.scenario)
        if file.scenario.wind.model == "live":
            # Solving each world's own wind would cost far more than all the rest.
            document["wind"]["model"] = "settled"
        document = _merged(document, self.settings)
        if self.rays is not None:
            document = _merged(document, {"senses": {"rays": self.rays}})
        if self.robots is not None:
            check_count("robots", self.robots, MAX_ROBOTS)
            document["robots"] = _resized(list(document["robots"]), self.robots)
        document = msgspec.to_builtins(document, enc_hook=_from_numpy)
        return file._replace(scenario=convert(document, Scenario, f"{file.path}, as overridden: "))


def check_count(name: str, count: Any, most: int) -> None:
    if not hasattr(count, "__index__") or not 1 <= count <= most:
        raise InputError(f"{name}: found {count!r}. Give a whole number from 1 to {most}.")


def _from_numpy(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise InputError(f"settings: found {value!r}. Give numbers, text, lists and dicts.")
    return value.tolist()


def _merged(document: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    def merge(old: Any, new: Any) -> Any:
        return _merged(old, new) if isinstance(old, dict) and isinstance(new, Mapping) else new

    return document | {key: merge(document.get(key), new) for key, new in changes.items()}


def _resized(robots: list[dict[str, Any]], count: int) -> list[dict[str, Any]]:
    used = {robot.get("id") for robot in robots}
    unused = (number for number in itertools.count() if number not in used)
    more = (like | {"id": next(unused), "pose": None} for like in itertools.cycle(robots))
    return list(itertools.islice(itertools.chain(robots, more), count))
