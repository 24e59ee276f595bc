"""The JSON report: a stored format, which a later run reads back to compare with."""

from __future__ import annotations

import json
from typing import Any

from ..base.data import Object
from ..base.errors import refuse
from ..base.findings import Finding
from ..base.validation import boolean, list_of, map_of, record, string
from .fleet import ClusterResult, Fleet
from .review import stored_changes
from .stored import FINDINGS, REPORT_FORMAT, REPORT_VERSION, count, versioned

_STATED = ("name", "run_id", "finished", "checks", "uid", "truncated")
_ALWAYS = {"name": string, "truncated": boolean, "checks": list_of(string), "findings": FINDINGS}
_WHERE_KNOWN = {
    **dict.fromkeys(["uid", "run_id", "finished"], string),
    "policy_digests": map_of(string),
    "used_waivers": list_of(string),
    "unchanged": list_of(count),
}
_CLUSTERS = list_of(record(_ALWAYS | _WHERE_KNOWN, required=_ALWAYS, closed=False))
_CONTENT = {"run_id": string, "clusters": _CLUSTERS, "history": _CLUSTERS}
_REPORT = versioned(REPORT_FORMAT, REPORT_VERSION, record(_CONTENT, required=["clusters"], closed=False))


def to_json(fleet: Fleet) -> str:
    by_name = {cluster.name: cluster for cluster in fleet.clusters}
    changes, change_sets = stored_changes(fleet)
    document = {
        "format": REPORT_FORMAT,
        "version": REPORT_VERSION,
        "run_id": fleet.run_id,
        "finished": fleet.finished,
        "passed": fleet.passed,
        "summary": fleet.summary(),
        "notes": fleet.notes,
        "left_out": fleet.left_out,
        "clusters": [_cluster(one) | {"change_set": change_sets.get(one.name)} for one in fleet.clusters],
        "changes": changes,
        **({"approved": fleet.approved} if fleet.approved else {}),
        "history": [_earlier(run, by_name.get(run.name) or ClusterResult(run.name)) for run in fleet.history],
    }
    return json.dumps(document) + "\n"


def runs_from(document: Any, file: str) -> list[ClusterResult]:
    """The report's clusters and its history, with as much as a comparison needs."""
    refuse(f"{file}: {problem}" for problem in _REPORT(document, "report"))
    # A report of 0.1.0 has one run id for all its clusters.
    clusters = [_read({"run_id": document.get("run_id"), **one}) for one in document["clusters"]]
    reported = {cluster.name: cluster.findings for cluster in clusters}
    for index, written in enumerate(document.get("history") or ()):
        findings, unchanged = reported.get(written["name"], []), written.get("unchanged") or []
        if max(unchanged, default=-1) >= len(findings):
            refuse([f"{file}: report.history[{index}].unchanged: names a finding that its cluster does not have"])
        clusters.append(_read(written))
        clusters[-1].findings += (findings[position] for position in unchanged)
    return clusters


def _read(written: Object) -> ClusterResult:
    stated: Object = {name: written.get(name) for name in _STATED}
    return ClusterResult(
        findings=list(map(Finding.from_dict, written["findings"])),
        policy_digests=written.get("policy_digests") or {},
        used_waivers=set(written.get("used_waivers") or ()),
        **stated,
    )


def _run(cluster: ClusterResult) -> Object:
    stated = {name: getattr(cluster, name) for name in _STATED}
    return stated | {"policy_digests": cluster.policy_digests, "used_waivers": sorted(cluster.used_waivers)}


def _cluster(cluster: ClusterResult) -> Object:
    return {
        **cluster.overview(),
        **_run(cluster),
        "policies_run": sorted(cluster.policies) if cluster.states_policies else None,
        "findings": [one.as_dict() | ({"new": True} if cluster.is_new(one) else {}) for one in cluster.findings],
        "fixed_findings": [finding.as_dict() for finding in cluster.fixed or []],
        "no_longer_checked_findings": [finding.as_dict() for finding in cluster.no_longer_checked],
    }


def _earlier(run: ClusterResult, reported: ClusterResult) -> Object:
    """Most findings last from run to run, so those that the report has anyway are given by their position."""
    positions = {finding: position for position, finding in enumerate(reported.findings)}
    found = [(finding, positions.get(finding)) for finding in run.findings]
    return {
        **_run(run),
        "unchanged": [position for _, position in found if position is not None],
        "findings": [finding.as_dict() for finding, position in found if position is None],
    }
