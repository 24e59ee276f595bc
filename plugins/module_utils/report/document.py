"""The JSON report: a stored format, which a later run reads back to compare with."""

from __future__ import annotations

import json
from typing import Any

from ..core.data import Object
from ..core.errors import refuse
from ..core.findings import Finding
from ..core.schema import boolean, list_of, record, string
from ..core.stored import FINDINGS, versioned
from .fleet import Cluster, Fleet

FORMAT = "bulwark.k8s/report"
VERSION = 1

_READ_BACK = {"name": string, "truncated": boolean, "checks": list_of(string), "findings": FINDINGS}
_CLUSTERS = list_of(record({**_READ_BACK, "uid": string}, required=_READ_BACK, closed=False))
_REPORT = versioned(FORMAT, VERSION, record({"clusters": _CLUSTERS}, required=["clusters"], closed=False))


def to_json(fleet: Fleet) -> str:
    document = {
        "format": FORMAT,
        "version": VERSION,
        "run_id": fleet.run_id,
        "finished": fleet.finished,
        "passed": fleet.passed,
        "summary": fleet.summary(),
        "notes": fleet.notes,
        "clusters": list(map(_cluster, fleet.clusters)),
    }
    return json.dumps(document) + "\n"


def clusters_from(document: Any, file: str) -> list[Cluster]:
    """With as much as a comparison needs."""
    refuse(f"{file}: {problem}" for problem in _REPORT(document, "report"))
    return [
        Cluster(
            one["name"],
            list(map(Finding.from_dict, one["findings"])),
            truncated=one["truncated"],
            checks=one["checks"],
            uid=one.get("uid"),
        )
        for one in document["clusters"]
    ]


def _cluster(cluster: Cluster) -> Object:
    return {
        **cluster.overview(),
        "checks": cluster.checks,
        "finished": cluster.finished,
        "findings": [one.as_dict() | ({"new": True} if cluster.is_new(one) else {}) for one in cluster.findings],
        "fixed_findings": [finding.as_dict() for finding in cluster.fixed or []],
    }
