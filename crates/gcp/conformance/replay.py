"""Replays recorded traffic against the manager, on our own CRDs: replay.py DATA_FOLDER MANAGER [OPTION]...

It needs KUBECONFIG and KUBECTL. The options are those of DATA_FOLDER/replay. It fails below `--min` percent of the
steps, and when the misses are not those of replay-misses.txt, which docs/kinds.md is made from.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import admission
import catalog
import scripts


def chosen_patterns(options: list[str]) -> list[str]:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--kind", action="append", default=[])
    parser.add_argument("--case", action="append", default=[])
    chosen, _ = parser.parse_known_args(options)
    return list(chosen.case) or [f"{kind}/*" for kind in chosen.kind]


def run(command: list[str]) -> tuple[int, set[str]]:
    """Passes the output on. Returns the exit code, and the steps that missed."""
    missed = set()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as replay:
        for line in replay.stdout or ():
            print(line, end="", flush=True)
            if line.startswith("FAIL "):
                missed.add(line.split()[1].rstrip(":"))
    return replay.returncode, missed


def main(data: Path, manager: str, options: list[str]) -> int:
    kinds = catalog.load(data)
    patterns = chosen_patterns(options) or [f"{kind.name}/*" for kind in kinds]
    chosen = [script for pattern in patterns for script in scripts.load(data, pattern)]
    in_use = {name for script in chosen for name in script.kinds}
    if ours := [kind for kind in kinds if kind.name in in_use]:
        with tempfile.TemporaryDirectory() as folder:
            admission.install(list(catalog.render_crds(ours, Path(folder)).values()))
    code, missed = run([str(data / "replay"), manager, "--min", "0", *options])

    ids = {script.id for script in chosen}
    known = {miss for miss in scripts.known_misses() if miss.rpartition("/")[0] in ids}
    for miss in sorted(missed - known):
        print(f"error: {miss} misses, and is not in {scripts.MISSES.name}")
    for miss in sorted(known - missed):
        print(f"error: {miss} is in {scripts.MISSES.name}, and did not miss")
    return code or int(missed != known)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:]))
