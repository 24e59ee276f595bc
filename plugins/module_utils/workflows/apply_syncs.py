"""Takes syncs and their Secrets through the gate, and waits for them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ..config_sync.render import render
from ..config_sync.sync import Sync
from ..core.objects import Manifest
from .config_sync.cluster import Cluster
from .config_sync.watch import Standing, look_at, wait_for_syncs
from .gate.batch import prepare
from .gate.judge import Law
from .gate.outcome import Outcome
from .gate.run import GateOptions, run_gate


class Wanted(NamedTuple):
    syncs: list[Sync]
    secrets: Any
    templates: Mapping[str, Manifest]


def manage_syncs(
    cluster: Cluster,
    wanted: Wanted,
    law: Law,
    options: GateOptions,
    wait_seconds: float | None,
    tell_progress: Callable[[str], None],
) -> tuple[Outcome, list[Standing]]:
    rendered = render(*wanted, cluster.surroundings)
    changes = prepare(rendered.manifests, deleting=False)
    identities = [sync.identity for sync in wanted.syncs]
    before = [look_at(identity, cluster) for identity in identities]
    outcome = run_gate(cluster.api, cluster.discovery, changes, law, options, known=rendered.omissions)
    if options.check_mode or not outcome.verdict.passed:
        return outcome, before
    earlier = {standing.identity.key: standing.progress.mark for standing in before if outcome.changed}
    standings = wait_for_syncs(identities, cluster, wait_seconds or 0, earlier, tell_progress)
    if wait_seconds is not None:
        outcome.add([finding for standing in standings for finding in standing.findings(wait_seconds)], law.waivers)
    return outcome, standings
