"""The scripts of recorded traffic, and which of their steps the manager is known to miss."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

MISSES = Path(__file__).with_name("replay-misses.txt")


@dataclass(frozen=True)
class Script:
    id: str
    recorded_against: str
    steps: list[str]
    kinds: set[str]
    """Its own kind, and those of its dependencies."""

    def passed(self, misses: set[str]) -> int:
        """A script stops at its first miss, and the steps after that count as missed too."""
        missed = (index for index, step in enumerate(self.steps) if f"{self.id}/{step}" in misses)
        return next(missed, len(self.steps))


def load(data: Path, pattern: str) -> list[Script]:
    """The scripts that a pattern such as `PubSubTopic/*` picks."""
    return [read(file) for file in sorted((data / "scripts").glob(f"{pattern}.json"))]


def read(file: Path) -> Script:
    script = json.loads(file.read_text())
    steps = []
    for step in script["steps"]:
        steps += [step["name"], f"{step['name']}-resync"] if step.get("resync") else [step["name"]]
    kinds = {item["kind"] for item in (script, *script["dependencies"])}
    return Script(script["id"], script["recorded_against"], steps, kinds)


def known_misses() -> set[str]:
    """Each as `KIND/FIXTURE/STEP`."""
    return {line for line in MISSES.read_text().splitlines() if line and not line.startswith("#")}
