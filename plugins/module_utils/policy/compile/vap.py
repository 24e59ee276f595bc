"""A policy as a ValidatingAdmissionPolicy and its binding."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from ...core.data import Object
from ...core.kinds import has_only_whole_numbers
from ..model import Policy, Rule
from .cel import Cel
from .dialect import UnsupportedError, quoted
from .formula import Formula
from .output import Settings, admitted_operations, own_metadata
from .subject import Subject, namespaces_regex
from .waived import Waived

API_VERSION = "admissionregistration.k8s.io/v1"
KINDS = ("ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding")

_LONGEST_EXPRESSION = 100_000
# Requests to these carry a whole Pod, and change what no other UPDATE can.
_POD_SUBRESOURCES = ("pods/ephemeralcontainers", "pods/resize")
_NEVER_ADMITTED = re.compile(r"(?:Validating|Mutating)AdmissionPolicy(?:Binding)?|\w*Review")


class VapBuilder:
    def __init__(self, policy: Policy, settings: Settings) -> None:
        self._policy = policy
        self._settings = settings
        self._say = Cel()
        self._subject = subject = Subject(self._say, policy, settings.schemas)
        whole_numbers = bool(subject.kinds) and all(has_only_whole_numbers(*kind) for kind in subject.kinds)
        self._formula = Formula(self._say, subject, exact_arithmetic=whole_numbers)
        self._waived = Waived(self._say, subject)

    def rule(self, rule: Rule) -> list[Object]:
        say, template = self._say, rule.template
        if rule.program or not template:
            raise UnsupportedError("the API server cannot run CUE")
        self._resources()
        say.start_rule()
        operations = admitted_operations(rule)
        applies = say.all_of(
            operations == self._operations(self._policy.rules)
            or say.member("request.operation", f"[{', '.join(map(quoted, operations))}]"),
            bool(self._policy.selectors) or not rule.reads_pod or self._subject.has_pod(),
        )
        covers = self._waived.covers(
            self._settings.waivers.for_rule(self._policy.name, rule.name, rule.digest), template.condition.left
        )
        expression = say.closed(say.any_of(say.negated(applies), self._formula.passes(template, *covers)))
        if len(expression) > _LONGEST_EXPRESSION:
            raise UnsupportedError(
                f"with its waivers, it is longer than the {_LONGEST_EXPRESSION} characters that CEL reads"
            )
        # A message must be one line.
        message = " ".join(rule.denial(template.message).split())
        return [{"expression": expression, "message": message, "reason": "Forbidden"}]

    def manifests(self, rules: Sequence[Rule], validations: list[Object]) -> list[Object]:
        settings = self._settings
        resource_rules = [
            {
                "apiGroups": [group],
                "apiVersions": [version],
                "resources": sorted(resources),
                "operations": self._operations(rules),
            }
            for (group, version), resources in sorted(self._resources().items())
        ]
        spec: Object = {
            "failurePolicy": "Fail",
            # A selector names one version, and a path means nothing in another.
            "matchConstraints": {"matchPolicy": "Exact", "resourceRules": resource_rules},
            "matchConditions": self._match_conditions(),
            "validations": validations,
        }
        metadata = own_metadata(self._policy, rules, settings)
        binding: Object = {"policyName": self._policy.name, "validationActions": [settings.action]}
        return [
            {
                "apiVersion": API_VERSION,
                "kind": kind,
                "metadata": metadata,
                "spec": {key: value for key, value in fields.items() if value},
            }
            for kind, fields in zip(KINDS, (spec, binding), strict=True)
        ]

    def _match_conditions(self) -> list[Object]:
        """Apart from the validations, so that not even a cost limit can deny a request in an exempt namespace."""
        say, exempt = self._say, self._settings.exempt_namespaces
        regex = quoted(namespaces_regex(exempt))
        conditions = {
            "not-exempt": not exempt or f"!has(request.namespace) || !request.namespace.matches({regex})",
            "selected": self._subject.is_selected(),
        }
        return [{"name": name, "expression": say.closed(test)} for name, test in conditions.items() if test is not True]

    def _resources(self) -> dict[tuple[str, str], set[str]]:
        resources: dict[tuple[str, str], set[str]] = defaultdict(set)
        for selector in self._policy.selectors:
            api_version, (group, kind) = selector.api_version, selector.group_kind
            plural = self._settings.plural(api_version, kind)
            if plural is None:
                raise UnsupportedError(f"the resource of {kind} in {api_version} is not known; give its CRD")
            if group.endswith(".k8s.io") and _NEVER_ADMITTED.fullmatch(kind):
                raise UnsupportedError(f"the API server runs no policy on a {kind}")
            resources[group, api_version.rpartition("/")[2]].add(plural)
        if "pods" in resources.get(("", "v1"), ()) or not resources:
            if not resources:
                resources["*", "*"].add("*")
            resources["", "v1"].update(_POD_SUBRESOURCES)
        return resources

    def _operations(self, rules: Iterable[Rule]) -> list[str]:
        return sorted({operation for rule in rules for operation in rule.operations} - {"CONNECT"})
