"""The parts of a ClusterPolicy that are written in CEL. They run on our own engine."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from ....base.data import Object
from ....base.errors import EvaluationError
from ....base.findings import Result
from ....base.objects import Unknown
from ....cel.dialects import NATIVE, NATIVE_WITH_PARAMS
from ....cel.functions import CelError
from ....kube.schemas.built_in import ApiType
from ....kube.schemas.registry import Schemas
from ...lint.problem import Problem
from ...request import EvaluationContext, Request, Violation
from ..cel_common.expressions import ExpressionCompiler
from ..cel_common.lint import ExpressionLint
from ..cel_common.request_inputs import RequestInputs, written_view
from ..cel_common.runner import Case, Runner, compile_spec
from ..cel_common.unknown_values import is_read_by
from ..validating_admission.runner import find_params


class ClusterPolicyCel(Runner):
    stops_at_first_violation = True

    def __init__(self, rule: Object, place: str, policy_conditions: Sequence[Object]) -> None:
        """The `policy_conditions` are those of its webhook. A rule that is not in CEL has only them."""
        cel, message = rule["validate"].get("cel") or {}, rule["validate"].get("message")
        expressions = cel.get("expressions") or [{"expression": "true"}]
        spec = cel | {
            "matchConditions": cel and rule.get("celPreconditions"),
            "validations": [one | {"message": one.get("message") or message} for one in expressions],
        }
        places = {"matchConditions": f"{place}.celPreconditions", "validations": f"{place}.validate.cel.expressions"}
        compiler = ExpressionCompiler(NATIVE_WITH_PARAMS if cel.get("paramKind") else NATIVE, takes_dyn=False)
        shared = compiler.conditions(policy_conditions, "spec.webhookConfiguration.matchConditions")
        compiled = compile_spec(spec, {}, compiler, lambda name: places.get(name, f"{place}.validate.cel.{name}"))
        super().__init__(rule["name"], compiled._replace(conditions=[*shared, *compiled.conditions]))
        kind, self._reference = cel.get("paramKind"), cel.get("paramRef") or {}
        self.param_type = (kind["apiVersion"], kind["kind"]) if kind else None

    def selects(self, request: Request, context: EvaluationContext) -> bool:
        return True

    def cases(self, request: Request, context: EvaluationContext, operation: str) -> Iterator[Case | Violation]:
        params: Sequence[Object | None] = [None]
        if self.param_type:
            try:
                params = find_params(self.param_type, self._reference, (), request.identity.home, context)
            except (CelError, EvaluationError) as error:
                yield Violation("error", f"params: {error}")
                return
        yield from (Case(RequestInputs(request, context, operation, written_view, params=one)) for one in params)

    def violations(self, request: Request, context: EvaluationContext, operation: str) -> list[Violation] | None:
        outcome = self.outcome_of(self.cases(request, context, operation))
        return [one for found in outcome.values() for one in found if not one.is_unreached] if outcome else None

    def failure(self, error: Exception, result: Result, doubt: str, context: EvaluationContext) -> list[Violation]:
        """In a ClusterPolicy, Kyverno takes an expression that fails for one that is false."""
        return [Violation("error" if isinstance(error, EvaluationError) else "fail", str(error))]

    def reads(self, request: Request, unknown: Unknown, *, applies: bool) -> bool:
        own = [one.expression for one in self.compiled.validations if applies]
        return is_read_by([*self.conditions, *own], request, unknown)

    def problems(
        self, types: list[ApiType] | None, schemas: Schemas, at_hand: Collection[ApiType]
    ) -> Iterator[Problem]:
        of_variables = {"object": types, "params": [self.param_type] if self.param_type else None}
        return ExpressionLint(self.compiled.expressions, of_variables, schemas, at_hand).problems()
