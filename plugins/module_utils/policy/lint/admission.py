"""Checks native and Kyverno policies, and the `cel` of our own rules, against the kinds that they select."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import cast

from ...core.data import dig
from ...core.findings import Finding
from ...schema.built_in import ApiType
from ...schema.registry import Schemas
from ..admission.own_rule import CelCheck
from ..admission.policy import AdmissionPolicy
from ..model import Policy
from ..schema import NATIVE_POLICY_KIND
from .expressions import ExpressionLint, in_cel_terms
from .problem import Problem
from .resource_rules import matched_types, rule_problems
from .selectors import type_problem

OPTIONAL_ANNOTATION = "bulwark.k8s/optional"


def cel_problems(
    check: CelCheck, selected: Sequence[ApiType] | None, schemas: Schemas, at_hand: Collection[ApiType]
) -> Iterator[Problem]:
    for problem in ExpressionLint(check.expressions, {"object": selected}, schemas, at_hand).problems():
        yield problem._replace(message=in_cel_terms(problem.message, has_pod=True))


def admission_findings(loaded: Policy, schemas: Schemas, at_hand: Collection[ApiType]) -> Iterator[Finding]:
    policy = cast(AdmissionPolicy, loaded)
    if policy.body["kind"] == NATIVE_POLICY_KIND[1] and not policy.bindings:
        yield policy.warning(None, "info", "has no binding, so it was run as if one denied; a cluster would not run it")
    found = [(policy, problem) for problem in _policy_problems(policy, schemas, at_hand)]
    for binding in policy.bindings:
        problems = rule_problems(
            binding.body["spec"].get("matchResources") or {}, "/spec/matchResources", schemas, at_hand
        )
        found += [(replace(policy, body=binding.body, source=binding.source), problem) for problem in problems]
    is_optional = dig(policy.body, "metadata", "annotations", OPTIONAL_ANNOTATION) == "true"
    for holder, (place, message, is_certain) in found:
        rule = policy.rules[int(place.split("/")[3])] if place.startswith("/spec/validations/") else None
        if is_certain:
            yield replace(holder.warning(rule, "high", message, place), result="error")
        elif not is_optional:
            advice = f'If that is as you mean it, annotate the policy with {OPTIONAL_ANNOTATION}: "true"'
            yield holder.warning(rule, "medium", f"{message}{'' if message.endswith('?') else '.'} {advice}", place)


def _policy_problems(policy: AdmissionPolicy, schemas: Schemas, at_hand: Collection[ApiType]) -> Iterator[Problem]:
    constraints, param_type = policy.body["spec"]["matchConstraints"], policy.param_type
    yield from rule_problems(constraints, "/spec/matchConstraints", schemas, at_hand)
    if param_type and (problem := type_problem(param_type, schemas, [one.identity[:2] for one in policy.params])):
        yield problem._replace(place=f"/spec/paramKind{problem.place}")
    types = {"object": matched_types(constraints, schemas, at_hand), "params": [param_type] if param_type else None}
    for problem in ExpressionLint(policy.runner.compiled.expressions, types, schemas, at_hand).problems():
        yield problem._replace(message=in_cel_terms(problem.message, has_pod=False))
