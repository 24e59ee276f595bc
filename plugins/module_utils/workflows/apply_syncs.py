"""Takes syncs and their Secrets through the gate, and waits for them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ..config_sync.render import render
from ..config_sync.sync import Sync
from ..core.objects import Manifest
from .config_sync.reader import SyncReader
from .config_sync.watch import SyncStatus, look_at, wait_for_syncs
from .gate.batch import prepare
from .gate.change_set import ChangeSet
from .gate.evaluator import PolicyContext
from .gate.run import GateOptions, run_gate


class DesiredSyncs(NamedTuple):
    syncs: list[Sync]
    secrets: Any
    templates: Mapping[str, Manifest]


def manage_syncs(
    cluster: SyncReader,
    wanted: DesiredSyncs,
    policy_context: PolicyContext,
    options: GateOptions,
    wait_seconds: float | None,
    tell_progress: Callable[[str], None],
) -> tuple[ChangeSet, list[SyncStatus]]:
    rendered = render(*wanted, cluster.resolver)
    changes = prepare(rendered.manifests, deleting=False)
    identities = [sync.identity for sync in wanted.syncs]
    before = [look_at(identity, cluster) for identity in identities]
    change_set = run_gate(cluster.api, cluster.discovery, changes, policy_context, options, known=rendered.omissions)
    if options.check_mode or not change_set.verdict.passed:
        return change_set, before
    earlier = {sync_status.identity.key: sync_status.progress.mark for sync_status in before if change_set.changed}
    statuses = wait_for_syncs(identities, cluster, wait_seconds or 0, earlier, tell_progress)
    if wait_seconds is not None:
        change_set.add(
            [finding for sync_status in statuses for finding in sync_status.findings(wait_seconds)],
            policy_context.waivers,
        )
    return change_set, statuses
