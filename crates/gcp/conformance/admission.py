"""Holds our CRDs against Config Connector's: by their schemas, and by what a real API server takes."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from catalog import Kind, render_crds

ESTABLISHED = 'custom-columns=OK:.status.conditions[?(@.type=="Established")].status'


def schema_faults(kind: Kind, data: Path, krmgen: Path) -> Iterator[str]:
    command = [str(krmgen), "crd-diff", str(data / "crds" / f"{kind.name}.json"), str(kind.folder / "schema.lock")]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        yield result.stderr + "; ".join(line for line in result.stdout.splitlines() if line.startswith("breaking"))


def kubectl(*words: str, check: bool = True) -> subprocess.CompletedProcess[str]:
    return subprocess.run([os.environ["KUBECTL"], *words], capture_output=True, text=True, check=check)


def install(crds: list[Path]) -> None:
    files = [word for crd in crds for word in ("-f", str(crd))]
    kubectl("apply", "--server-side", "--force-conflicts", *files)
    # `kubectl wait` fails on a CRD that has no conditions yet.
    deadline = time.monotonic() + 300
    while kubectl("get", *files, "-o", ESTABLISHED, check=False).stdout.count("True") < len(crds):
        if time.monotonic() > deadline:
            raise TimeoutError("the CRDs were not established")
        time.sleep(0.2)


def accepted(files: list[Path]) -> set[str]:
    """The names of the manifests that the API server takes, with unknown fields refused."""
    words = [word for file in files for word in ("-f", str(file))]
    result = kubectl("create", "--dry-run=server", "--validate=strict", "-o", "name", *words, check=False)
    return {line.split("/")[1] for line in result.stdout.splitlines()}


def manifest_faults(kinds: list[Kind], data: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        manifests: dict[Path, tuple[Kind, str]] = {}
        for kind in kinds:
            for label, manifest in [(f"{c['fixture']}/{s}", c[s]) for c in kind.cases for s in ("create", "update") if c[s]]:
                file = Path(folder, f"m{len(manifests)}.json")
                file.write_text(json.dumps({**manifest, "metadata": {"name": file.stem}}))
                manifests[file] = (kind, label)
        crds = render_crds(kinds, Path(folder))
        install(list(crds.values()))
        ours = accepted(list(manifests))
        refused = [file for file in manifests if file.stem not in ours]
        print(f"our CRDs take {len(ours)} of {len(manifests)} recorded manifests")
        if not ours:
            yield "the API server took no manifest at all"
        if refused:
            doubtful = {manifests[file][0].name: manifests[file][0] for file in refused}.values()
            kubectl("delete", *(word for kind in doubtful for word in ("-f", str(crds[kind.name]))))
            install([data / "crds" / f"{kind.name}.json" for kind in doubtful])
            for name in sorted(accepted(refused)):
                kind, label = manifests[Path(folder, f"{name}.json")]
                yield f"{kind.name}/{label}: Config Connector's CRD takes it, and ours does not"
