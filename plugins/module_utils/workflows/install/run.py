"""Installs compiled policies, in one batch with other objects, and only after an audit."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from ...cluster.api import Api
from ...cluster.connection import Connection
from ...core.errors import BulwarkError
from ...core.findings import Finding, own_error
from ...core.objects import Identity, Manifest
from ...policy.compile.output import Compiled, Settings
from ...policy.compile.run import check_settings, compile_policies, verdict_on
from ...policy.compile.webhook import blind_spots, kinitiras_webhooks
from ...policy.model import Policy
from ..gate.batch import prepare
from ..gate.judge import Law
from ..gate.outcome import Outcome
from ..gate.run import GateOptions, run_gate
from .cluster import Cluster
from .enforcer import Enforcer
from .preflight import moving_policies, would_be_rejected


@dataclass(frozen=True)
class InstallOptions:
    settings: Settings
    gate: GateOptions
    accept_unsupported: bool = False
    accept_violations: bool = False
    prune: bool = False


def install(
    connection: Connection, policies: list[Policy], others: Iterable[Manifest], law: Law, options: InstallOptions
) -> tuple[Outcome, Compiled]:
    check_settings(policies, options.settings)
    changes = prepare(others, deleting=False)
    cluster = Cluster(Api(connection), [change.manifest.body for change in changes])
    settings = cluster.adapt(options.settings)
    compiled = compile_policies(policies, settings)
    findings = verdict_on(compiled, accept_unsupported=options.accept_unsupported).findings
    if settings.target == "kinitiras":
        findings += _webhook_findings(cluster, compiled)
    enforcers = [Enforcer(Manifest(body, "the compiled policies"), deleting=False) for body in compiled.manifests]
    wanted = {change.identity.key for change in (*enforcers, *changes)}
    leftovers = [body for body in cluster.installed(settings.set_name) if Identity.of(body).key not in wanted]
    if options.prune:
        pruned = [Enforcer(Manifest(body, "the cluster"), deleting=True) for body in leftovers]
    else:
        pruned, message = [], "is installed and no longer given; set prune to delete it"
        findings += [Finding("warn", "bulwark", "leftover", "low", message, Identity.of(body)) for body in leftovers]

    def review() -> list[Finding]:
        if any(finding.blocks for finding in findings):
            return findings
        moving, replaced = moving_policies(compiled, enforcers, settings), {change.identity.key for change in changes}
        rejected = list(would_be_rejected(cluster, moving, law.engines, settings, replaced))
        if settings.action != "Deny" or options.accept_violations:
            return findings + [replace(finding, result="warn") for finding in rejected]
        message = "live objects would be rejected, so nothing moves to Deny; mend or waive them, or accept violations"
        return findings + rejected + [own_error("live-violations", message)] * bool(rejected)

    return run_gate(
        cluster.api, cluster.discovery, [*enforcers, *pruned, *changes], law, options.gate, review
    ), compiled


def _webhook_findings(cluster: Cluster, compiled: Compiled) -> Iterator[Finding]:
    webhooks = kinitiras_webhooks(cluster.webhook_configurations())
    if not webhooks:
        raise BulwarkError("no ValidatingWebhookConfiguration is kinitiras's, so nothing would enforce the policies")
    for policy, pairs in groupby(compiled.rules, key=lambda pair: pair[0]):
        yield from blind_spots(webhooks, policy, [rule for _, rule in pairs])
