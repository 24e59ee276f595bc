"""Finds the live objects that policies would reject, before the cluster starts to enforce them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from ...cluster.finder import Finder
from ...core.data import Object
from ...core.findings import Finding
from ...core.objects import Identity
from ...policy.compile.output import Compiled, Settings
from ...policy.model import Policy, Rule
from ...policy.request import Engines, Outside
from ..audit.reader import Reader
from ..audit.sweep import sweep
from .cluster import Cluster
from .enforcer import Enforcer


def moving_policies(compiled: Compiled, enforcers: Sequence[Enforcer], settings: Settings) -> list[Policy]:
    """With just the rules that are about to start rejecting, or to warn in a new way."""
    by_name: dict[str, list[Enforcer]] = defaultdict(list)
    for enforcer in enforcers:
        by_name[enforcer.identity.name].append(enforcer)
    moving: dict[Policy, list[Rule]] = defaultdict(list)
    for policy, rule in compiled.rules:
        own = by_name[policy.name]
        if settings.action == "Deny":
            moves = any(settings.demand(policy, rule) not in enforcer.denying_now for enforcer in own)
        else:
            moves = any(enforcer.action != "none" for enforcer in own)
        if moves:
            moving[policy].append(rule)
    return [replace(policy, rules=tuple(rules)) for policy, rules in moving.items()]


def would_be_rejected(
    cluster: Cluster, policies: list[Policy], engines: Engines, settings: Settings, replaced: Container[tuple[str, ...]]
) -> Iterator[Finding]:
    """`replaced` has the keys of the objects that the batch overwrites, which the gate judges."""

    def matters(body: Object) -> bool:
        identity = Identity.of(body)
        return not settings.exempts(identity.home) and identity.key not in replaced

    reader = Reader(cluster.api, cluster.discovery, (), unserved_is_empty=True)
    outside = Outside(engines, Finder(cluster.api, cluster.discovery).find)
    for finding in (*sweep(reader, policies, outside, matters).verdict.findings, *reader.findings):
        if not settings.waivers.waive(finding):
            yield replace(finding, message=f"in the cluster now: {finding.message}")
