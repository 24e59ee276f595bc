"""Runs compiled policies over requests, and reports every finding, not just the first."""

from __future__ import annotations

from collections.abc import Iterable

from ..core.findings import Finding, Result, Verdict
from ..core.objects import Identity
from .conditions import Request
from .model import Policy, PolicySet, Rule
from .operators import EvaluationError
from .schema import API_VERSION, KIND


class Evaluation:
    def __init__(self, policies: PolicySet, requests: Iterable[Request]) -> None:
        self._policies = policies
        self.verdict = Verdict()
        self.selecting: set[str] = set()
        """The policies that selected an object."""
        self.applied: set[str] = set()
        """Those of them that had a rule for its operation."""
        for request in requests:
            self.verdict.resources += 1
            identity = request.manifest.identity
            for policy in policies.selecting(identity, request.manifest.body):
                self.selecting.add(policy.name)
                for rule in policy.rules:
                    if request.operation in rule.operations:
                        self.applied.add(policy.name)
                        self._run(policy, rule, request, identity)

    def idle_warnings(self) -> list[Finding]:
        """One for each policy that matched nothing. They mean something only for a whole run."""
        return [self._idle(policy) for policy in self._policies if policy.name not in self.applied]

    def _run(self, policy: Policy, rule: Rule, request: Request, identity: Identity) -> None:
        passed = True
        for check in rule.checks:
            result: Result
            try:
                result, message = "fail", check.rejection(request)
            except EvaluationError as error:
                result, message = "error", str(error)
            if message is None:
                continue
            passed = False
            self.verdict.findings.append(
                Finding(
                    result=result,
                    policy=policy.name,
                    rule=rule.name,
                    severity=rule.severity,
                    message=message,
                    resource=identity,
                    source=request.manifest.source,
                    path=check.pointer,
                    title=rule.title,
                    remedy=rule.remedy if result == "fail" else "",
                )
            )
        self.verdict.passes += passed

    def _idle(self, policy: Policy) -> Finding:
        reason = "no rule targets the operation" if policy.name in self.selecting else "it selects none of the objects"
        resource = Identity(API_VERSION, KIND, "", policy.name)
        return Finding("warn", policy.name, "*", "info", f"matched nothing: {reason}", resource, policy.source)
