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
from ...core.findings import own_error
from ...core.objects import CRD, NAMESPACE, Manifest, defined_kind
from .batch import locate, prepare
from .change import Change, same_content
from .judge import Judge, Law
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


def gated_apply(connection: Connection, manifests: Iterable[Manifest], law: Law, options: GateOptions) -> Outcome:
    changes = prepare(manifests, deleting=options.deleting)
    api = Api(connection)
    discovery = Discovery(api)
    locate(changes, discovery, options.namespace)
    judge = Judge(law, changes, api, discovery)
    gate = _Gate(changes, judge, Steps(Store(api, options.field_manager), force_conflicts=options.force_conflicts))
    try:
        gate.preview_everything()
        verdict = judge.verdict()
        if verdict.passed and not options.check_mode and any(change.action != "none" for change in changes):
            gate.write_everything()
            verdict = judge.verdict()
    except (UnreachableError, StatusError) as error:
        verdict = judge.verdict()
        verdict.findings.append(own_error("connection", str(error)))
    return Outcome(gate.in_write_order, verdict, options.check_mode)


class _Gate:
    def __init__(self, changes: list[Change], judge: Judge, steps: Steps) -> None:
        self._judge = judge
        self._steps = steps
        self._foundations = [change for change in changes if change.is_foundation]
        self._others = [change for change in changes if not change.is_foundation]
        self._deleting = changes[0].deleting
        self.in_write_order = self._others + self._foundations if self._deleting else self._foundations + self._others

    def preview_everything(self) -> None:
        self._preview(self._foundations)
        pending = _Foundations([] if self._deleting else self._foundations)
        self._preview(self._others, pending.excused_statuses)

    def write_everything(self) -> None:
        if self._deleting:
            self._write(self.in_write_order)
        elif self._write(self._foundations) and self._check_dependents():
            self._write(self._others)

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
        return self._judge.verdict().passed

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
