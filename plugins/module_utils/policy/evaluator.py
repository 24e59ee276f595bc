"""Runs compiled policies over requests, and reports every finding, not just the first."""

from __future__ import annotations

import hashlib
import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

from ..base.data import Object, dig
from ..base.findings import Finding, Verdict
from ..kube.controllers import CONTROLLERS, MADE, descendants
from ..kube.field_details import described
from ..kube.schemas.built_in import ApiType, lifetimes
from ..kube.schemas.registry import Schemas
from .lint.linter import lint
from .model import Policy, PolicySet, Rule
from .pod_schemas import pods_when_compiled
from .pods import POD_KEYS, borrows_pod
from .request import EvaluationContext, Request, Violation
from .unknown_values import with_doubts

_REQUESTS_HELD, _REQUESTS_HELD_FOR_PROGRAMS = 50, 1000
"""Each batch costs a program a process. Other rules are quicker on few objects, which stay in the CPU's cache."""
_POD_SPECS_REMEMBERED = 2048

_Chosen = tuple[Policy, list[Rule], str]
"""The rules of a policy that are to run on a request, and why it is not certain that the policy selects it."""
Sift = Callable[[Object, list[Finding]], list[Finding]]
"""Gives what is to be reported of one object's findings."""


class EvaluatedPart(NamedTuple):
    """All that an `Evaluation` has learned from some requests, as plain data."""

    verdict: Verdict
    selecting: set[str]
    has_applied: bool
    ran: set[tuple[str, str]]
    types: set[ApiType]
    resolved: dict[str, bool]
    notes: dict[tuple[str, str], str]


