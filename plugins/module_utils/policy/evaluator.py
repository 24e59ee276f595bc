"""Runs compiled policies over requests, and reports every finding, not just the first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import islice

from ..core.findings import Finding, Verdict
from ..core.secrets import scrubbed
from ..schema.built_in import ApiType
from ..schema.registry import Schemas
from .lint.run import lint
from .model import Policy, PolicySet, Rule
from .pods import POD_KEYS, template_keys
from .programs import Program
from .request import Objection, Outside, Request

_REQUESTS_HELD = 1000
"""Programs run on many objects at once. This bounds how many wait for that."""
_MESSAGE_LENGTH = 1000

_Waiting = dict[tuple[Policy, Rule, Program], list[tuple[Request, list[Objection]]]]


class Evaluation:
    def __init__(self, policies: PolicySet, outside: Outside) -> None:
        self._policies = policies
        self._outside = outside
        self.verdict = Verdict()
        self.selecting: set[str] = set()
        """The policies that selected an object."""
        self.ran: set[tuple[str, str]] = set()
        """Each policy and rule that judged an object."""
        self.types: set[ApiType] = set()
        """Those of all the objects, selected or not."""
        self._rules_to_run = cache(self._choose_rules)

    def judge(self, requests: Iterable[Request], among: PolicySet | None = None) -> None:
        """If `requests` raises, those that it had given are still judged."""
        remaining = iter(requests)
        while True:
            before = self.verdict.resources
            waiting: _Waiting = defaultdict(list)
            try:
                for request in islice(remaining, _REQUESTS_HELD):
                    self._run_templates(request, among or self._policies, waiting)
            finally:
                self._run_programs(waiting)
            if self.verdict.resources == before:
                return

    @property
    def schemas(self) -> Schemas:
        return self._outside.schemas

    def warnings(self, *, unmatched: bool = True) -> Iterator[Finding]:
        """Findings about the policies themselves. What went `unmatched` means something only for a whole run."""
        applied = {policy for policy, _ in self.ran}
        objecting = {(finding.policy, finding.rule) for finding in self.verdict.findings}
        problems = lint(self._policies, self._outside.schemas, self.types)
        yield from problems
        objecting.update((finding.policy, finding.rule) for finding in problems if finding.blocks)
        for policy in self._policies if unmatched else ():
            if policy.name not in applied:
                reason = "no rule applies" if policy.name in self.selecting else "it selects none of the objects"
                yield policy.warning(None, "info", f"matched nothing: {reason}")
            for rule in policy.rules:
                for reference in rule.deciding_references:
                    if self._outside.resolved.get(reference) is False and (policy.name, rule.name) not in objecting:
                        message = (
                            f"no object has {reference.path.pointer}; if that is as it should be, set optional: true"
                        )
                        yield policy.warning(rule, "low", message, reference.path.pointer)

    def _run_templates(self, request: Request, policies: PolicySet, waiting: _Waiting) -> None:
        self.verdict.resources += 1
        identity = request.manifest.identity
        api_type, is_workload = identity[:2], identity.group_kind in POD_KEYS
        self.types.add(api_type)
        for policy in policies.selecting(identity, request.manifest.body):
            if policy.reads_pod and not is_workload:
                request = replace(request, template_keys=template_keys(api_type, self._outside.schemas))
            for rule in self._rules_to_run(policy, request.operation, request.pod_keys is not None):
                found = rule.template.objections(request, self._outside) if rule.template else []
                if rule.program:
                    waiting[policy, rule, rule.program].append((request, found))
                elif found:
                    self._record(policy, rule, request, found)
                else:
                    self.verdict.passes += 1

    def _choose_rules(self, policy: Policy, operation: str, has_pod: bool) -> list[Rule]:
        # Where a selector asks for a kind with no pod, the rule runs and says that it cannot find one.
        fitting = [rule for rule in policy.rules if has_pod or policy.selectors or not rule.reads_pod]
        if fitting:
            self.selecting.add(policy.name)
        chosen = [rule for rule in fitting if operation in rule.operations]
        self.ran.update((policy.name, rule.name) for rule in chosen)
        return chosen

    def _run_programs(self, waiting: _Waiting) -> None:
        for (policy, rule, program), entries in waiting.items():
            objections = program.objections([request for request, _ in entries], self._outside)
            for (request, found), objection in zip(entries, objections, strict=True):
                self._record(policy, rule, request, [*found, objection] if objection else found)

    def _record(self, policy: Policy, rule: Rule, request: Request, objections: list[Objection]) -> None:
        self.verdict.passes += not objections
        for result, message, path, as_authored in objections:
            # Blanking a short value out of a fixed text would only spell it out.
            may_quote = (rule.program or rule.looks_outside) and not as_authored
            said = scrubbed(message, request.manifest.body, request.old)[:_MESSAGE_LENGTH] if may_quote else message
            self.verdict.findings.append(
                Finding(
                    result=result,
                    policy=policy.name,
                    rule=rule.name,
                    severity=rule.severity,
                    message=said,
                    resource=request.manifest.identity,
                    source=request.manifest.source,
                    path=path,
                    title=rule.title,
                    remedy=rule.remedy if result == "fail" else "",
                    rule_digest=rule.digest,
                )
            )
