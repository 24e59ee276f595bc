"""Evaluates policies on objects as they are written, with no cluster."""

from __future__ import annotations

from collections.abc import Iterable

from ..core.data import Object
from ..core.errors import InputError, refuse
from ..core.findings import Verdict, own_error
from ..core.objects import Manifest
from ..core.schema import one_of, word
from ..core.scopes import Scopes
from .conditions import Request
from .evaluator import Evaluation
from .model import PolicySet
from .schema import OPERATIONS


def evaluate_offline(
    policies: PolicySet,
    resources: Iterable[Manifest],
    old_resources: Iterable[Manifest],
    operation: str,
    namespace: str,
) -> Verdict:
    refuse([*one_of(*OPERATIONS)(operation, "operation"), *word(namespace, "namespace")])
    scopes = Scopes(namespace)
    old = _OldObjects(old_resources, scopes)
    if old and operation != "UPDATE":
        raise InputError(f"old_resources: there is an old object only on UPDATE, but operation is {operation}")
    requests = (
        Request(manifest, operation, old.find(manifest) if old else None) for manifest in scopes.place(resources)
    )
    evaluation = Evaluation(policies, requests)
    verdict = evaluation.verdict
    verdict.findings += evaluation.idle_warnings()
    if not evaluation.applied:
        reason = f"no rule applies to {operation} of these objects" if verdict.resources else "there are no objects"
        verdict.findings.append(own_error("nothing-evaluated", f"nothing was evaluated: {reason}"))
    return verdict


class _OldObjects:
    """Finds an object's old version. Namespaces are settled at lookup, when the scope of a custom kind is known."""

    def __init__(self, manifests: Iterable[Manifest], scopes: Scopes) -> None:
        self._scopes = scopes
        self._unplaced: dict[tuple[str, str], list[Manifest]] = {}
        self._placed: dict[tuple[str, ...], Manifest] = {}
        for manifest in manifests:
            self._unplaced.setdefault(manifest.identity.group_kind, []).append(manifest)

    def __bool__(self) -> bool:
        return bool(self._unplaced or self._placed)

    def find(self, new: Manifest) -> Object | None:
        for old in map(self._scopes.place_one, self._unplaced.pop(new.identity.group_kind, [])):
            first = self._placed.setdefault(old.identity.key, old)
            if first is not old:
                raise InputError(f"{old.origin}: {old.identity} is also given at {first.origin}")
        found = self._placed.get(new.identity.key)
        return found.body if found else None