class Evaluation:
    def __init__(self, policies: PolicySet, context: EvaluationContext, sift: Sift | None = None) -> None:
        self._sift = sift
        self._policies = policies
        self._context = context
        self.verdict = Verdict()
        self.selecting: set[str] = set()
        """The policies that selected an object."""
        self.has_applied = False
        """Some rule was about an object and its operation, even if a match condition then let the object go."""
        self.ran: set[tuple[str, str]] = set()
        """Each policy and rule that evaluated an object."""
        self.types: set[ApiType] = set()
        """Those of all the objects, selected or not."""
        self._rules_to_run = cache(self._choose_rules)
        self._passed_by = _no_passes()

    def evaluate(self, requests: Iterable[Request], among: PolicySet | None = None) -> None:
        """If `requests` raises, those that it had given are still evaluated."""
        remaining, policies = iter(requests), among or self._policies
        held = _REQUESTS_HELD_FOR_PROGRAMS if any(one.runs_in_batches for one in policies) else _REQUESTS_HELD
        while True:
            batch: list[tuple[Request, list[_Chosen]]] = []
            try:
                for request in islice(remaining, held):
                    batch.append(self._select(request, policies))
            finally:
                self._run(batch)
            if not batch:
                return

    def apart(self, requests: Iterable[Request]) -> EvaluatedPart:
        """Evaluates them, perhaps in another process. They count here once the result is given to `add`."""
        context = replace(self._context, resolved={}, notes={})
        part = Evaluation(self._policies, context, self._sift)
        part._passed_by = self._passed_by
        part.evaluate(requests)
        learned = part.verdict, part.selecting, part.has_applied, part.ran, part.types
        return EvaluatedPart(*learned, context.resolved, context.notes)

    def forget_passes(self) -> None:
        """A rule that is spared a known pod spec records nothing of its paths, so parts depend on those before them."""
        self._passed_by = _no_passes()

    def add(self, part: EvaluatedPart) -> None:
        self.verdict.add(part.verdict)
        self.selecting |= part.selecting
        self.has_applied |= part.has_applied
        self.ran |= part.ran
        self.types |= part.types
        resolved = self._context.resolved
        resolved.update({key: is_found or resolved.get(key, False) for key, is_found in part.resolved.items()})
        for subject, note in part.notes.items():
            self._context.note(*subject, note)

    @property
    def schemas(self) -> Schemas:
        return self._context.schemas

    def warnings(self, *, unmatched: bool = True) -> Iterator[Finding]:
        """Findings about the policies themselves. What went `unmatched` means something only for a whole run."""
        applied = {policy for policy, _ in self.ran}
        violated = {(finding.policy, finding.rule) for finding in self.verdict.findings}
        problems = lint(self._policies, self._context.schemas, self.types)
        yield from problems
        violated.update((finding.policy, finding.rule) for finding in problems if finding.blocks)
        by_name = {policy.name: policy for policy in self._policies}
        for (name, _), note in sorted(self._context.notes.items()):
            yield by_name[name].warning(None, "low", note)
        if not unmatched:
            return
        for policy in self._policies:
            if policy.rules and policy.name not in applied:
                reason = "no rule applies" if policy.name in self.selecting else "it selects none of the objects"
                yield policy.warning(None, "info", f"matched nothing: {reason}")
            for rule in policy.rules:
                if (policy.name, rule.name) not in violated:
                    yield from (policy.warning(rule, "low", *reason) for reason in rule.unmatched(self._context))

    def unseen_pods(self) -> set[tuple[str, str]]:
        """For a run on what users write. It cannot tell whether the Pods of these workloads need their waivers."""
        return {
            (policy.name, kind)
            for policy in self._policies
            for kind, controller in CONTROLLERS.items()
            if not self._is_about(policy, (controller.api_version, kind))
            and any(self._is_about(policy, (MADE[made], made)) for made, _ in descendants(kind))
        }

    def _is_about(self, policy: Policy, api_type: ApiType) -> bool:
        if policy.selectors:
            return any(selector.api_type == api_type for selector in policy.selectors)
        return policy.audits(api_type, self._context)

    def _select(self, request: Request, policies: PolicySet) -> tuple[Request, list[_Chosen]]:
        self.verdict.resources += 1
        api_type = request.identity[:2]
        self.types.add(api_type)
        context = self._context
        selecting = list(policies.selecting(request, context))
        sees_less = context.as_compiled and request.identity.group_kind not in POD_KEYS
        if sees_less and any(policy.reads_pod for policy, _ in selecting):
            request = replace(request, pods_shown=pods_when_compiled(request.manifest.body, context.schemas))
        chosen = []
        for policy, doubt in selecting:
            about_pods = policy.reads_pod and (bool(request.pods) or _must_have_pod(policy, request))
            chosen.append((policy, self._rules_to_run(policy, request.operation, about_pods, True), doubt))
        if api_type not in lifetimes() and not context.as_compiled:
            for policy, doubt in policies.covering(request, context):
                chosen.append((policy, self._rules_to_run(policy, request.operation, True, False), doubt))
        return request, chosen

    def _choose_rules(self, policy: Policy, operation: str, about_pods: bool, others: bool) -> list[Rule]:
        fitting = [rule for rule in policy.rules if (about_pods if rule.reads_pod else others)]
        if fitting:
            self.selecting.add(policy.name)
        chosen = [rule for rule in fitting if operation in rule.operations]
        if chosen:
            self.has_applied = True
            self.verdict.policies.add(policy.name)
            self.verdict.policy_digests[policy.name] = policy.digest
        return chosen

    def _run(self, batch: list[tuple[Request, list[_Chosen]]]) -> None:
        by_rule: dict[Rule, list[Request]] = defaultdict(list)
        for request, chosen in batch:
            for _, rules, _ in chosen:
                for rule in rules:
                    by_rule[rule].append(request)
        for rule, requests in by_rule.items():
            rule.prepare(requests, self._context)
        findings = self.verdict.findings
        for request, chosen in batch:
            first = len(findings)
            passed = self._passed_before(request, chosen)
            for policy, rules, doubt in chosen:
                self._run_rules(policy, rules, request, doubt, passed)
            if self._sift and len(findings) > first:
                findings[first:] = self._sift(request.manifest.body, findings[first:])
            request.memo.clear()

    def _passed_before(self, request: Request, chosen: list[_Chosen]) -> set[Rule]:
        """The rules that an object of this kind has passed with the same pod spec. Violations name their object."""
        if not any(rule.reads_only_pod_spec for _, rules, _ in chosen for rule in rules):
            return set()
        spec = request.pod and dig(request.pod.value, "spec")
        if not spec or request.identity.group_kind not in POD_KEYS or request.manifest.unknowns:
            return set()
        # Unlike ==, a pickle tells true from 1.
        return self._passed_by((request.identity[:2], hashlib.sha256(pickle.dumps(spec)).digest()))

    def _run_rules(self, policy: Policy, rules: list[Rule], request: Request, doubt: str, passed: set[Rule]) -> None:
        for rule in rules:
            found = [] if rule in passed else rule.violations(request, self._context)
            if unknowns := request.manifest.unknowns:
                read = [one for one in unknowns if rule.reads(request, one, applies=found is not None)]
                found = with_doubts(found or (), read) if read else found
            if found is None:
                continue
            if found and all(one.is_unreached for one in found):
                earlier = self.verdict.findings[-1]
                behind = (*earlier.behind, *(_finding(policy, rule, request, one) for one in found))
                self.verdict.findings[-1] = replace(earlier, behind=behind)
                continue
            self.ran.add((policy.name, rule.name))
            if not found:
                self.verdict.passes += 1
                if rule.reads_only_pod_spec:
                    passed.add(rule)
            for violation in found:
                reported = violation._replace(result="error", message=doubt) if doubt else violation
                self.verdict.findings.append(_finding(policy, rule, request, reported))


def _finding(policy: Policy, rule: Rule, request: Request, violation: Violation) -> Finding:
    finding = Finding(
        result=violation.result,
        policy=policy.name,
        rule=rule.name,
        severity=rule.severity,
        message=violation.message,
        resource=request.identity,
        source=request.manifest.source,
        path=violation.path,
        title=rule.title,
        remedy=rule.remedy if violation.result == "fail" else "",
        rule_digest=rule.digest,
        is_in_object=violation.is_in_object,
    )
    if violation.is_in_object:
        finding = described(finding, request.manifest.body, with_value=violation.result == "fail")
    return finding


def _no_passes() -> Callable[[object], set[Rule]]:
    return lru_cache(_POD_SPECS_REMEMBERED)(lambda pod_spec: set())


def _must_have_pod(policy: Policy, request: Request) -> bool:
    """Where a selector asks for a kind with no pod, the rule runs and says that it cannot find one."""
    return bool(policy.selectors) and not borrows_pod(request.manifest.body)
