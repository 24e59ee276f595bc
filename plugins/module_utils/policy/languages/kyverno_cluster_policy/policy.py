"""Kyverno's ClusterPolicy and Policy, and how they are read with their PolicyExceptions."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ....base.data import Object, dig, one_or_many, without_nulls
from ....base.errors import InputError, refuse
from ....base.findings import SEVERITIES, Finding
from ....base.objects import Manifest
from ....kube.schemas.built_in import ApiType
from ....kube.schemas.registry import Schemas
from ....manifests.warnings import warn
from ...compile.dialect import UnsupportedError
from ...engines.kyverno import kyverno_program
from ...model import Policy, PolicyLoader, Rule, digest_of
from ...namespaces import own_namespace_doubt
from ...policy_kinds import CLUSTER_POLICY_EXCEPTION_KIND, CLUSTER_POLICY_KINDS
from ...request import CueEngine, Engines, EvaluationContext, Request
from .autogen import controllers_of, generated_rules
from .exceptions import PolicyException
from .lint import lint_policy
from .matching import fits
from .rules import ClusterPolicyRule, PolicySetting, RuleForm
from .shape import EXCEPTION, POLICY

if TYPE_CHECKING:
    from ...compile.output import Builder, Settings

_SILENT_ON_DELETE = ("pattern", "anyPattern", "podSecurity")


@dataclass(frozen=True, eq=False, kw_only=True)
class ClusterPolicy(Policy):
    namespace: str | None
    forms: tuple[RuleForm, ...]

    @cached_property
    def _forms_by_type(self) -> dict[ApiType, list[RuleForm]]:
        return {}

    def missing_program(self, engines: Engines) -> str | None:
        return kyverno_program(engines.program_seconds).missing() if self.runs_in_batches else None

    def selection_doubt(self, request: Request, context: EvaluationContext) -> str | None:
        forms = self._forms_for(request.identity[:2])
        asked = ((form, operation) for form in forms for operation in form.match.operations)
        if all(form.doubt(request, context, operation) is None for form, operation in asked):
            return None
        return own_namespace_doubt(self.namespace, request, context)

    def audits_group(self, group: str) -> bool:
        return any(fits(kind.group, group) for form in self.forms for one in form.match.filters for kind in one.kinds)

    def audits(self, api_type: ApiType, context: EvaluationContext) -> bool:
        return bool(self._forms_for(api_type))

    def lint(self, schemas: Schemas, at_hand: Collection[ApiType]) -> Iterator[Finding]:
        return lint_policy(self, schemas, at_hand)

    def builder(self, settings: Settings) -> Builder[Any]:
        raise UnsupportedError(f"only Kyverno runs a {self.body['kind']}; apply it as a manifest where Kyverno is")

    def _forms_for(self, api_type: ApiType) -> list[RuleForm]:
        if api_type not in self._forms_by_type:
            self._forms_by_type[api_type] = [form for form in self.forms if form.has_type(api_type)]
        return self._forms_by_type[api_type]


class ClusterPolicyLoader(PolicyLoader):
    def __init__(self, given: Sequence[Manifest], cue: CueEngine) -> None:
        self._names = {self.name_of(one) for one in given if one.group_kind in CLUSTER_POLICY_KINDS}
        self._exceptions: list[PolicyException] = []

    def name_of(self, manifest: Manifest) -> str:
        """As in Kyverno, a Policy's name starts with its namespace."""
        return manifest.identity.qualified_name if manifest.identity.kind == "Policy" else manifest.identity.name

    def attach(self, manifest: Manifest) -> list[str] | None:
        if manifest.group_kind != CLUSTER_POLICY_EXCEPTION_KIND:
            return None
        if problems := list(EXCEPTION(manifest.body, "")):
            return problems
        self._exceptions.append(PolicyException(manifest))
        if self._names.isdisjoint(self._exceptions[-1].policy_names):
            warn("unused-exception", "names none of the policies that are given", manifest.source, manifest.identity)
        return []

    def load(self, manifest: Manifest) -> ClusterPolicy:
        body = manifest.body
        refuse(POLICY(body, ""))
        setting = PolicySetting(
            name=self.name_of(manifest),
            namespace=manifest.identity.namespace if body["kind"] == "Policy" else None,
            conditions=dig(body, "spec", "webhookConfiguration", "matchConditions") or (),
            exceptions=self._exceptions,
        )
        rules: list[ClusterPolicyRule] = []
        for index, written in enumerate(body["spec"]["rules"]):
            if written.get("validate"):
                rules.append(_rule(body, index, setting, rules))
        refuse(dict.fromkeys(problem for rule in rules for problem in _cel_problems(rule.forms[0])))
        forms = tuple(form for rule in rules for form in rule.forms)
        return ClusterPolicy(
            name=setting.name,
            body=body,
            source=manifest.source,
            rules=tuple(rules),
            parts=[one.spec for one in self._exceptions if setting.name in one.policy_names],
            namespace=setting.namespace,
            forms=forms,
            looks_up_objects=any(form.looks_up_objects for form in forms),
            runs_in_batches=any(form.needs_program for form in forms),
        )


def _rule(policy: Object, index: int, setting: PolicySetting, earlier: Sequence[Rule]) -> ClusterPolicyRule:
    spec, annotations = policy["spec"], dig(policy, "metadata", "annotations") or {}
    written, place = spec["rules"][index], f"spec.rules[{index}]"
    generated = generated_rules(written, controllers_of(policy))
    forms = RuleForm(written, place, setting), *(RuleForm(one, place, setting, kinds) for kinds, one in generated)
    validate = written["validate"]
    silent = {"DELETE"} if any(map(validate.get, _SILENT_ON_DELETE)) else set()
    severity = (annotations.get("policies.kyverno.io/severity") or "").lower()
    action = validate.get("failureAction") or spec.get("validationFailureAction") or "Audit"
    return ClusterPolicyRule(
        name=written["name"],
        normalised_digest=digest_of(without_nulls(written)),
        digest="",
        operations=frozenset(forms[0].match.operations) - silent,
        severity=severity if severity in SEVERITIES else "medium",
        title=annotations.get("policies.kyverno.io/title") or "",
        place=f"{setting.name} {index}",
        forms=forms,
        is_scored=annotations.get("policies.kyverno.io/scored") != "false" or action.lower() == "enforce",
        enforced_in=_enforced_in(
            validate.get("failureActionOverrides") or spec.get("validationFailureActionOverrides")
        ),
        earlier=tuple(earlier) if spec.get("applyRules") == "One" else (),
    )


def _enforced_in(overrides: list[Object] | None) -> tuple[str, ...]:
    """One that selects namespaces by their labels is taken to select all."""
    enforcing = (one for one in overrides or () if str(one.get("action")).lower() == "enforce")
    return tuple(str(name) for one in enforcing for name in one_or_many(one.get("namespaces")) or ["*"])


def _cel_problems(form: RuleForm) -> Sequence[str]:
    try:
        _ = form.cel
    except InputError as error:
        return error.problems
    return ()
