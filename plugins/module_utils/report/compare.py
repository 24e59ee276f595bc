"""Tells what is new and what is fixed since an earlier run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from ..core.findings import Finding
from .fleet import Cluster, Fleet, is_blind_spot
from .text import some


def compared(fleet: Fleet, earlier: Iterable[Cluster]) -> Fleet:
    by_name = {cluster.name: cluster for cluster in earlier}
    pairs = [(cluster, by_name.get(cluster.name) or Cluster(cluster.name)) for cluster in fleet.clusters]
    clusters = [replace(now, new=_new(now, before), fixed=_fixed(now, before)) for now, before in pairs]
    unclear = [one.name for one in clusters if one.status != "not checked" and None in (one.new, one.fixed)]
    notes = [f"Compared only in part, as the two runs did not see the same: {some(unclear)}."] if unclear else []
    return replace(fleet, clusters=clusters, notes=fleet.notes + notes, compared=True)


def _new(now: Cluster, before: Cluster) -> set[Finding] | None:
    """A finding whose waiver has run out is new, and so is a warning that now fails."""
    if before.truncated or before.status == "not checked":
        return None
    known = {(finding.fingerprint, finding.result) for finding in before.findings}
    return {finding for finding in _open(now) if (finding.fingerprint, finding.result) not in known}


def _fixed(now: Cluster, before: Cluster) -> list[Finding] | None:
    """Only what was looked for again, and is gone."""
    is_another_cluster = now.uid and before.uid and now.uid != before.uid
    if is_another_cluster or not now.is_complete or Counter(before.checks) - Counter(now.checks):
        return None
    remaining = {finding.fingerprint for finding in now.findings}
    unjudged = {finding.resource.key for finding in now.findings if finding.resource and is_blind_spot(finding)}
    return [
        finding
        for finding in _open(before)
        if finding.resource and finding.fingerprint not in remaining and finding.resource.key not in unjudged
    ]


def _open(cluster: Cluster) -> list[Finding]:
    return [finding for finding in cluster.findings if finding.result != "skip" and not finding.waiver]
