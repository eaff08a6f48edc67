"""Runs every conformance check of the catalog: main.py DATA_FOLDER BINARY_FOLDER. It needs KUBECONFIG and KUBECTL."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

import admission
import catalog
import evidence
import recordings

TABLE = catalog.ROOT / "../../docs/kinds.md"


def main(data: Path, binaries: Path) -> int:
    kinds = catalog.load(data)
    judge = [str(data / "judge"), str(binaries / "krmgen-gcp"), "--min", "0"]
    verdicts = subprocess.run(judge, capture_output=True, text=True, check=True).stdout.splitlines()
    print(verdicts[-1])
    missed = [line.split()[1].rstrip(":") for line in verdicts if line.startswith("FAIL")]

    faults = list(admission.manifest_faults(kinds, data))
    for kind in kinds:
        faults += admission.schema_faults(kind, data, binaries / "krmgen")
        faults += [*recordings.host_faults(kind), *recordings.mask_faults(kind)]
    # The table has each kind's score, so any check that starts to miss fails here.
    table = evidence.render(kinds, data, missed)
    if os.environ.get("WRITE_GOLDEN_OUTPUT") == "1":
        TABLE.write_text(table)
    recorded = TABLE.read_text().splitlines()
    faults += [f"docs/kinds.md should say: {line}" for line in table.splitlines() if line not in recorded]
    print("\n".join(faults) or "the catalog agrees with the conformance data")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
