"""Runs a ValidatingPolicy as Kyverno's CLI does: on objects as they are written, and with its exceptions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ....base.data import Object
from ....base.errors import EvaluationError
from ....cel.dialects import KYVERNO
from ....cel.expression import Expression
from ....cel.functions import CelError
from ...namespaces import own_namespace_doubt
from ...pods import POD_KEYS, Keys
from ...request import EvaluationContext, Request, Violation
from ..cel_common.expressions import ExpressionCompiler, conditions_hold
from ..cel_common.matching import resource_of
from ..cel_common.request_inputs import RequestInputs, written_view
from ..cel_common.runner import Case, Outcome, Runner, compile_spec
from .autogen import CONTROLLERS, controller_rules, moved_to_template


class CelException(NamedTuple):
    """A PolicyException of policies.kyverno.io."""

    name: str
    conditions: list[Expression]
    images: list[str]
    values: list[str]
    """With these or `images`, it exempts nothing by itself, and the policy reads them in `exceptions`."""
    spec: Object


class KyvernoRunner(Runner):
    stops_at_first_violation = True
    has_namespace_in_conditions = True
    sees_pods = True

    def __init__(self, name: str, spec: Object, exceptions: Sequence[CelException], namespace: str | None) -> None:
        """Only a NamespacedValidatingPolicy has a `namespace`."""
        self._spec, self._exceptions, self._namespace = spec, exceptions, namespace
        self._added_rules = controller_rules(spec)
        constraints = spec["matchConstraints"]
        constraints = constraints | {"resourceRules": [*constraints["resourceRules"], *self._added_rules]}
        compiled = compile_spec(spec, constraints, ExpressionCompiler(KYVERNO, takes_dyn=True))
        super().__init__(name, compiled, exemptions=[condition for one in exceptions for condition in one.conditions])
        self._for_templates: dict[Keys, KyvernoRunner] = {}

    def selects(self, request: Request, context: EvaluationContext) -> bool:
        return self._doubt(request, context) is not None

    def outcome(self, request: Request, context: EvaluationContext) -> Outcome:
        group_kind = request.identity.group_kind
        if not (self._added_rules and group_kind in CONTROLLERS.values()):
            return super().outcome(request, context)
        keys = POD_KEYS[group_kind]
        if keys not in self._for_templates:
            spec = moved_to_template(self._spec, keys) | {"matchConstraints": {"resourceRules": self._added_rules}}
            self._for_templates[keys] = KyvernoRunner(self.name, spec, self._exceptions, self._namespace)
        return self._for_templates[keys].outcome(request, context)

    def cases(self, request: Request, context: EvaluationContext, operation: str) -> Iterator[Case | Violation]:
        identity, doubt = request.identity, self._doubt(request, context)
        if doubt is None or not self.compiled.match.version(resource_of(identity[:2], context), identity, operation):
            return
        inputs = RequestInputs(request, context, operation, written_view)
        try:
            held = [one for one in self._exceptions if conditions_hold(one.conditions, inputs)]
        except (CelError, EvaluationError) as error:
            yield Violation("error", f"in a PolicyException: {error}")
            return
        for exception in held:
            context.note(self.name, exception.name, f"the PolicyException {exception.name} was applied")
        allowed = {
            "allowedImages": [image for one in held for image in one.images],
            "allowedValues": [value for one in held for value in one.values],
        }
        if not held or any(allowed.values()):
            yield Case(replace(inputs, exceptions=allowed), doubt=doubt)

    def _doubt(self, request: Request, context: EvaluationContext) -> str | None:
        labelled = [request.manifest.body, *filter(None, [request.old])]
        doubt = own_namespace_doubt(self._namespace, request, context)
        return self.compiled.match.doubt(labelled, request, context) if doubt == "" else doubt
