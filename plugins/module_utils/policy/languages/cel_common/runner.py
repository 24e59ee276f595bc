"""Runs the match conditions, validations and audit annotations of a policy on one request."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from ....base.data import Object
from ....base.errors import EvaluationError, refuse
from ....base.findings import Result
from ....cel.expression import Conjunction, Expression
from ....cel.functions import CelError
from ....cel.selected_fields import object_fields
from ....kube.schemas.built_in import ApiType
from ....kube.schemas.field_types import FieldType
from ...namespaces import needs_namespace
from ...request import EvaluationContext, Request, Violation
from .expressions import ExpressionCompiler, Validation, all_hold, conditions_hold, holds, value_of
from .matching import Match, api_version_of
from .request_inputs import RequestInputs

Outcome = dict[int, list[Violation]]
"""For each validation that had a say, by its index."""


class CompiledSpec(NamedTuple):
    match: Match
    conditions: list[Expression]
    validations: list[Validation]
    annotations: list[Expression]
    expressions: Mapping[str, Expression]
    """All of them, the variables too, by the field that holds each."""


def compile_spec(
    spec: Object, constraints: Object, compiler: ExpressionCompiler, place: Callable[[str], str] = "spec.{}".format
) -> CompiledSpec:
    """`place` says where the document has each field of `spec`."""

    def listed(name: str) -> Iterator[tuple[Object, str]]:
        return ((one, f"{place(name)}[{index}]") for index, one in enumerate(spec.get(name) or ()))

    for one, field in listed("variables"):
        compiler.variables[one["name"]] = compiler.compile(one["expression"], f"{field}.expression")
    conditions = compiler.conditions(spec.get("matchConditions"), place("matchConditions"))
    validations = [compiler.validation(one, field) for one, field in listed("validations")]
    annotations = [
        compiler.compile(one["valueExpression"], f"{field}.valueExpression", "string", "null")
        for one, field in listed("auditAnnotations")
    ]
    refuse(compiler.problems)
    return CompiledSpec(Match(constraints), conditions, validations, annotations, expressions=compiler.compiled)


class Case(NamedTuple):
    """One run of a policy on a request: under one binding, and with one of its params."""

    inputs: RequestInputs
    result: Result = "fail"
    """Of a violation."""
    doubt: str = ""
    """Why it is not certain that the policy applies."""


class Runner(ABC):
    """Runs a policy as its own engine would. A subclass says what a request is matched against."""

    stops_at_first_violation = False
    has_namespace_in_conditions = False
    sees_pods = False
    """Whether a workload may be shown to it as its pod."""
    param_type: ApiType | None = None

    def __init__(
        self, name: str, compiled: CompiledSpec, *, ignores_errors: bool = False, exemptions: Sequence[Expression] = ()
    ) -> None:
        """`exemptions` are conditions in other documents, which can also keep the policy from applying."""
        self.conditions = [*compiled.conditions, *exemptions]
        self._expressions = [*compiled.expressions.values(), *exemptions]
        self.name = name
        self.compiled = compiled
        self._ignores_errors = ignores_errors
        self._conjunction = Conjunction([one.expression for one in compiled.validations])
        self.names = frozenset(name for one in self._expressions for name in one.names)
        self.matches = [compiled.match]

    @property
    def looks_up_objects(self) -> bool:
        is_read = "namespaceObject" in self.names or any(one.looks_up for one in self._expressions)
        return (
            is_read or bool(self.param_type) or any(needs_namespace(match.namespace_labels) for match in self.matches)
        )

    @abstractmethod
    def selects(self, request: Request, context: EvaluationContext) -> bool:
        """For any operation."""

    @abstractmethod
    def cases(self, request: Request, context: EvaluationContext, operation: str) -> Iterator[Case | Violation]:
        """A violation stands for a case that could not be set up."""

    def outcome(self, request: Request, context: EvaluationContext) -> Outcome:
        """Worked out at the first rule, for all of them."""
        outcome: Outcome | None = request.memo.get(self)
        if outcome is None:
            outcome = request.memo[self] = self.outcome_of(self._cases(request, context))
        return outcome

    def outcome_of(self, cases: Iterable[Case | Violation]) -> Outcome:
        outcome: Outcome = {}
        for case in cases:
            found = {0: [case]} if isinstance(case, Violation) else self._run(case)
            for index, violations in found.items():
                known = outcome.get(index, [])
                outcome[index] = _distinct(known + violations) if violations else known
        return outcome

    def _cases(self, request: Request, context: EvaluationContext) -> list[Case | Violation]:
        if not request.is_audit:
            return list(self.cases(request, context, request.operation))
        # An object that is there would be refused if it could not be created again, or not be updated.
        created, updated = (list(self.cases(request, context, operation)) for operation in ("CREATE", "UPDATE"))
        if self.names.isdisjoint(("oldObject", "request", "authorizer")):
            seen = list(map(_without_operation, created))
            updated = [one for one in updated if _without_operation(one) not in seen]
        return created + updated

    def _run(self, case: Case) -> Outcome:
        inputs = case.inputs
        if self.compiled.conditions or inputs.version:
            try:
                self._require_conversion(inputs)
                shown = replace(inputs, has_namespace=self.has_namespace_in_conditions)
                if not conditions_hold(self.compiled.conditions, shown):
                    return {}
            except (CelError, EvaluationError) as error:
                return {0: self.failure(error, case.result, case.doubt, inputs.context)}
        outcome = self._validate(case)
        for annotation in self.compiled.annotations:
            found = outcome.setdefault(0, [])
            try:
                value_of(annotation, inputs)
            except (CelError, EvaluationError) as error:
                found += self.failure(error, "fail", case.doubt, inputs.context)
        return outcome

    def _validate(self, case: Case) -> Outcome:
        inputs = case.inputs
        if all_hold(self._conjunction, inputs):
            return {index: [] for index in range(len(self.compiled.validations))}
        outcome: Outcome = {}
        is_refused = False
        for index, validation in enumerate(self.compiled.validations):
            try:
                outcome[index] = [] if holds(validation.expression, inputs) else [_violation(validation, case)]
                is_refused = is_refused or bool(outcome[index])
            except (CelError, EvaluationError) as error:
                is_unreached = is_refused and self.stops_at_first_violation
                failures = self.failure(error, case.result, case.doubt, inputs.context)
                outcome[index] = [one._replace(is_unreached=is_unreached) for one in failures]
        return outcome

    def _require_conversion(self, inputs: RequestInputs) -> None:
        """Only a cluster can convert an object. It can stand for another version if both have the fields read."""
        identity, schemas = inputs.request.identity, inputs.context.schemas
        wanted = api_version_of(identity.group_kind[0], inputs.version)
        given, other = schemas.of(identity[:2]), inputs.version and schemas.of((wanted, identity.kind))
        if given and other and any(_type_at(given, keys) != _type_at(other, keys) for keys in self._object_fields):
            raise EvaluationError(f"the policy reads it as {wanted}, to which only a cluster can convert it")

    @cached_property
    def _object_fields(self) -> set[tuple[str | None, ...]]:
        return object_fields(self.compiled.expressions.values())

    def failure(self, error: Exception, result: Result, doubt: str, context: EvaluationContext) -> list[Violation]:
        """`failurePolicy` is about the errors that the API server has too. What we cannot know is always an error."""
        if isinstance(error, EvaluationError):
            return [Violation("error", str(error))]
        if self._ignores_errors:
            note = f"failurePolicy is Ignore, so an object passed in spite of this: {error}"
            context.note(self.name, "ignored", note)
            return []
        return [Violation("warn" if result == "warn" else "error", doubt or str(error))]


def _without_operation(case: Case | Violation) -> object:
    return case if isinstance(case, Violation) else (case.inputs.params, case.inputs.version, case.result, case.doubt)


def _type_at(schema: FieldType | None, keys: tuple[str | None, ...]) -> str | None:
    for key in keys:
        schema = schema and (schema.values if key is None else schema.child(key))
    return schema.type if schema else None


def _violation(validation: Validation, case: Case) -> Violation:
    if case.doubt:
        return Violation("error", case.doubt)
    return Violation(case.result, validation.computed_message(case.inputs) or validation.message)


def _distinct(violations: list[Violation]) -> list[Violation]:
    """One binding may warn of what another denies."""
    blocking = {one.message for one in violations if one.result != "warn"}
    return [one for one in dict.fromkeys(violations) if one.result != "warn" or one.message not in blocking]
