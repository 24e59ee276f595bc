"""Gate first, write second: the order in which a batch of changes is checked and written."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass

from ...cluster.api import Api, StatusError, UnreachableError
from ...cluster.connection import Connection
from ...cluster.discovery import Discovery
from ...cluster.parallel import in_parallel
from ...cluster.store import Store
from ...core.data import Object
from ...core.errors import InputError
from ...core.findings import Finding, Verdict, not_checked, own_error
from ...core.interruption import ignore_interruptions
from ...core.objects import CRD, Manifest
from .batch import locate, prepare
from .change import Change, same_content
from .foundations import Foundations
from .judge import Judge, Law
from .kinds import guards
from .outcome import Outcome
from .rollback import Rollback
from .steps import ATTEMPTS, POLICY_RELOAD_SECONDS, Excuse, Steps, no_excuse, polls

_SCHEMA_RELOAD_SECONDS = 5


@dataclass(frozen=True)
class GateOptions:
    deleting: bool = False
    check_mode: bool = False
    force_conflicts: bool = False
    field_manager: str = "bulwark"
    namespace: str = "default"
    accept_profile_loss: bool = False
    rolls_back: bool = False
    record: Callable[[Outcome], None] = lambda outcome: None
    """Keeps what may have been written, for a run that gets no further. It is called before the writes, and after."""

    @classmethod
    def of(
        cls, params: Object, *, deleting: bool, check_mode: bool, record: Callable[[Outcome], None] = record
    ) -> GateOptions:
        return cls(
            deleting,
            check_mode,
            params["force_conflicts"],
            params["field_manager"],
            params["namespace"] or cls.namespace,
            params["accept_profile_loss"],
            params["on_failure"] == "rollback",
            record,
        )


def gated_apply(
    connection: Connection,
    manifests: Iterable[Manifest],
    law: Law,
    options: GateOptions,
    discovery: Discovery | None = None,
) -> Outcome:
    changes = prepare(manifests, deleting=options.deleting)
    if not changes:
        raise InputError("there are no objects to apply or delete")
    discovery = discovery or Discovery(Api(connection))
    return run_gate(discovery.api, discovery, changes, law, options)


def run_gate(
    api: Api,
    discovery: Discovery,
    changes: list[Change],
    law: Law,
    options: GateOptions,
    review: Callable[[], list[Finding]] = list,
    known: Sequence[Finding] = (),
) -> Outcome:
    """`review` has a say after the dry runs, and before any write."""
    locate(changes, discovery, options.namespace)
    guarding = list(guards(changes, api, discovery, accept_profile_loss=options.accept_profile_loss))
    judge = Judge(law, changes, api, discovery, guarding, known)
    store = Store(api, options.field_manager)
    steps = Steps(store, force_conflicts=options.force_conflicts)
    gate = _Gate(changes, judge, steps, deleting=options.deleting)
    verdict, remarks = Verdict(), list[Finding]()
    is_writing = False
    try:
        gate.preview_everything()
        remarks += review()
        verdict = judge.verdict()
        may_write = verdict.passed and not any(finding.blocks for finding in remarks) and not options.check_mode
        if may_write and any(change.action != "none" for change in changes):
            options.record(Outcome(list(map(_perhaps_written, gate.in_write_order)), verdict, check_mode=False))
            is_writing = True
            is_complete = gate.write_everything()
            verdict = judge.verdict()
            if verdict.passed and not is_complete:
                remarks.append(own_error("stopped", "a check failed just before a write, and passes now; run again"))
    except (UnreachableError, StatusError) as error:
        ignore_interruptions()
        verdict = judge.verdict()
        remarks.append(own_error("connection", str(error)))
    except BaseException as error:
        if not is_writing:
            raise
        ignore_interruptions()
        remarks += [one for change in changes for one in change.findings if one.blocks]
        remarks.append(not_checked(error))
    verdict.findings += remarks

    def objections(change: Change) -> list[Finding]:
        found = (
            one for guard in guards([change], api, discovery, accept_profile_loss=False) for one in guard.findings()
        )
        return [finding for finding in found if finding.blocks and not law.waivers.waive(finding)]

    if options.rolls_back and not verdict.passed:
        ignore_interruptions()
        Rollback(store, gate.in_write_order, objections).run()
    outcome = Outcome(gate.in_write_order, verdict, options.check_mode)
    if is_writing:
        options.record(outcome)
    return outcome


def _perhaps_written(change: Change) -> Change:
    pending = copy(change)
    pending.written = None
    return pending


class _Gate:
    def __init__(self, changes: list[Change], judge: Judge, steps: Steps, *, deleting: bool) -> None:
        self._judge = judge
        self._steps = steps
        self._deleting = deleting
        self._enforcers = [change for change in changes if change.is_enforcer]
        self._foundations = [change for change in changes if change.is_foundation]
        self._others = [change for change in changes if not change.is_enforcer and not change.is_foundation]
        self._others.sort(key=judge.is_guarded)
        self._denied: set[Change] = set()
        """By a policy in the cluster that the batch replaces, perhaps to add the very waiver that they need."""
        rest = self._others + self._foundations if deleting else self._foundations + self._others
        self.in_write_order = self._enforcers + rest

    def preview_everything(self) -> None:
        self._preview(self._enforcers)
        self._preview(self._foundations, self._awaits_enforcer)
        pending = Foundations([] if self._deleting else self._foundations)
        self._preview(self._others, lambda *failure: self._awaits_enforcer(*failure) or pending.excuse(*failure))

    def write_everything(self) -> bool:
        """Whether it got to the end."""
        if self._deleting:
            return self._write(self.in_write_order)
        return (
            self._write(self._enforcers)
            and self._check_denied()
            and self._write(self._foundations)
            and self._check_dependents()
            and self._write(self._others)
        )

    def _awaits_enforcer(self, change: Change, error: StatusError) -> str | None:
        if not any(enforcer.may_have_denied(error) for enforcer in self._enforcers):
            return None
        self._denied.add(change)
        return "the new version of the policy that denies it"

    def _check_denied(self) -> bool:
        """Dry-run and gate again whatever a replaced policy denied. The server takes a moment to drop that policy."""
        denied = [change for change in self.in_write_order if change in self._denied]
        pending = Foundations(self._foundations)
        return self._check_again(denied, POLICY_RELOAD_SECONDS, lambda change: True, pending.excuse)

    def _check_dependents(self) -> bool:
        """Dry-run and gate again whatever rests on a Namespace or CRD that has just been written."""
        for change in self._foundations:
            if change.written and change.identity.group_kind == CRD:
                self._steps.wait_until_established(change)
        if any(change.refused for change in self._foundations):
            return False
        written = Foundations(self._foundations)
        dependents = [change for change in self._others if written.underlie(change)]
        # The server loads a CRD's schema a moment after it has stored it.
        return self._check_again(dependents, _SCHEMA_RELOAD_SECONDS, written.define)

    def _check_again(
        self, changes: list[Change], seconds: float, may_mend: Callable[[Change], bool], excuse: Excuse = no_excuse
    ) -> bool:
        if not changes:
            return True
        for _ in polls(seconds):
            self._preview(changes, excuse)
            changes = [change for change in changes if change.refused and may_mend(change)]
            if not changes:
                break
        return self._judge.verdict().passed

    def _preview(self, changes: list[Change], excuse: Excuse = no_excuse) -> None:
        list(in_parallel(lambda change: self._steps.preview(change, excuse), [one for one in changes if one.path]))

    def _write(self, changes: list[Change]) -> bool:
        """Write in order, and stop at the first failure."""
        previews_hold = True
        for change in changes:
            if not self._write_one(change, preview_holds=previews_hold and not self._judge.is_guarded(change)):
                return False
            if change.written and change.shapes_admission:
                previews_hold = False
        return True

    def _write_one(self, change: Change, *, preview_holds: bool) -> bool:
        for attempts_left in reversed(range(ATTEMPTS)):
            if not preview_holds:
                self._steps.preview(change)
                if not self._judge.passes(change):
                    return False
            if change.action == "none":
                return True
            previewed = change.stored
            self._steps.write(change, may_retry=bool(attempts_left))
            if change.written or change.refused:
                break
            preview_holds = False  # Someone else has changed the object.
        if change.written and (
            change.deleting or (previewed and change.stored and same_content(previewed, change.stored))
        ):
            return True
        # What was really stored is judged too, so that no surprise goes unreported.
        return self._judge.passes(change)
