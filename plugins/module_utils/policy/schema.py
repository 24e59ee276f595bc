"""The shape of a ClusterValidatePolicy."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..core.data import Object, dig
from ..core.findings import SEVERITIES
from ..core.labels import LABEL_SELECTOR, requirement_schema
from ..core.schema import (
    anything,
    boolean,
    integer,
    list_of,
    map_of,
    matching,
    not_empty,
    one_of,
    parsed_by,
    record,
    satisfies,
    set_of,
    string,
    then,
    word,
)
from .conditions import ARITHMETIC, parse_operand
from .operators import COMPARISONS, PRESENCE_TESTS, compile_regex, parse_decimal
from .paths import parse_path

API_VERSION = "policy.kcloudlabs.io/v1alpha1"
KIND = "ClusterValidatePolicy"
OPERATIONS = ("CREATE", "UPDATE", "DELETE", "CONNECT")


def _pattern_compiles(condition: Object, path: str) -> Iterator[str]:
    pattern = dig(condition, "value", "string")
    if condition["cond"] == "Regex" and pattern is not None and condition.get("valueRef") is None:
        yield from parsed_by(compile_regex)(pattern, f"{path}.value.string")


def _has_right_side(condition: Object, path: str) -> Iterator[str]:
    if condition["cond"] in COMPARISONS and condition.get("valueRef") is None:
        given = [name for name, value in (condition.get("value") or {}).items() if value is not None]
        if not given:
            yield f"{path}: {condition['cond']} needs a value or a valueRef"
        elif len(given) > 1:
            yield f"{path}.value: must hold one value, but has {' and '.join(given)}"


def _operand(value: Any, path: str) -> Iterator[str]:
    return integer()(value, path) if type(value) is int else then(string, parsed_by(parse_operand))(value, path)


_SELECTOR = record(
    {
        "apiVersion": word,
        "kind": word,
        "namespace": string,
        "name": string,
        "labelSelector": LABEL_SELECTOR,
        "fieldSelector": record(
            {"matchFields": map_of(string), "matchExpressions": list_of(requirement_schema("field", "value"))}
        ),
    },
    required=["apiVersion", "kind"],
)
_HTTP_AUTH = ("authUrl", "expireAt", "expireDuration", "password", "staticToken", "token", "username")
_HTTP = record(
    {
        "url": string,
        "method": one_of("GET", "POST"),
        "header": map_of(string),
        "params": map_of(string),
        "body": anything,
        "auth": record(dict.fromkeys(_HTTP_AUTH, string)),
    }
)
_REFERENCE = record(
    {
        "from": one_of("current", "old", "k8s", "owner", "http"),
        "path": then(word, parsed_by(parse_path)),
        "k8s": _SELECTOR,
        "http": _HTTP,
    },
    required=["from", "path"],
)
_DECIMAL = then(string, parsed_by(parse_decimal))
_VALUE = record(
    {
        "string": string,
        "integer": integer(),
        "float": _DECIMAL,
        "boolean": boolean,
        "stringSlice": list_of(string),
        "integerSlice": list_of(integer()),
        "floatSlice": list_of(_DECIMAL),
        "stringMap": map_of(string),
    }
)
_CONDITION = then(
    record(
        {
            "cond": one_of(*PRESENCE_TESTS, *COMPARISONS),
            "affectMode": one_of("reject", "allow"),
            "message": string,
            "dataRef": _REFERENCE,
            "valueRef": _REFERENCE,
            "value": _VALUE,
            "valueProcess": record(
                {"operation": one_of(*ARITHMETIC), "operationWith": _operand}, required=["operation", "operationWith"]
            ),
        },
        required=["cond", "dataRef"],
    ),
    _has_right_side,
    _pattern_compiles,
)
_RULE = then(
    record(
        {
            "targetOperations": then(
                list_of(one_of(*OPERATIONS, "*")),
                satisfies(lambda operations: "*" not in operations or len(operations) == 1, "* must stand alone"),
            ),
            "template": record({"type": one_of("condition"), "condition": _CONDITION}, required=["type", "condition"]),
            "cue": string,
            "renderedCue": string,
            "name": matching(r"(?![0-9]+$).+", "must not be empty or only digits, which stand for unnamed rules"),
            "severity": one_of(*SEVERITIES),
            "title": string,
            "remedy": string,
        }
    ),
    satisfies(lambda rule: rule.get("template") or rule.get("cue"), "needs a template or cue"),
)

POLICY = then(
    record({"apiVersion": one_of(API_VERSION), "kind": one_of(KIND)}, closed=False),
    record(
        {
            "apiVersion": anything,
            "kind": anything,
            "metadata": record({"name": word}, required=["name"], closed=False),
            "spec": record(
                {"resourceSelectors": list_of(_SELECTOR), "validateRules": then(set_of(_RULE, key="name"), not_empty)},
                required=["validateRules"],
            ),
        },
        required=["metadata", "spec"],
    ),
)
