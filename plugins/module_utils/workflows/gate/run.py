"""Gate first, write second: the order in which a batch of changes is checked and written."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from ...cluster.api import Api, StatusError, UnreachableError
from ...cluster.connection import PARALLEL_REQUESTS, Connection
from ...cluster.discovery import Discovery
from ...cluster.store import Store
from ...core.data import dig
from ...core.findings import Verdict, own_error
from ...core.objects import CRD, NAMESPACE, Manifest, defined_kind
from ...policy.evaluator import Evaluation
from ...policy.model import PolicySet
from .batch import locate, prepare
from .change import Change
from .outcome import Outcome
from .steps import ATTEMPTS, Steps, polls

_NOT_FOUND = (404,)
_SCHEMA_MISMATCH = (400, 404, 422, 500)  # Server-side apply answers 500 for a field that the schema lacks.
_SCHEMA_RELOAD_SECONDS = 5


@dataclass(frozen=True)
class GateOptions:
    deleting: bool = False
    check_mode: bool = False
    force_conflicts: bool = False
    field_manager: str = "bulwark"
    namespace: str = "default"


def gated_apply(
    connection: Connection, manifests: Iterable[Manifest], policies: PolicySet | None, options: GateOptions
) -> Outcome:
    """With `policies` None, only the server's dry run stands between the objects and the cluster."""
    changes = prepare(manifests, deleting=options.deleting)
    api = Api(connection)
    locate(changes, Discovery(api), options.namespace)
    gate = _Gate(changes, policies, Steps(Store(api, options.field_manager), force_conflicts=options.force_conflicts))
    try:
        if gate.check_everything() and not options.check_mode:
            gate.write_everything()
    except (UnreachableError, StatusError) as error:
        verdict = gate.verdict()
        verdict.findings.append(own_error("connection", str(error)))
    else:
        verdict = gate.verdict()
    return Outcome(gate.in_write_order, verdict, options.check_mode)


class _Gate:
    def __init__(self, changes: list[Change], policies: PolicySet | None, steps: Steps) -> None:
        self._policies = policies
        self._steps = steps
        self._foundations = [change for change in changes if change.is_foundation]
        self._others = [change for change in changes if not change.is_foundation]
        self._deleting = changes[0].deleting
        self.in_write_order = self._others + self._foundations if self._deleting else self._foundations + self._others

    def check_everything(self) -> bool:
        self._preview(self._foundations)
        pending = _Foundations([] if self._deleting else self._foundations)
        self._preview(self._others, pending.excused_statuses)
        return self.verdict().passed

    def write_everything(self) -> None:
        if self._deleting:
            self._write(self.in_write_order)
        elif self._write(self._foundations) and self._check_dependents():
            self._write(self._others)

    def verdict(self) -> Verdict:
        verdict = Verdict()
        if self._policies:
            evaluation = _evaluate(self._policies, self.in_write_order)
            verdict = evaluation.verdict
            verdict.findings += evaluation.idle_warnings()
            # Selecting is enough: the cluster decides the operation, and a CREATE rule must not fail a second run.
            if verdict.resources and not evaluation.selecting:
                message = "nothing was evaluated: no policy selects any of these objects; add one, or set gate: false"
                verdict.findings.append(own_error("nothing-evaluated", message))
        verdict.resources = len(self.in_write_order)
        verdict.findings += [finding for change in self.in_write_order for finding in change.findings]
        return verdict

    def _check_dependents(self) -> bool:
        """Dry-run and gate again whatever rests on a Namespace or CRD that has just been written."""
        for change in self._foundations:
            if change.written and change.identity.group_kind == CRD:
                self._steps.wait_until_established(change)
        if any(change.refused for change in self._foundations):
            return False
        written = _Foundations(self._foundations)
        dependents = [change for change in self._others if written.underlie(change)]
        if not dependents:
            return True
        for _ in polls(_SCHEMA_RELOAD_SECONDS):
            self._preview(dependents)
            # The server loads a CRD's schema a moment after it has stored it.
            dependents = [change for change in dependents if change.refused and written.define(change)]
            if not dependents:
                break
        return self.verdict().passed

    def _preview(self, changes: list[Change], excused: Callable[[Change], Collection[int]] = lambda _: ()) -> None:
        served = [change for change in changes if change.path]
        with ThreadPoolExecutor(PARALLEL_REQUESTS) as pool:
            list(pool.map(self._steps.preview, served, map(excused, served)))

    def _write(self, changes: list[Change]) -> bool:
        """Write in order, and stop at the first failure."""
        previews_hold = True
        for change in changes:
            if not self._write_one(change, preview_holds=previews_hold):
                return False
            if change.written and change.shapes_admission:
                previews_hold = False
        return True

    def _write_one(self, change: Change, *, preview_holds: bool) -> bool:
        for attempts_left in reversed(range(ATTEMPTS)):
            if not preview_holds:
                self._steps.preview(change)
                if not self._passes(change):
                    return False
            if change.action == "none":
                return True
            self._steps.write(change, may_retry=bool(attempts_left))
            if change.written or change.refused:
                break
            preview_holds = False  # Someone else has changed the object.
        # What was really stored is judged too, so that no surprise goes unreported.
        return self._passes(change)

    def _passes(self, change: Change) -> bool:
        return not change.refused and (not self._policies or _evaluate(self._policies, [change]).verdict.passed)


def _evaluate(policies: PolicySet, changes: list[Change]) -> Evaluation:
    return Evaluation(policies, filter(None, (change.request() for change in changes)))


class _Foundations:
    """The Namespaces and the CRDs' schemas that a batch creates or updates."""

    def __init__(self, foundations: list[Change]) -> None:
        changing = [change for change in foundations if change.action != "none"]
        self._namespaces = {one.identity.name: one.action for one in changing if one.identity.group_kind == NAMESPACE}
        self._kinds = {defined_kind(one.manifest.body) for one in changing if _changes_a_schema(one)}

    def define(self, change: Change) -> bool:
        return change.identity.group_kind in self._kinds

    def underlie(self, change: Change) -> bool:
        return self.define(change) or change.identity.namespace in self._namespaces

    def excused_statuses(self, change: Change) -> Collection[int]:
        """The dry-run failures that writing these foundations may cure."""
        if self.define(change):
            return _SCHEMA_MISMATCH
        return _NOT_FOUND if self._namespaces.get(change.identity.namespace) == "create" else ()


def _changes_a_schema(change: Change) -> bool:
    before, after = (dig(body, "spec", "versions") for body in (change.live, change.stored or change.manifest.body))
    return change.identity.group_kind == CRD and before != after
