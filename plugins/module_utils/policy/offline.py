"""Evaluates policies on objects as they are written, with no cluster."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ..core.data import Object
from ..core.errors import InputError, refuse
from ..core.findings import Finding, Verdict, own_error
from ..core.objects import Manifest, repeats
from ..core.schema import one_of, word
from ..core.scopes import Scopes
from ..schema.manifests import ManifestCheck, as_the_server_reads
from ..schema.registry import Schemas
from .catalog import Catalog
from .evaluator import Evaluation
from .model import PolicySet
from .request import Engines, Outside, Request
from .schema import OPERATIONS


class Given(NamedTuple):
    resources: Iterable[Manifest]
    old_resources: Iterable[Manifest] = ()
    references: Iterable[Manifest] = ()
    operation: str = "CREATE"
    namespace: str = "default"
    allow_unmatched: bool = False
    """The objects are only a part of the whole, so a rule that applies to none of them is no sign of a mistake."""


def evaluate_offline(policies: PolicySet, given: Given, engines: Engines) -> Verdict:
    evaluation, misfits = _evaluate(policies, given, engines)
    verdict = evaluation.verdict
    verdict.findings += [*evaluation.warnings(unmatched=not given.allow_unmatched), *misfits]
    if not evaluation.ran and not (given.allow_unmatched and verdict.resources):
        reason = (
            f"no rule applies to {given.operation} of these objects" if verdict.resources else "there are no objects"
        )
        verdict.findings.append(own_error("nothing-evaluated", f"nothing was evaluated: {reason}"))
    return verdict


def judge_offline(policies: PolicySet, given: Given, engines: Engines) -> Evaluation:
    """With only the findings of the rules, as a policy test wants them."""
    return _evaluate(policies, given, engines)[0]


def _evaluate(policies: PolicySet, given: Given, engines: Engines) -> tuple[Evaluation, list[Finding]]:
    """Also gives the findings on objects that do not fit their schemas."""
    operation = given.operation
    refuse([*one_of(*OPERATIONS)(operation, "operation"), *word(given.namespace, "namespace")])
    scopes, schemas = Scopes(given.namespace), Schemas(engines.kubernetes_minor)
    old = _OldObjects(given.old_resources, scopes, schemas)
    if old and operation != "UPDATE":
        raise InputError(f"old_resources: there is an old object only on UPDATE, but operation is {operation}")
    references = list(schemas.learn(scopes.learn(given.references)))
    check = ManifestCheck(schemas, whole_objects=operation in ("CREATE", "UPDATE"))
    resources: Iterable[Manifest] = check.checked(scopes.place(given.resources))
    findable: list[Manifest] = []
    if policies.looks_up_objects:
        # Any object may be another's owner, so they cannot be let go one by one.
        resources = list(resources)
        findable = [*(as_the_server_reads(scopes.place_one(one), schemas) for one in references), *resources]
    evaluation = Evaluation(policies, Outside(engines, Catalog(manifest.body for manifest in findable).find, schemas))
    evaluation.judge(Request(manifest, operation, old.find(manifest) if old else None) for manifest in resources)
    return evaluation, check.findings


class _OldObjects:
    """Finds an object's old version. Namespaces are settled at lookup, when the scope of a custom kind is known."""

    def __init__(self, manifests: Iterable[Manifest], scopes: Scopes, schemas: Schemas) -> None:
        self._schemas = schemas
        self._scopes = scopes
        self._unplaced: dict[tuple[str, str], list[Manifest]] = {}
        self._placed: dict[tuple[str, ...], Manifest] = {}
        for manifest in manifests:
            self._unplaced.setdefault(manifest.identity.group_kind, []).append(manifest)

    def __bool__(self) -> bool:
        return bool(self._unplaced or self._placed)

    def find(self, new: Manifest) -> Object | None:
        placed = list(map(self._scopes.place_one, self._unplaced.pop(new.identity.group_kind, [])))
        refuse(repeats(placed))
        self._placed.update((old.identity.key, old) for old in placed)
        found = self._placed.get(new.identity.key)
        return as_the_server_reads(found, self._schemas).body if found else None
