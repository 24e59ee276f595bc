"""Changes a cluster's SPOD through the gate, waits for it, and puts the old one back on request."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ...cluster.api import StatusError, UnreachableError
from ...cluster.discovery import Discovery
from ...core.data import Object, dig
from ...core.findings import Finding, own_error
from ...core.objects import Manifest
from ...core.waivers.register import Waivers
from ...engines.cue import Cue
from ...engines.web import Web
from ...policy.request import Engines
from ...spod.config import Rendering, configure
from ..gate.batch import prepare
from ..gate.change import without_server_metadata
from ..gate.judge import Law
from ..gate.outcome import Outcome
from ..gate.run import GateOptions, run_gate
from .change import RestoredSpod
from .operator import Operator
from .rollout import Snapshot, wait_for_rollout

# The gate works these out again, from what the cluster really has.
_KNOWN_BETTER_LIVE = (
    "allow-list",
    "inspected-actions",
    "profile-deleted",
    "profile-uninstallable",
    "inherit-lost",
    "base-not-checked",
)


@dataclass(frozen=True)
class Waiting:
    seconds: float
    restore: bool = False


class Settled(NamedTuple):
    snapshot: Snapshot
    findings: list[Finding]
    restored: bool = False

    def details(self) -> Object:
        return {**self.snapshot.details(), "restored": self.restored}

    def lines(self) -> list[str]:
        return ["The rollout failed, and the previous spec is back. Deleted profiles are not."] * self.restored


def manage_spod(
    operator: Operator,
    given: Any,
    profiles: Iterable[Manifest],
    rendering: Rendering,
    law: Law,
    options: GateOptions,
    waiting: Waiting | None,
) -> tuple[Outcome, Settled]:
    before = Snapshot.of(operator)
    rendering = replace(rendering, namespace=operator.namespace, partial=True)
    config = configure(given, str(operator.release), rendering, profiles, dig(before.spod, "spec"))
    changes = prepare([*config.profiles, Manifest(config.manifest, "spec")], deleting=False)
    advice = [finding for finding in config.verdict.findings if finding.rule not in _KNOWN_BETTER_LIVE]
    outcome = run_gate(operator.api, Discovery(operator.api), changes, law, options, known=advice)
    may_wait = outcome.verdict.passed and not options.check_mode
    return outcome, settle(operator, before, waiting if may_wait else None, law.waivers, options)


def settle(
    operator: Operator, before: Snapshot, waiting: Waiting | None, waivers: Waivers, options: GateOptions
) -> Settled:
    """Never raises for a lost connection, since the caller has writes to report."""
    now, findings = before, list[Finding]()
    try:
        if waiting is None:
            return Settled(Snapshot.of(operator), [])
        written = dig(operator.spod(), "spec")
        now, findings = wait_for_rollout(operator, before, waiting.seconds)
        failed = any(finding.blocks for finding in findings)
        if not (failed and waiting.restore and before.spod and written != before.spod.get("spec")):
            return Settled(now, findings)
        if dig(now.spod, "spec") != written:
            return Settled(
                now, [*findings, own_error("restore", "not restored: someone else has changed the SPOD since")]
            )
        # The old allow list can cost profiles too, so it passes the same guard.
        change = RestoredSpod(Manifest(without_server_metadata(before.spod), "the previous SPOD"), deleting=False)
        outcome = run_gate(
            operator.api, Discovery(operator.api), [change], Law(None, waivers, Engines(Cue(), Web(()).fetch)), options
        )
        refusals = [
            replace(one, message=f"not restored: {one.message}") for one in outcome.verdict.findings if one.blocks
        ]
        return Settled(Snapshot.of(operator), findings + refusals, restored=bool(change.written))
    except (StatusError, UnreachableError) as error:
        return Settled(now, [*findings, own_error("connection", str(error))])
