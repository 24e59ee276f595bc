"""What one job passes to the next as variables: each cluster's result, and a check's review."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Mapping
from itertools import accumulate

from ..base.data import Object
from ..base.findings import Finding, own_error
from .fleet import ClusterResult, Fleet, is_not_checked
from .packed import MOST_CARRIED, pack
from .results import CAVEATS, MODES
from .review import review_of
from .stored import FORMAT, REPORT_FORMAT, REPORT_VERSION, VERSION

USUAL_FINDINGS = 20


def artifacts(fleet: Fleet, prefix: str, max_findings: int | None, *, with_changes: bool = False) -> Object:
    """AWX merges the artifacts of slices by their top-level keys, so each cluster has its own.

    With no `max_findings`, they have all that fit. The room that a cluster does not need goes to those with more.
    """
    with_changes = with_changes and _changes_fit(fleet)
    room, found = MOST_CARRIED, {}
    for done, cluster in enumerate(sorted(fleet.clusters, key=lambda one: len(one.findings))):
        result = _result(cluster, fleet.run_id) | ({"changes": _changes(cluster)} if with_changes else {})
        packed = _with_findings(result, cluster.findings, max_findings, room // (len(fleet.clusters) - done))
        room -= len(packed)
        found[_key(prefix, cluster.name)] = {"passed": result["passed"], "summary": result["summary"], "packed": packed}
    return found


def packed_review(fleet: Fleet) -> str | None:
    if not any(cluster.is_approvable for cluster in fleet.clusters):
        return None
    return pack({"format": REPORT_FORMAT, "version": REPORT_VERSION, **review_of(fleet)})


def unchecked_result(cluster: str, reason: str) -> Object:
    unchecked = _unchecked(cluster, reason)
    return _result(unchecked, run_id=None) | {"findings": [finding.as_dict() for finding in unchecked.findings]}


def unchecked_artifacts(reasons: Mapping[str, str], prefix: str) -> Object:
    clusters = [_unchecked(name, reason) for name, reason in reasons.items()]
    return artifacts(Fleet(clusters), prefix, None)


def _unchecked(cluster: str, reason: str) -> ClusterResult:
    return ClusterResult(cluster, [own_error("not-checked", reason)], Counter(error=1))


def _key(prefix: str, name: str) -> str:
    """A variable's name. The hash keeps `a-b` apart from `a.b`."""
    return f"{prefix}{re.sub('[^0-9A-Za-z]', '_', name)}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def _changes_fit(fleet: Fleet) -> bool:
    """Those of all the clusters or of none, since a part would give a wrong count. A check's are in its review."""
    if any(cluster.is_preview and cluster.changes is not None for cluster in fleet.clusters):
        return False
    return all(size <= MOST_CARRIED // 2 for size in accumulate(len(pack(_changes(one))) for one in fleet.clusters))


def _changes(cluster: ClusterResult) -> list[Object] | None:
    return None if cluster.changes is None else [change.as_dict() for change in cluster.changes]


def _with_findings(result: Object, findings: list[Finding], most: int | None, room: int) -> str:
    interruptions = list(filter(is_not_checked, findings))[:1]
    ordered = interruptions + [one for one in findings if one not in interruptions]
    kept = [one.as_dict() for one in ordered[: None if most is None else max(most, len(interruptions))]]
    for finding in kept:
        del finding["fingerprint"]  # It is worked out anew, and does not compress.
    while True:
        packed = pack(result | {"findings": kept, "truncated": result["truncated"] or len(kept) < len(findings)})
        if len(packed) <= room or len(kept) <= USUAL_FINDINGS:
            return packed
        del kept[max(len(kept) // 2, USUAL_FINDINGS) :]


def _result(cluster: ClusterResult, run_id: str | None) -> Object:
    modes = {check.partition(" ")[0] for check in cluster.checks}
    return {
        "format": FORMAT,
        "version": VERSION,
        "run_id": run_id or cluster.run_id,
        **({"mode": modes.pop()} if len(modes) == 1 and modes <= set(MODES) else {}),
        "finished": cluster.finished,
        "cluster": {"name": cluster.name, "server": cluster.server, "uid": cluster.uid},
        "passed": cluster.status == "passed",
        **{key: value for caveat, (key, value) in CAVEATS.items() if any(caveat in one for one in cluster.checks)},
        "namespaces": cluster.namespaces,
        "policies_run": sorted(cluster.policies) if cluster.states_policies else None,
        "policy_digests": cluster.policy_digests,
        "used_waivers": sorted(cluster.used_waivers),
        "summary": cluster.summary(),
        **({"confinement": cluster.confinement._asdict()} if cluster.confinement else {}),
        "truncated": cluster.truncated,
    }
