"""The catalog's kinds, as their files describe them."""

from __future__ import annotations

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = Any
ROOT = Path(__file__).resolve().parents[1]
KRMGEN = ROOT.parents[1] / "target/debug/krmgen"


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


def render_crds(kinds: list[Kind], folder: Path) -> dict[str, Path]:
    """Writes a file for each kind's CRD, and returns those by kind."""
    command = [str(KRMGEN), "-C", str(ROOT), "crds", "-o", "json", *(kind.name for kind in kinds)]
    files = {}
    for crd in json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["items"]:
        name = crd["spec"]["names"]["kind"]
        files[name] = folder / f"{name}.json"
        files[name].write_text(json.dumps(crd))
    return files
