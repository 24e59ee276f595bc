"""A validating rule of a ClusterPolicy, with the rules that Kyverno generates from it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from ....base.data import Object
from ....base.errors import EvaluationError
from ....base.objects import Unknown
from ....kube.schemas.built_in import ApiType
from ...model import Rule
from ...request import EvaluationContext, Request, Violation
from .exceptions import PolicyException
from .matching import Doubt, Selection, all_of, fits, opposite
from .program_check import Pending, ProgramCheck
from .unknown_values import may_read

if TYPE_CHECKING:
    from .cel_check import ClusterPolicyCel


class PolicySetting(NamedTuple):
    """What the rules of one policy share."""

    name: str
    namespace: str | None
    """None for a ClusterPolicy, and empty for a Policy that names none."""
    conditions: Sequence[Object]
    exceptions: Sequence[PolicyException]


class RuleForm:
    """A rule as it is written, or as it is generated for some `controllers`."""

    def __init__(self, rule: Object, place: str, policy: PolicySetting, controllers: Sequence[str] = ()) -> None:
        self.written, self.place, self._policy, self._controllers = rule, place, policy, controllers
        self.match, self._exclude = Selection(rule["match"]), Selection(rule.get("exclude") or {}, exempts=True)
        self.exceptions = [one for one in policy.exceptions if one.is_for(policy.name, rule["name"])]
        self._is_cel = bool(rule["validate"].get("cel"))
        self._check = None if self._is_cel else ProgramCheck(rule, policy.name, policy.namespace)
        self._terms = json.dumps([one.terms for one in self.exceptions if one.terms])
        self._guard = ProgramCheck(_preconditions_of(rule, self._terms), policy.name, policy.namespace)
        self.needs_program = bool(self._check or rule.get("preconditions") or self._terms != "[]")
        text = json.dumps([rule.get(name) for name in ("context", "preconditions", "celPreconditions", "validate")])
        text += json.dumps(policy.conditions) + self._terms
        self.reads_operation = any(word in text for word in ("operation", "oldObject", "authorizer"))

    @cached_property
    def cel(self) -> ClusterPolicyCel | None:
        """Raises InputError if an expression is not valid."""
        if not (self._is_cel or self._policy.conditions):
            return None
        # Imported here, so that only those who write CEL pay for its engine.
        from .cel_check import ClusterPolicyCel

        return ClusterPolicyCel(self.written, self.place, self._policy.conditions)

    @property
    def looks_up_objects(self) -> bool:
        selections = self.match, self._exclude, *(one.match for one in self.exceptions)
        needs_namespace = any(one.needs_namespace for selection in selections for one in selection.filters)
        return needs_namespace or any(one and one.looks_up_objects for one in (self._check, self.cel, self._guard))

    def has_type(self, api_type: ApiType) -> bool:
        is_for_it = not self._controllers or api_type[1] in self._controllers
        return is_for_it and any(one.has_type(api_type) for one in self.match.filters)

    def doubt(self, request: Request, context: EvaluationContext, operation: str) -> Doubt:
        doubt = self.match.doubt(request, context, operation) if self.has_type(request.identity[:2]) else None
        if doubt is None:
            return None
        return all_of([doubt, opposite(self._exclude.doubt(request, context, operation))])

    def start(self, request: Request, context: EvaluationContext, operation: str) -> tuple[Pending, str] | None:
        """Also gives the reason why it is not certain that the rule applies. None if it does not."""
        doubt = self.doubt(request, context, operation)
        if doubt is None:
            return None
        matching = []
        for exception in self.exceptions:
            unsure = exception.match.doubt(request, context, operation)
            doubt = doubt or unsure or ""
            if unsure == "" and not exception.terms:
                exception.note_use(self._policy.name, context)
                return None
            if unsure == "":
                matching.append(exception)
        return self._pending(request, context, operation, matching), doubt

    def _pending(
        self, request: Request, context: EvaluationContext, operation: str, exceptions: list[PolicyException]
    ) -> Pending:
        found = self.cel.violations(request, context, operation) if self.cel else []
        if found is None:
            return lambda: None
        if self._check and not found:
            try:
                return self._check.ask(request, context, operation, exceptions)
            except EvaluationError as error:
                found = [Violation("error", str(error))]
        if not (self.written.get("preconditions") or exceptions):
            return lambda: found
        try:
            return partial(_if_it_applies, self._guard.ask(request, context, operation, exceptions), found)
        except EvaluationError as error:
            return partial(list, [Violation("error", str(error))])

    def reads(self, request: Request, unknown: Unknown, *, applies: bool) -> bool:
        if self.cel and self.cel.reads(request, unknown, applies=applies):
            return True
        return may_read((self._check or self._guard).text + self._terms, unknown)


def _preconditions_of(rule: Object, terms: str) -> Object:
    """A rule that fails where the given one applies. It keeps only the context that it may use."""
    used, context = json.dumps(rule.get("preconditions")) + terms, []
    for entry in reversed(rule.get("context") or ()):
        if entry["name"] in used:
            used += json.dumps(entry)
            context.append(entry)
    return rule | {"context": context[::-1], "validate": {"deny": {}}}


def _if_it_applies(guard: Pending, found: list[Violation]) -> list[Violation] | None:
    verdict = guard()
    return found if verdict and verdict[0].result == "fail" else verdict


@dataclass(frozen=True, eq=False, kw_only=True)
class ClusterPolicyRule(Rule):
    place: str
    """No other rule of the run has the same."""
    forms: tuple[RuleForm, ...]
    is_scored: bool
    """If not, a violation only warns, except in the namespaces that it is `enforced_in`."""
    enforced_in: tuple[str, ...]
    earlier: tuple[Rule, ...]
    """With `applyRules: One`: the rules that keep this one from running if they apply."""

    def prepare(self, requests: Sequence[Request], context: EvaluationContext) -> None:
        for request in requests:
            self._started(request, context)

    def violations(self, request: Request, context: EvaluationContext) -> list[Violation] | None:
        for rule in self.earlier:
            before = rule.violations(request, context)
            if before is not None and not any(one.result == "error" for one in before):
                return None
        verdicts = [(pending(), doubt) for pending, doubt in self._started(request, context)]
        has_applied = any(found is not None for found, _ in verdicts)
        if verdicts and (has_applied or self.place not in context.resolved):
            context.resolved[self.place] = has_applied
        violations = [self._reported(one, doubt, request) for found, doubt in verdicts for one in found or ()]
        return list(dict.fromkeys(violations)) if has_applied else None

    def reads(self, request: Request, unknown: Unknown, *, applies: bool) -> bool:
        started = request.memo.get(self.forms)
        forms = [form for form in self.forms if started and form.has_type(request.identity[:2])]
        return any(form.reads(request, unknown, applies=applies) for form in forms)

    def unmatched(self, context: EvaluationContext) -> Iterable[tuple[str, str]]:
        if context.resolved.get(self.place) is False:
            yield "matched nothing: its conditions or its lists left out every object that it selects", ""

    def _reported(self, violation: Violation, doubt: str, request: Request) -> Violation:
        if doubt:
            return Violation("error", doubt)
        blocks = self.is_scored or any(fits(one, request.identity.home) for one in self.enforced_in)
        return violation._replace(result="warn") if violation.result == "fail" and not blocks else violation

    def _started(self, request: Request, context: EvaluationContext) -> list[tuple[Pending, str]]:
        if self.forms not in request.memo:
            request.memo[self.forms] = list(self._start(request, context))
        started: list[tuple[Pending, str]] = request.memo[self.forms]
        return started

    def _start(self, request: Request, context: EvaluationContext) -> Iterator[tuple[Pending, str]]:
        # An object that is there would be refused if it could not be created again, or not be updated.
        operations = ("CREATE", "UPDATE") if request.is_audit else (request.operation,)
        for form in self.forms:
            for operation in operations:
                if started := form.start(request, context, operation):
                    yield started
                    if not (form.reads_operation or started[1]):
                        break
