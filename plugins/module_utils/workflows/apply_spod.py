"""Changes a cluster's SPOD through the gate, waits for it, and puts the old one back on request."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ..cluster.api import StatusError, UnreachableError
from ..cluster.discovery import Discovery
from ..core.data import Object, dig
from ..core.errors import InputError
from ..core.findings import Finding, own_error
from ..core.objects import Manifest
from ..core.waivers.register import Waivers
from ..engines.cue import Cue
from ..engines.web import Web
from ..policy.request import Engines
from ..spod.config import Rendering, configure
from .changes.change import without_server_metadata
from .gate.batch import prepare
from .gate.change_set import ChangeSet
from .gate.evaluator import PolicyContext
from .gate.run import GateOptions, run_gate
from .spod.change import RestoredSpod
from .spod.operator import Operator
from .spod.rollout import Snapshot, standing_differences
from .spod.wait import wait_for_rollout


@dataclass(frozen=True)
class WaitOptions:
    seconds: float
    restore: bool = False
    tell_progress: Callable[[str], None] = lambda line: None
    note_write: Callable[[str], None] = lambda line: None


class RolloutResult(NamedTuple):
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
    policy_context: PolicyContext,
    options: GateOptions,
    waiting: WaitOptions | None,
) -> tuple[ChangeSet, RolloutResult]:
    before = Snapshot.of(operator)
    rendering = replace(rendering, namespace=operator.namespace, partial=True)
    config = configure({} if given is None else given, str(operator.release), rendering, profiles)
    manifests = [*config.profiles, *([] if given is None else [Manifest(config.manifest, "spec")])]
    if not manifests:
        raise InputError("give a spec or profiles; an empty spec returns every field to its initial value")
    change_set = run_gate(
        operator.api, Discovery(operator.api), prepare(manifests, deleting=False), policy_context, options
    )
    if waiting and not change_set.changed:
        waiting = replace(waiting, restore=False)
    may_wait = change_set.verdict.passed and not options.check_mode
    return change_set, settle(operator, before, waiting if may_wait else None, policy_context.waivers, options)


def settle(
    operator: Operator, before: Snapshot, waiting: WaitOptions | None, waivers: Waivers, options: GateOptions
) -> RolloutResult:
    """Never raises for a lost connection, since the caller has writes to report."""
    now, findings = before, list[Finding]()
    try:
        if waiting is None:
            now = Snapshot.of(operator)
            return RolloutResult(now, list(map(waivers.applied_to_one, standing_differences(operator, before, now))))
        now, findings = wait_for_rollout(operator, before, waiting.seconds, waivers, waiting.tell_progress)
        # What the operator has only left behind is no reason to ask for it again.
        failed = any(finding.rule == "rollout" for finding in findings)
        edits = _generation(now) - _generation(before)
        if not (failed and waiting.restore and before.spod and edits):
            return RolloutResult(now, findings)
        if edits != 1:
            return RolloutResult(
                now, [*findings, own_error("restore", "not restored: someone else has changed the SPOD since")]
            )
        # The old allow list can cost profiles too, so it passes the same guard.
        options = GateOptions(field_manager=options.field_manager)
        waiting.note_write("The rollout failed, and the previous spec may be back.")
        change = RestoredSpod(Manifest(without_server_metadata(before.spod), "the previous SPOD"), deleting=False)
        change_set = run_gate(
            operator.api,
            Discovery(operator.api),
            [change],
            PolicyContext(None, waivers, Engines(Cue(), Web(()).fetch)),
            options,
        )
        refusals = [
            replace(one, message=f"not restored: {one.message}") for one in change_set.verdict.findings if one.blocks
        ]
        return RolloutResult(Snapshot.of(operator), findings + refusals, restored=bool(change.written))
    except (StatusError, UnreachableError) as error:
        return RolloutResult(now, [*findings, own_error("connection", str(error))])


def _generation(snapshot: Snapshot) -> int:
    return int(dig(snapshot.spod, "metadata", "generation") or 0)
