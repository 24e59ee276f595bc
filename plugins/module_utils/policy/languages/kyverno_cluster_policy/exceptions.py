"""A PolicyException of kyverno.io."""

from __future__ import annotations

from collections.abc import Iterator

from ....base.objects import Manifest
from ...request import EvaluationContext
from .matching import Selection, fits


class PolicyException:
    def __init__(self, manifest: Manifest) -> None:
        self.spec = spec = manifest.body["spec"]
        self._name = manifest.identity.qualified_name
        self._targets = spec["exceptions"]
        self.policy_names = {one["policyName"] for one in self._targets}
        self.match = Selection(spec["match"], exempts=True, of_exception=True)
        self.terms = {name: spec[name] for name in ("conditions", "podSecurity") if spec.get(name)}
        """What only the program can decide. With none, it holds wherever it matches."""

    def is_for(self, policy_name: str, rule_name: str) -> bool:
        patterns = (name for one in self._targets if one["policyName"] == policy_name for name in one["ruleNames"])
        return any(fits(pattern, rule_name) for pattern in patterns)

    def surprises(self) -> Iterator[str]:
        yield from (
            f"the PolicyException {self._name} {said}" for one in self.match.filters for said in one.passed_over()
        )

    def note_use(self, policy_name: str, context: EvaluationContext) -> None:
        context.note(policy_name, self._name, f"the PolicyException {self._name} was applied")
