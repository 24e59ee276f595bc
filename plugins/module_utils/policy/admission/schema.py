"""The shapes of a ValidatingAdmissionPolicy, of its binding, and of Kyverno's ValidatingPolicy."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ...core.data import Object
from ...core.labels import STRICT_LABEL_SELECTOR
from ...core.schema import (
    Check,
    anything,
    list_of,
    map_of,
    matching,
    not_empty,
    one_of,
    record,
    satisfies,
    set_of,
    string,
    then,
    word,
)
from ..pods import POD_KEYS
from ..schema import EXPRESSION, OPERATIONS

CONTROLLERS = {kind.lower(): (group, kind) for group, kind in POD_KEYS if kind not in ("Pod", "PodTemplate")}
"""Those that a Kyverno policy on Pods also covers."""


def controller_name(written: str) -> str:
    return written.lower().removesuffix("s")


def _with_wildcard(item: Check) -> Check:
    alone = satisfies(lambda values: "*" not in values or len(values) == 1, "* must stand alone")
    return then(list_of(item), not_empty, alone)


def _known_controller(name: str, path: str) -> Iterator[str]:
    if name != "none" and controller_name(name) not in CONTROLLERS:
        yield from one_of(*(f"{one}s" for one in CONTROLLERS))(name, path)


def _has_a_name_or_a_selector(reference: Object, path: str) -> Iterator[str]:
    if bool(reference.get("name")) == (reference.get("selector") is not None):
        yield f"{path}: needs either a name or a selector"


def _resource(group: str, spec: Mapping[str, Check], required: list[str]) -> Check:
    fields = {
        "apiVersion": one_of(*(f"{group}/{version}" for version in ("v1", "v1beta1", "v1alpha1"))),
        "kind": anything,
        "metadata": record({"name": word, "annotations": map_of(string)}, required=["name"], closed=False),
        "spec": record(spec, required),
        "status": anything,
    }
    return record(fields, required=["metadata", "spec"])


_RULE = record(
    {
        "apiGroups": _with_wildcard(string),
        "apiVersions": _with_wildcard(word),
        "operations": _with_wildcard(one_of(*OPERATIONS, "*")),
        "resources": then(list_of(word), not_empty),
        "resourceNames": list_of(word),
        "scope": one_of("Cluster", "Namespaced", "*"),
    },
    required=["apiGroups", "apiVersions", "operations", "resources"],
)
_MATCH = record(
    {
        "resourceRules": list_of(_RULE),
        "excludeResourceRules": list_of(_RULE),
        "namespaceSelector": STRICT_LABEL_SELECTOR,
        "objectSelector": STRICT_LABEL_SELECTOR,
        "matchPolicy": one_of("Exact", "Equivalent"),
    }
)
_VALIDATION = {
    "expression": EXPRESSION,
    "message": string,
    "messageExpression": string,
    "reason": one_of("Unauthorized", "Forbidden", "Invalid", "RequestEntityTooLarge"),
}
_IDENTIFIER = matching(r"[A-Za-z_][A-Za-z0-9_]*", "must be a CEL identifier")
_ACTION = one_of("Deny", "Warn", "Audit")
_SHARED = {
    "matchConstraints": then(_MATCH, satisfies(lambda match: match.get("resourceRules"), "needs resourceRules")),
    "matchConditions": set_of(record({"name": word, "expression": EXPRESSION}, ["name", "expression"]), key="name"),
    "variables": set_of(record({"name": _IDENTIFIER, "expression": EXPRESSION}, ["name", "expression"]), key="name"),
    "validations": list_of(record(_VALIDATION, required=["expression"])),
    "auditAnnotations": set_of(
        record({"key": word, "valueExpression": EXPRESSION}, ["key", "valueExpression"]), key="key"
    ),
    "failurePolicy": one_of("Fail", "Ignore"),
}
_HAS_WORK = satisfies(
    lambda policy: policy["spec"].get("validations") or policy["spec"].get("auditAnnotations"),
    "needs validations or auditAnnotations",
)
_ONE_LINE = then(string, satisfies(lambda text: "\n" not in text.strip(), "must be one line"))

NATIVE_POLICY = then(
    _resource(
        "admissionregistration.k8s.io",
        _SHARED
        | {
            "validations": list_of(record(_VALIDATION | {"message": _ONE_LINE}, required=["expression"])),
            "paramKind": record({"apiVersion": word, "kind": word}, required=["apiVersion", "kind"]),
        },
        required=["matchConstraints"],
    ),
    lambda policy, _: _HAS_WORK(policy, "spec"),
)
BINDING = _resource(
    "admissionregistration.k8s.io",
    {
        "policyName": word,
        "matchResources": _MATCH,
        "validationActions": then(
            set_of(_ACTION),
            not_empty,
            satisfies(lambda actions: not {"Deny", "Warn"} <= set(actions), "must not have both Deny and Warn"),
        ),
        "paramRef": then(
            record(
                {
                    "name": string,
                    "namespace": string,
                    "selector": STRICT_LABEL_SELECTOR,
                    "parameterNotFoundAction": one_of("Allow", "Deny"),
                },
                required=["parameterNotFoundAction"],
            ),
            _has_a_name_or_a_selector,
        ),
    },
    required=["policyName", "validationActions"],
)
KYVERNO_POLICY = then(
    _resource(
        "policies.kyverno.io",
        _SHARED
        | {
            "validationActions": list_of(_ACTION),
            "autogen": record(
                {
                    "podControllers": record({"controllers": list_of(then(string, _known_controller))}),
                    "validatingAdmissionPolicy": anything,
                }
            ),
            "evaluation": record({"mode": one_of("Kubernetes"), "admission": anything, "background": anything}),
            "webhookConfiguration": anything,
        },
        required=["matchConstraints"],
    ),
    lambda policy, _: _HAS_WORK(policy, "spec"),
)
