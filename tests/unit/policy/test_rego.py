"""Rego files, run by the real `opa`, with conftest as the judge of what they mean."""

import json
import subprocess

import pytest

from ansible_collections.bulwark.k8s.plugins.module_utils.base.errors import InputError
from ansible_collections.bulwark.k8s.plugins.module_utils.commands.check import CheckOptions, check
from ansible_collections.bulwark.k8s.plugins.module_utils.policy.engines import opa
from ansible_collections.bulwark.k8s.plugins.module_utils.run.caller import Caller
from tests.bench.peers import conftest
from tests.support.admission import deployment
from tests.support.builders import config_map, pod, resource
from tests.support.gatekeeper import constraint, in_cel, of_kind, pods_of_deployments, template

V1 = {
    "policy/main.rego": """package main
import data.conftest.file
import data.lib.kube
deny contains msg if { kube.is_pod; not input.metadata.namespace; msg := "has no namespace" }
deny contains "states no DNS policy" if { kube.is_pod; not input.spec.dnsPolicy }
violation_host contains {"msg": "uses the host", "details": 1} if input.spec.hostPID
warn_file contains file.name if input.kind == "ConfigMap"
deny_registry contains c.image if { some c in input.spec.containers; not startswith(c.image, data.site.registry) }
exception contains ["host"] if input.metadata.name == "agent"
""",
    "policy/lib/kube.rego": 'package lib.kube\nis_pod if input.kind == "Pod"\n',
    "policy/team.rego": 'package team.a\nwarn contains "is new" if input.metadata.name == "plain"\n',
    "policy/main_test.rego": 'package main\ntest_it if deny with input as parse_config("yaml", "kind: Pod")\n',
    "data/site/values.yaml": "registry: registry.example.com/\n",
}
V0 = {
    "policy/main.rego": """package main
deny[msg] { re_match("^a", input.metadata.name); msg = "starts with a" }
warn[{"msg": "uses the host"}] { input.spec.hostPID }
exception[rules] { input.kind == "ConfigMap"; rules := [""] }
""",
    "data/none.yaml": "unused: true\n",
}
OBJECTS = [
    pod("plain"),
    pod("host", "shop", {"image": "other.example.com/app"}, hostPID=True, dnsPolicy="Default"),
    pod("agent", "shop", hostPID=True),
    config_map("a-map"),
]


@pytest.fixture
def checked(tmp_path):
    def checked(files, objects=OBJECTS[:1], **options):
        files = {"policy/main.rego": f"package main\n{files}"} if isinstance(files, str) else files
        manifests = {f"deploy/{one['metadata']['name']}.yaml": json.dumps(one) for one in objects}
        for name, text in (files | manifests).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        paths = sorted({name.partition("/")[0] for name in files})
        values = {"root": tmp_path, "policy_paths": paths, "resource_paths": ["deploy"], **options}
        return check(CheckOptions.of(values), Caller()).verdict.ordered()

    return checked


@pytest.mark.parametrize(("files", "version", "count"), [(V1, "v1", 7), (V0, "v0", 3)])
def test_the_verdicts_are_conftests(checked, tmp_path, files, version, count):
    ours = [(one.source.file, one.policy, one.result, one.message) for one in checked(files, OBJECTS)]
    command = [conftest(), "test", "--all-namespaces", f"--rego-version={version}", "--data=data", "-o=json", "deploy"]
    theirs = [
        (result["filename"], result["namespace"], name, found["msg"])
        for result in json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True).stdout)
        for name, field in (("fail", "failures"), ("warn", "warnings"))
        for found in result.get(field, ())
    ]
    assert sorted(ours) == sorted(theirs)
    assert len(ours) == count


def test_a_rule_sees_the_files_folder_and_a_namespace_that_the_server_would_drop(checked, tmp_path):
    rego = 'deny contains sprintf("%s %s", [data.conftest.file.dir, input.metadata.namespace])'
    misplaced = resource("ClusterRole", "a", "shop", "rbac.authorization.k8s.io/v1")

    assert [one.message for one in checked(rego, [misplaced])] == [f"{tmp_path}/deploy shop"]


def test_both_syntaxes_and_another_language_share_a_folder(checked):
    files = {
        "policy/old.rego": 'package main\ndeny["old"] { true }',
        "policy/new.rego": 'package main\ndeny contains "new" if true',
        "policy/template.yaml": json.dumps(in_cel()),
        "policy/constraint.yaml": json.dumps(constraint()),
    }
    assert [str(one) for one in checked(files)] == [
        "FAIL deploy/plain.yaml:1 Pod default/plain: no [check-all/Check]",
        "FAIL deploy/plain.yaml:1 Pod default/plain: new [main/deny]",
        "FAIL deploy/plain.yaml:1 Pod default/plain: old [main/deny]",
    ]


@pytest.mark.parametrize(
    ("rego", "expected"),
    [
        ('deny contains "a" if {', "policy/main.rego:2: unexpected eof"),
        ('deny contains "a" if startwith(input.kind, "P")', "policy/main.rego:2: undefined function startwith"),
        ("allow := true", "no Rego file has a rule called deny, violation or warn"),
        ('deny contains "a" if http.send({})', "main.rego:2: calls http.send, which uses the network"),
        ("deny contains opa.runtime().env.HOME", "main.rego:2: calls opa.runtime, which reads the environment"),
    ],
)
def test_what_cannot_work_is_refused(checked, rego, expected):
    with pytest.raises(InputError, match=expected):
        checked(rego)


