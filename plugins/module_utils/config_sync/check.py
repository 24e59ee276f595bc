"""Every check of a set of syncs, against whatever can find the objects around them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ..core.data import Object
from ..core.errors import EvaluationError
from ..core.findings import Finding
from .credentials import WORKLOAD_IDENTITY_AUTH
from .dependencies import Find, dependency_findings
from .spec_rules import spec_findings
from .sync import Sync
from .wiring import wiring_findings


class Surroundings(NamedTuple):
    find: Find
    membership: Callable[[], Object | None]
    """Asked only for a sync that can use it. May raise EvaluationError."""


def sync_findings(sync: Sync, around: Surroundings, *, accepted: bool) -> list[Finding]:
    return [*spec_findings(sync, accepted=accepted), *dependency_findings(sync, around.find)]


def is_valid(sync: Sync) -> bool:
    return not any(finding.blocks for finding in spec_findings(sync, accepted=True))


def membership_for(sync: Sync, around: Surroundings) -> Object | None:
    return around.membership() if sync.auth in WORKLOAD_IDENTITY_AUTH else None


def reconciler_findings(sync: Sync, deployment: Object, around: Surroundings) -> list[Finding]:
    if not is_valid(sync):
        message = f"{sync.reconciler} was not compared with the sync, which is not valid"
        return [sync.finding("error", "not-compared", "", message)]
    try:
        return list(wiring_findings(sync, deployment, membership_for(sync, around), around.find))
    except EvaluationError as error:
        return [sync.finding("error", "read", "", str(error))]


def collision_findings(syncs: list[Sync], others: Iterable[Sync] = ()) -> Iterator[Finding]:
    """Two syncs with one reconciler would each undo the other's."""
    by_reconciler: dict[str, dict[tuple[str, ...], Sync]] = defaultdict(dict)
    for sync in (*others, *syncs):
        by_reconciler[sync.reconciler.name][sync.identity.key] = sync
    for sync in syncs:
        rivals = [str(one.identity) for one in by_reconciler[sync.reconciler.name].values() if one is not sync]
        if rivals:
            message = f"shares the reconciler name {sync.reconciler.name} with {', '.join(rivals)}"
            yield sync.finding("fail", "name-collision", "/metadata/name", message, "Rename one of them.")
