"""Checks live syncs and their reconcilers. It only reads."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...cluster.namespaces import NamedNamespaces
from ...config_sync.check import collision_findings, reconciler_findings, sync_findings
from ...config_sync.sync import CHECK, SYSTEM_NAMESPACE, Sync
from ...core.data import Object
from ...core.errors import BulwarkError, EvaluationError, refuse
from ...core.findings import Finding, Verdict, own_error
from ...core.objects import Identity
from ...core.schema import list_of, object_name, record, string
from .cluster import Cluster
from .watch import Marks, Standing, look_at, standing_of, wait_for_syncs

CHECKS = ("spec", "reconciler", "status")

_IDENTITY = ("apiVersion", "kind", "namespace", "name")
_PREVIOUS = list_of(
    record(
        {"resource": record(dict.fromkeys(_IDENTITY, string), _IDENTITY), "failure_mark": string},
        required=["resource", "failure_mark"],
        closed=False,
    )
)


@dataclass(frozen=True)
class Inquiry:
    named: Sequence[Identity] = ()
    """With none, every sync in `namespaces`."""
    namespaces: Collection[str] = ()
    checks: Collection[str] = CHECKS
    required: bool = True
    wait_seconds: float | None = None
    earlier: Marks = field(default_factory=dict)
    tell_progress: Callable[[str], None] = lambda line: None


class Inspected(NamedTuple):
    verdict: Verdict
    standings: list[Standing]
    membership: Object | None = None

    def details(self) -> Object:
        return {"syncs": [standing.details() for standing in self.standings], "membership": self.membership}


def marks_in(previous: Any) -> Marks:
    refuse(_PREVIOUS(previous, "previous"))
    return {Identity(*map(one["resource"].get, _IDENTITY)).key: one["failure_mark"] for one in previous}


def inspect(cluster: Cluster, inquiry: Inquiry) -> Inspected:
    if not cluster.has_config_sync:
        if inquiry.required or inquiry.named:
            raise BulwarkError("Config Sync is not installed: the cluster serves neither RootSync nor RepoSync")
        return Inspected(Verdict(), [])
    refuse(list_of(object_name)(list(inquiry.namespaces), "namespaces"))
    refuse(f"namespaces: {name} does not exist" for name in NamedNamespaces(cluster.api, inquiry.namespaces).missing)
    standings = _standings(cluster, inquiry)
    cluster = cluster.afresh() if inquiry.wait_seconds is not None else cluster
    verdict = Verdict(len(standings))
    for standing in standings:
        findings = list(_findings(standing, cluster, inquiry))
        verdict.findings += findings
        verdict.passes += bool(inquiry.checks) and not any(finding.blocks for finding in findings)
    syncs = [standing.sync for standing in standings if standing.sync]
    if "spec" in inquiry.checks:
        verdict.findings += collision_findings(syncs)
    if "reconciler" in inquiry.checks and not inquiry.named and not inquiry.namespaces:
        verdict.findings += _orphans(syncs, cluster)
    if not standings and inquiry.required:
        verdict.findings.append(
            own_error("nothing-evaluated", "nothing was evaluated: there is no RootSync or RepoSync")
        )
    membership = None
    # A sync that needs it has a finding that says why it cannot be read.
    with suppress(EvaluationError):
        membership = cluster.membership()
    return Inspected(verdict, standings, membership)


def _standings(cluster: Cluster, inquiry: Inquiry) -> list[Standing]:
    if inquiry.wait_seconds is not None:
        identities = inquiry.named or [sync.identity for sync in cluster.syncs(inquiry.namespaces)]
        return wait_for_syncs(identities, cluster, inquiry.wait_seconds, inquiry.earlier, inquiry.tell_progress)
    if inquiry.named:
        return [look_at(identity, cluster) for identity in inquiry.named]
    return [standing_of(sync, cluster) for sync in cluster.syncs(inquiry.namespaces)]


def _findings(standing: Standing, cluster: Cluster, inquiry: Inquiry) -> Iterator[Finding]:
    sync = standing.sync
    if sync is None:
        yield Finding("error", CHECK, "read", "high", standing.progress.reasons[0], standing.identity)
        return
    if "spec" in inquiry.checks:
        yield from sync_findings(sync, cluster.surroundings, accepted=True)
    if "reconciler" in inquiry.checks:
        yield from _on_reconciler(sync, cluster)
    if "status" in inquiry.checks or inquiry.wait_seconds is not None:
        yield from standing.findings(inquiry.wait_seconds)


def _on_reconciler(sync: Sync, cluster: Cluster) -> list[Finding]:
    try:
        deployment = cluster.find(sync.reconciler)
    except EvaluationError as error:
        return [sync.finding("error", "read", "", str(error))]
    if deployment is None:
        return [sync.finding("fail", "reconciler-missing", "", f"its reconciler, {sync.reconciler}, does not exist")]
    return reconciler_findings(sync, deployment, cluster.surroundings)


def _orphans(syncs: list[Sync], cluster: Cluster) -> Iterator[Finding]:
    scope, claimed = Identity("apps/v1", "Deployment", SYSTEM_NAMESPACE, ""), {sync.reconciler for sync in syncs}
    try:
        deployments = list(map(Identity.of, cluster.listed(scope)))
    except EvaluationError as error:
        yield Finding("error", CHECK, "read", "high", str(error), scope)
        return
    for identity in deployments:
        if identity.name.startswith(("root-reconciler", "ns-reconciler-")) and identity not in claimed:
            message = "is named like a reconciler, and no sync calls for it or its credentials"
            yield Finding("warn", CHECK, "orphaned-reconciler", "medium", message, identity)
