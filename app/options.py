"""What a run is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class RunOptions:
    scenario: str
    rig: str = "sim"
    engine: str | None = None
    seed: int = 0
    seconds: float | None = None
    agents: Sequence[str] | None = None
    headless: bool = False
    fast: bool = False
    screenshot: Path | None = None
    video: Path | None = None
    as_json: bool = False
    trust: bool = False
