"""Warnings about valid policies that seldom mean what their author meant."""

import pytest

from tests.support.builders import condition, pod, policy, rule
from tests.support.verdicts import policy_findings

TEXT = {"string": "a"}
URL = {"url": "https://service.invalid"}
CONDITION = "/spec/validateRules/0/template/condition"


def traps(*rules, **options):
    found = policy_findings(pod("a"), policy(*rules, **options))
    return [(one["path"], one["message"]) for one in found if one["path"].startswith(("/spec/valid", "/spec/resource"))]


def lookup(**target):
    return rule("Exist", "/spec", "k8s", source={"apiVersion": "v1", "kind": "Pod", "name": "a", **target})


@pytest.mark.parametrize(
    ("a_rule", "field", "message"),
    [
        (rule("NotEqual", "/a", value=TEXT), "/cond", "use Equal with affectMode: allow"),
        (rule("NotIn", "/a", value={"stringSlice": []}, affectMode="reject"), "/cond", "use In with"),
        (rule("Gt", "/a", value={"string": "512Mi"}), "/cond", "byte by byte"),
        (rule("Lte", "/a", valueRef={"from": "current", "path": "/limits/cpu"}), "/cond", "byte by byte"),
        (rule("Exist", "data.result", "http", source=URL), "/dataRef/path", "start with body."),
        (
            rule("Equal", "/a", valueRef={"from": "http", "path": "ok", "http": URL}),
            "/valueRef/path",
            "start with body.",
        ),
        (lookup(kind="deployment"), "/dataRef/k8s/kind", "no kind is named deployment"),
        (lookup(fieldSelector={"matchFields": {"a": "b"}}), "/dataRef/k8s/fieldSelector", "ignores fieldSelector"),
        (lookup(name="{{metadata.labels.app.kubernetes.io/name}}"), "/dataRef/k8s", "it splits a key"),
        (rule("Exist", "/metadata/labels/example.com/owner"), "/dataRef/path", "it splits a key"),
        (rule("Exist", "spec.containers.image"), "/dataRef/path", "did you mean /spec/containers/*/image"),
        (rule("Exist", "/ports/hostPort", "container"), "/dataRef/path", "did you mean /ports/*/hostPort"),
        (rule("Exist", "/spec/template/spec/hostPID", "pod"), "/dataRef/path", "did you mean /spec/hostPID"),
        (rule("Exist", "/header/content-length", "http", source=URL), "/dataRef/path", "spells it Content-Length"),
        (rule("Exist", "/a", dataRef={"from": "current", "path": "/a", "http": URL}), "/dataRef/http", "is ignored"),
        (rule("In", "/a", value=TEXT), "", "In does not take a string"),
        (rule("Gt", "/a", value={"boolean": True}), "", "Gt does not take a boolean"),
        (rule("Equal", "/a", value=TEXT, valueProcess={"operation": "+", "operationWith": 1}), "", "valueProcess does"),
        (rule("Gt", "/a", value={"integer": 1}, valueProcess={"operation": "/", "operationWith": "0%"}), "", "by zero"),
        (rule("Exist", "/a", "old", operations=["CREATE"]), "/dataRef/from", "does not target UPDATE"),
    ],
)
def test_a_trap(a_rule, field, message):
    [(path, said)] = traps(a_rule)
    assert (path, message in said) == (CONDITION + field, True), said


def test_a_guard_that_reaches_containers_another_way():
    by_path = rule("Exist", "/name", "container") | {"unless": condition("Exist", "/spec/containers/*/image", "pod")}
    assert [path for path, _ in traps(by_path)] == ["/spec/validateRules/0/unless/dataRef"]
    assert traps(by_path | {"unless": condition("Exist", "/image", "container")}) == []


def test_a_trap_in_a_selector_or_a_guard():
    guarded = rule("Exist", "/a") | {"unless": [condition("Gt", "/a", value=TEXT)]}
    assert [path for path, _ in traps(guarded, selectors=[{"apiVersion": "v1", "kind": "pod"}])] == [
        "/spec/resourceSelectors/0/kind",
        "/spec/validateRules/0/unless/0/cond",
    ]


@pytest.mark.parametrize(
    "rules",
    [
        [rule("NotEqual", "/a", value=TEXT, affectMode="allow")],
        [rule("NotEqual", "/metadata/name", value=TEXT)],
        [rule("NotEqual", "/a/b", value=TEXT), rule("NotExist", "a.b")],
        [rule("NotEqual", "/a", value=TEXT) | {"when": condition("Exist", "/a")}],
        [rule("Gt", "/a", value={"quantity": "512Mi"})],
        [rule("Exist", path, "http", source=URL) for path in ("body.a", "/header/A", "trailer")],
        [rule("Exist", path) for path in ("/metadata/labels/a.io~1b", "spec.containers[0].env", "/spec/values/env/A")],
        [rule("Exist", "/a", "old"), rule("Exist", "/a", "old", operations=["*"])],
    ],
)
def test_no_trap(rules):
    assert traps(*rules) == []
