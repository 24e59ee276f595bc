"""A policy's digest tells a report whether a finding that has gone is fixed, or no longer checked."""

import json

import pytest

from ansible_collections.bulwark.k8s.plugins.module_utils.commands.check import CheckOptions, check
from ansible_collections.bulwark.k8s.plugins.module_utils.run.caller import Caller
from tests.support import kyverno
from tests.support.builders import pod, resource
from tests.support.gatekeeper import constraint, in_cel, pods_of_deployments

KYVERNO = "policies.kyverno.io/v1"
PODS = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}
VALIDATING = {"matchConstraints": {"resourceRules": [PODS]}, "validations": [{"expression": "false"}]}
FILES = {
    "main.rego": 'package main\nimport data.lib\ndeny contains "no" if not lib.exempt\n',
    "lib.rego": "package lib\nexempt if input.metadata.name in data.exempt\n",
    "other.rego": 'package other\ndeny contains "no" if input.kind == "Pod"\n',
    "data.json": {"exempt": ["agent"]},
    "odd.yaml": "ports: {80: web, other: 2030-01-01, true: 1.5}\n",
    "template.json": in_cel(),
    "constraint.json": constraint("gatekeeper"),
    "classic.json": kyverno.cluster_policy(kyverno.validating(kyverno.in_cel("false"))),
    "validating.json": resource("ValidatingPolicy", "validating", api_version=KYVERNO, spec=VALIDATING),
}
EXCEPTION = {
    "policyRefs": [{"kind": "ValidatingPolicy", "name": "validating"}],
    "matchConditions": [{"name": "agent", "expression": "object.metadata.name == 'agent'"}],
}


def digests(folder, files):
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    options = CheckOptions.of({"root": folder, "policy_paths": ["."], "resources": [pod("web")]})
    return check(options, Caller()).verdict.policy_digests


@pytest.mark.parametrize(
    ("file", "content", "changed"),
    [
        ("lib.rego", "package lib\nexempt if input.kind in data.exempt\n", {"main"}),
        ("data.json", {"exempt": ["web"]}, {"main", "other"}),
        ("template.json", in_cel("true"), {"gatekeeper"}),
        ("more.json", pods_of_deployments(), {"gatekeeper"}),
        ("more.json", kyverno.exception("classic", kyverno.kinds("Pod", names=["agent"])), {"classic"}),
        ("more.json", resource("PolicyException", "agent", "kyverno", KYVERNO, spec=EXCEPTION), {"validating"}),
    ],
)
def test_each_part_changes_the_digest_of_its_policy(tmp_path, file, content, changed):
    before, after = digests(tmp_path / "before", FILES), digests(tmp_path / "after", FILES | {file: content})

    assert {name for name in before if before[name] != after[name]} == changed
