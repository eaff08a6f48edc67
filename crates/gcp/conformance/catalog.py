"""The catalog's kinds, as their files describe them."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = Any
ROOT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Kind:
    name: str
    folder: Path
    definition: Json
    cases: list[Json]

    def is_hand_written(self) -> bool:
        return any((self.folder / file).exists() for file in ("hooks.rs", "mapper.rs"))


def load(data: Path) -> list[Kind]:
    kinds = []
    for file in ROOT.glob("services/*/src/*/definition.generated.json"):
        definition = json.loads(file.read_text())
        cases = [json.loads(case.read_text()) for case in sorted((data / "cases" / definition["kind"]).glob("*.json"))]
        kinds.append(Kind(definition["kind"], file.parent, definition, cases))
    return sorted(kinds, key=lambda kind: kind.name)