@pytest.mark.parametrize(
    ("rego", "expected"),
    [
        ('denny contains "a" if true', "main.rego:2 RegoPackage main: denny is never run; call it deny"),
        ('import data.main as own\ndeny contains "a" if own.is_pdo\nis_pod := true', "did you mean is_pod?"),
        ('deny contains "a" if input.kind in data.kinds', "reads data.kinds, which nothing defines"),
        ('deny contains "a" if input[_].contents.kind == "Pod"', "the input of `conftest --combine`"),
        ('violation contains {"msg": "a"} if input.review.object', "put the Rego in a ConstraintTemplate"),
        ('denny[msg] if msg := "a"', "denny is never run"),
        ('violations := ["a"] if input.kind # all violations', "violations is never run"),
        ('warning contains "warning: a" if true', "warning is never run"),
        ('k8s.deny contains "a" if true', "k8s.deny is never run"),
        ('deny contains "a" if { some one in input; one.contents.kind }', "the input of `conftest --combine`"),
        ('deny contains "a" if data.conftest.file.nmae', "did you mean name?"),
        ('deny if input.kind == "Pod"', "must be a set; write `deny contains msg if`"),
        ('deny[msg] if msg := "a"', "must be a set; write `deny contains msg if`"),
        ('deny contains {"message": "a"}', "neither a message nor a map with a msg"),
    ],
)
def test_what_would_pass_everything_is_an_error(checked, rego, expected):
    assert [one.result for one in checked(rego) if expected in str(one)] == ["error"]


def test_a_slip_inside_the_data_is_an_error(checked):
    rego = 'package main\ndeny contains "a" if data.site.baned\ndeny contains "b" if data.site.banned[_].optional'
    found = checked({"policy/main.rego": rego, "data/site/values.yaml": "banned: [{name: a}]"})
    assert [one.message for one in found] == ["reads data.site.baned, which nothing defines; did you mean banned?"]


def test_a_file_that_is_only_named_like_a_test_is_run(checked):
    found = checked({"policy/load_test.rego": 'package main\ndeny_load := ["no pods"] if input.kind == "Pod"'})
    assert [one.message for one in found] == ["no pods"]


def test_only_the_parts_of_a_library_that_run_must_find_their_data(checked):
    library = """package lib
default is_gatekeeper := false
is_gatekeeper if input.review
is_active if not is_gatekeeper
is_active if { is_gatekeeper; labels }
labels := data.inventory.cluster
unused := data.unused
used := data.used
"""
    rego = 'package main\nimport data.lib\ndeny contains "a" if { lib.is_active; lib.used }'
    found = checked({"policy/main.rego": rego, "policy/lib.rego": library})
    assert [one.message for one in found] == ["reads data.used, which nothing defines"]


@pytest.mark.parametrize("function", sorted(set(opa.WITHHELD) - {"external_data"}))
def test_opa_itself_lacks_the_withheld_functions(function):
    [error] = opa.Bundle([(f"package a\nx := {function}()", True)], [], {}).errors()
    assert error.message == f"undefined function {function}"


def test_one_objects_error_spoils_no_other(checked):
    rego = "name := c.name if some c in input.spec.containers\ndeny contains name if input.spec.hostPID"
    two = pod("two", hostPID=True, containers=[{"name": name, "image": "a"} for name in "ab"])
    found = checked(rego, [*OBJECTS[:2], two])
    assert [(one.resource.name, one.result) for one in found] == [("host", "fail"), ("two", "error")]
    assert found[1].message == "policy/main.rego:2: complete rules must not produce multiple outputs"


def test_a_rule_that_takes_too_long_is_an_error(checked):
    rego = 'deny contains "a" if { some a in numbers.range(1, 30000); some b in numbers.range(1, 30000); a + b < 0 }'
    [found] = checked(rego, program_timeout=0.3)
    assert (found.result, found.message) == ("error", "opa ran for more than 0.3 seconds; see program_timeout")


def test_a_message_keeps_no_part_of_a_secret(checked):
    said = 'sprintf("%s of %s is weak: %s", [key, input.metadata.name, upper(value)])'
    rego = f"deny contains {said} if some key, value in input.stringData"
    [found] = checked(rego, [resource("Secret", "login", stringData={"password": "hunter-2!x"})])
    assert found.message == "password of login is weak: (hidden)"


@pytest.mark.parametrize(("key", "expected"), [("colour", "POD"), ("password", "(hidden)")])
def test_the_copy_that_kubectl_keeps_counts_for_what_is_in_it(checked, key, expected):
    copy = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps({"spec": {key: "OldHunter2Secret77"}})}
    applied = resource("Pod", "a", metadata={"annotations": copy}, spec=OBJECTS[0]["spec"])
    assert [one.message for one in checked("deny contains upper(input.kind)", [applied])] == [expected]


UNKNOWN = [
    deployment("image", containers=[{"name": "a", "image": "${IMAGE}"}]),
    deployment("env", containers=[{"name": "a", "image": "a:1", "env": [{"name": "A", "value": "${A}"}]}]),
]


def test_an_unknown_value_matters_only_to_rego_that_names_its_field(checked):
    rego = 'deny contains "a" if endswith(input.spec.template.spec.containers[_].image, ":latest")'
    assert [(one.resource.name, one.result) for one in checked(rego, UNKNOWN)] == [("image", "error")]


@pytest.mark.parametrize(
    "written",
    [
        template('violation[{"msg": "a"}] { endswith(input.review.object.spec.containers[_].image, ":latest") }'),
        in_cel("variables.anyObject.spec.containers.all(c, !c.image.endsWith(':latest'))"),
    ],
)
def test_an_unknown_value_matters_only_to_a_template_that_reads_it(checked, written):
    found = checked({}, UNKNOWN, policies=[written, constraint(match=of_kind("Pod")), pods_of_deployments()])
    assert [(one.resource.name, one.result) for one in found] == [("image", "error")]
