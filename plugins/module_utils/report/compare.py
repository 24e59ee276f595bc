"""Tells what is new and what is fixed since an earlier run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from ..base.findings import Finding
from .fleet import ClusterResult, Fleet, RunStamp, is_blind_spot
from .history import History, is_another_cluster, saw_as_much
from .text import some


def compared(fleet: Fleet, history: History) -> Fleet:
    clusters = [_compared(cluster, history) for cluster in fleet.clusters]
    checked = [one for one in clusters if one.status != "not checked"]
    doubts = {
        "New and fixed are not known, as no other run has checked": [one for one in checked if not one.compared_with],
        "Compared only in part, as the two runs did not see the same": [
            one for one in checked if one.compared_with and None in (one.new, one.fixed)
        ],
    }
    notes = [f"{doubt}: {some(one.name for one in found)}." for doubt, found in doubts.items() if found]
    notes += _on_dropped_policies(clusters)
    kept = history.worth_keeping(fleet.clusters)
    return replace(fleet, clusters=clusters, notes=fleet.notes + notes, compared=True, history=kept)


def _compared(now: ClusterResult, history: History) -> ClusterResult:
    if now.status == "not checked" or not (before := history.before(now)):
        return now
    gone = _gone(now, before)
    changed = {name for name, digest in before.policy_digests.items() if now.policy_digests.get(name, digest) != digest}
    still_checked = {one.policy for one in gone or () if now.has_run(one.policy)} - changed
    return replace(
        now,
        new=_new(now, before),
        fixed=gone and [finding for finding in gone if finding.policy in still_checked],
        no_longer_checked=[finding for finding in gone or () if finding.policy not in still_checked],
        compared_with=RunStamp(before.run_id, before.finished),
    )


def _on_dropped_policies(clusters: list[ClusterResult]) -> list[str]:
    dropped = [(cluster.name, finding.policy) for cluster in clusters for finding in cluster.no_longer_checked]
    if not dropped:
        return []
    count = "1 earlier finding is" if len(dropped) == 1 else f"{len(dropped)} earlier findings are"
    names, policies = map(set, zip(*dropped, strict=True))
    return [f"{count} no longer checked, as {some(policies)} changed or did not run: {some(names)}."]


class _Known:
    """Findings by their field. A list's item is known by its key, or by its position where a run stored no key."""

    def __init__(self, findings: Iterable[Finding], *, by_result: bool) -> None:
        self._by_result = by_result
        self._paths: set[tuple[object, ...]] = set()
        self._keyed_paths: set[tuple[object, ...]] = set()
        for finding in findings:
            self._paths.add(self._key(finding, finding.path))
            self._keyed_paths.add(self._key(finding, finding.keyed_path or finding.path))

    def __contains__(self, finding: Finding) -> bool:
        if not finding.keyed_path:
            return self._key(finding, finding.path) in self._paths
        return any(self._key(finding, path) in self._keyed_paths for path in (finding.keyed_path, finding.path))

    def _key(self, finding: Finding, path: str) -> tuple[object, ...]:
        resource = finding.resource and finding.resource.key
        return finding.policy, finding.rule, resource, path, self._by_result and finding.result


def _new(now: ClusterResult, before: ClusterResult) -> set[Finding] | None:
    """A finding whose waiver has run out is new, and so is a warning that now fails."""
    if now.truncated or not saw_as_much(before, now):
        return None
    known = _Known(before.findings, by_result=True)
    return {finding for finding in _open(now) if finding not in known}


def _gone(now: ClusterResult, before: ClusterResult) -> list[Finding] | None:
    """Only where this run has looked again."""
    if is_another_cluster(before, now) or not now.is_complete or Counter(before.checks) - Counter(now.checks):
        return None
    remaining = _Known(now.findings, by_result=False)
    unevaluated = {finding.resource.key for finding in now.findings if finding.resource and is_blind_spot(finding)}
    return [
        finding
        for finding in _open(before)
        if finding.resource and finding not in remaining and finding.resource.key not in unevaluated
    ]


def _open(cluster: ClusterResult) -> list[Finding]:
    return [finding for finding in cluster.findings if finding.result != "skip" and not finding.waiver]
