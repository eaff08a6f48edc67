"""Holds our hosts and update masks against the recorded calls."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import urlparse

from catalog import Json, Kind

# Default hosts in recordings of regional resources. Dataproc's passes a REST call on to its region, and gRPC calls must
# go there. GKE Multi-Cloud was recorded only against Config Connector's mock, which answers at any host. Compute
# answers at its own host and at the one that older APIs shared.
DEFAULT_HOSTS = {"dataproc.googleapis.com", "gkemulticloud.googleapis.com", "www.googleapis.com"}
# Fields in recorded masks that we hold to be immutable, by the protos.
MASKS_WE_NEVER_SEND = {
    "BigtableMaterializedView": {"query"},
    "VertexAITensorboardExperiment": {"source"},
}
# Paths that are no field's name, and that the kind's hook puts in the mask.
RESPELT_BY_HOOKS = {"FirestoreBackupSchedule": {"recurrence"}}


def host(kind: Kind, name: str) -> str:
    endpoint, segments = kind.definition["endpoint"], name.split("/")
    places = [value for word, value in zip(segments, segments[1:]) if word in ("locations", "regions")]
    if "regional" in endpoint and places and places[0] not in ("global", *endpoint.get("regionalExcept", [])):
        place = re.sub(r"-[a-z]$", "", places[0]) if ":region}" in endpoint["regional"] else places[0]
        return re.sub(r"\{[\w:]+\}", place, endpoint["regional"])
    return str(endpoint["host"])


def host_faults(kind: Kind) -> Iterator[str]:
    for case in kind.cases:
        recorded = {urlparse(call["url"]).hostname for call in case["calls"] if "url" in call} - DEFAULT_HOSTS
        if case["resource_name"] and recorded - {ours := host(kind, case["resource_name"])}:
            yield f"{kind.name}/{case['fixture']}: we call {ours}, and the recording {recorded}"


def is_updatable(definition: Json, field: str) -> bool:
    methods, rules = definition["methods"], definition.get("rules", {})
    own = rules.get(field) or rules.get(f"{definition['message']}.{field}", {})
    has_method = "update" in methods or any(field in route["fields"] for route in methods.get("routes", []))
    return has_method and not own.get("immutable") and not own.get("outputOnly")


def mask_faults(kind: Kind) -> Iterator[str]:
    """REST spells every mask in camel case, so the recordings say nothing of the case that gRPC wants."""
    mask = kind.definition["methods"].get("mask", {})
    prefix, layout = mask.get("prefix", ""), kind.definition["layout"]
    known = {"name", "etag", kind.definition.get("labels", {}).get("field")}
    known |= {field["proto"].split(".")[0] for fields in layout["objects"] for field in fields if "proto" in field}
    never_sent, left_out = set(), {"*", *RESPELT_BY_HOOKS.get(kind.name, ())}
    for path in sorted({path for case in kind.cases for path in case["update_mask"] or []} - left_out):
        steps = re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), path.removeprefix(prefix)).split(".")
        if not path.startswith(prefix) or steps[0] not in known:
            yield f"{kind.name}: the recorded path {path} is not spelt as ours are"
        elif ".".join(steps) in mask.get("descend", []):
            yield f"{kind.name}: the recorded path {path} is one that we never name whole"
        elif steps[0] not in ("name", "etag") and not is_updatable(kind.definition, steps[0]):
            never_sent.add(steps[0])
    if never_sent != MASKS_WE_NEVER_SEND.get(kind.name, set()):
        yield f"{kind.name}: recorded updates of {sorted(never_sent)}, which we would block or ignore"
