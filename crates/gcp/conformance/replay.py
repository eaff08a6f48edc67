"""Replays recorded traffic against the manager, on our own CRDs: replay.py DATA_FOLDER MANAGER [OPTION]...

It needs KUBECONFIG and KUBECTL. The options are those of DATA_FOLDER/replay.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from pathlib import Path

import admission
import catalog


def kinds_in_use(data: Path, options: list[str]) -> set[str] | None:
    """The kinds of the chosen scripts and of their dependencies. None if no script was singled out."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--kind", action="append", default=[])
    parser.add_argument("--case", action="append", default=[])
    chosen, _ = parser.parse_known_args(options)
    patterns = [f"{kind}/*.json" for kind in chosen.kind] + [f"{case}.json" for case in chosen.case]
    if not patterns:
        return None
    scripts = [json.loads(file.read_text()) for pattern in patterns for file in (data / "scripts").glob(pattern)]
    return {item["kind"] for script in scripts for item in (script, *script["dependencies"])}


def main(data: Path, manager: str, options: list[str]) -> int:
    wanted = kinds_in_use(data, options)
    kinds = [kind for kind in catalog.load(data) if wanted is None or kind.name in wanted]
    if kinds:
        admission.install([kind.folder / "crd.generated.yaml" for kind in kinds])
    return subprocess.run([str(data / "replay"), manager, *options], check=False).returncode


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:]))
