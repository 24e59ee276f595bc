"""Gatekeeper's templates and Constraints. Where the language plays no part, CEL saves starting a program."""

import base64
import json

import pytest

from ansible_collections.bulwark.k8s.plugins.filter.policy_findings import policy_findings
from ansible_collections.bulwark.k8s.plugins.module_utils.base.errors import InputError
from ansible_collections.bulwark.k8s.plugins.module_utils.policy.engines.cue import Cue
from ansible_collections.bulwark.k8s.plugins.module_utils.policy.request import Engines
from ansible_collections.bulwark.k8s.plugins.module_utils.policy.suites.suite_runner import run_suites
from tests.lab.cluster import UPSTREAM, needs_upstream
from tests.support.admission import deployment
from tests.support.builders import config_map, pod, resource, waiver
from tests.support.gatekeeper import SAME_OWNER, constraint, in_cel, of_kind, pods_of_deployments, template
from tests.support.verdicts import by_name, violations, warnings

ENGINES = Engines(Cue(), None)
PLANTED = "pl4nted-credential"
LIMIT = {"type": "object", "properties": {"limit": {"type": "integer", "default": 2}}}
TEAM = {"labels": {"team": "a"}}
OBJECTS = [
    config_map("web", "shop", TEAM),
    config_map("web-old", "kube-system"),
    resource("Namespace", "shop", metadata=TEAM),
    resource("Namespace", "kube-system"),
    resource("PriorityClass", "high", api_version="scheduling.k8s.io/v1", value=1),
]


def saying(expression):
    return template(f'violation[{{"msg": sprintf("%v", [{expression}])}}] {{ true }}')


def messages(resources, policies, **options):
    return [one["message"] for one in violations(resources, policies, **options)]


@pytest.mark.parametrize(
    ("match", "expected"),
    [
        ({}, "web web-old shop kube-system high"),
        (of_kind("ConfigMap"), "web web-old"),
        (of_kind("*", "scheduling.k8s.io"), "high"),
        ({"scope": "Namespaced"}, "web web-old"),
        ({"scope": "Cluster"}, "shop kube-system high"),
        ({"namespaces": ["*hop"]}, "web shop high"),
        ({"excludedNamespaces": ["kube-*"]}, "web shop high"),
        ({"labelSelector": {"matchLabels": {"team": "a"}}}, "web shop"),
        ({"namespaceSelector": {"matchLabels": {"team": "a"}}}, "web shop high"),
        ({"name": "web"}, "web"),
        ({"name": "*e*"}, "web web-old kube-system"),
        ({"source": "Generated"}, ""),
    ],
)
def test_match(match, expected):
    found = violations(OBJECTS, [in_cel(), constraint(match=match)], allow_unmatched=True)
    assert by_name(found) == dict.fromkeys(expected.split(), "fail")


def test_an_update_cannot_escape_by_dropping_a_label():
    policies = [in_cel(), constraint(match={"labelSelector": {"matchLabels": {"team": "a"}}})]
    found = violations(config_map("web", "shop"), policies, operation="UPDATE", old_resources=OBJECTS[0])
    assert by_name(found) == {"web": "fail"}


def test_a_violation_in_an_unknown_namespace_is_an_error():
    policies = [
        in_cel("object.metadata.name == 'a'"),
        constraint(match={"namespaceSelector": {"matchLabels": TEAM["labels"]}}),
    ]
    assert by_name(violations([config_map("a"), config_map("b")], policies)) == {"b": "error"}


def scoped(action, point):
    actions = [{"action": action, "enforcementPoints": [{"name": point}]}]
    return {"enforcementAction": "scoped", "scopedEnforcementActions": actions}


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({}, "fail"),
        ({"enforcementAction": "warn"}, "warn"),
        ({"enforcementAction": "dryrun"}, "warn"),
        (scoped("deny", "validation.gatekeeper.sh"), "fail"),
        (scoped("deny", "audit.gatekeeper.sh"), "warn"),
        (scoped("warn", "*"), "warn"),
    ],
)
def test_enforcement_action(spec, expected):
    assert by_name(policy_findings(config_map("a"), [in_cel(), constraint(**spec)])) == {"a": expected}


def test_constraints_may_share_a_name_and_each_is_waived_by_its_kind():
    policies = [in_cel(), in_cel(kind="Other"), constraint(), constraint(kind="Other")]
    found = policy_findings(
        config_map("a"),
        policies,
        waivers=waiver("check-all", {"kind": "ConfigMap", "namespace": "default", "name": "a"}, rule="Other"),
    )
    assert [(one["policy"], one["rule"], one["result"]) for one in found] == [
        ("check-all", "Check", "fail"),
        ("check-all", "Other", "skip"),
    ]


def test_cel_needs_no_program_and_gets_the_default_parameters(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    both = in_cel("size(variables.anyObject.data) <= variables.params.limit", schema=LIMIT)
    both["spec"]["targets"][0]["rego"] = "package unused"
    found = violations([config_map("a", x=""), config_map("b", x="", y="", z="")], [both, constraint(parameters={})])
    assert by_name(found) == {"b": "fail"}


def test_rego_without_its_program_is_refused(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="there is no opa on PATH; install Open Policy Agent"):
        violations(pod("a"), [saying('"never parsed before"'), constraint()])


def test_rego_gets_the_review_of_the_object_as_the_server_shows_it():
    fields = "input.review.kind.kind, input.review.operation, input.review.namespace, input.parameters.limit"
    fields += (
        ", input.review.object.spec.dnsPolicy, input.review.oldObject.spec.nodeName, input.review.userInfo.username"
    )
    options = {"operation": "UPDATE", "old_resources": pod("a", nodeName="old"), "user_info": {"username": "ci"}}
    [said] = messages(pod("a"), [saying(f"[{fields}]"), constraint(parameters={"limit": 3})], **options)
    assert json.loads(said) == ["Pod", "UPDATE", "default", 3, "ClusterFirst", "old", "ci"]


def test_the_review_has_the_other_fields_of_a_request():
    fields = "resource.resource", "requestResource.version", "requestKind.kind", "dryRun", "options.kind", "uid"
    [said] = messages(pod("a"), [saying(f"[{', '.join(f'input.review.{one}' for one in fields)}]"), constraint()])
    assert json.loads(said) == ["pods", "v1", "Pod", False, "CreateOptions", "00000000-0000-0000-0000-000000000000"]


@pytest.mark.parametrize(("field", "hint"), [("userInfo", "set user_info"), ("namespaceObject", "was not found")])
def test_what_the_review_cannot_have_is_an_error(field, hint):
    [found] = violations(
        pod("a"), [template(f'violation[{{"msg": "no"}}] {{ input.review.{field}[_].x }}'), constraint()]
    )
    assert found["result"] == "error"
    assert hint in found["message"]


def test_rego_of_v1_with_a_lib():
    source = {
        "version": "v1",
        "rego": 'package a\nimport data.lib.words\nviolation contains {"msg": words.no} if true',
        "libs": ['package lib.words\nno := "from the lib" if true'],
    }
    written = template()
    written["spec"]["targets"] = [
        {"target": "admission.k8s.gatekeeper.sh", "code": [{"engine": "Rego", "source": source}]}
    ]
    assert messages(pod("a"), [written, constraint()]) == ["from the lib"]


def test_the_inventory_has_the_objects_and_the_references():
    objects = [
        config_map("a", owner="x"),
        config_map("b", owner="x"),
        config_map("c", owner="y"),
        config_map("d", owner="z"),
    ]
    found = messages(objects, [template(SAME_OWNER), constraint()], references=config_map("kept", owner="y"))
    assert found == ["has the owner of b", "has the owner of a", "has the owner of kept"]


@pytest.mark.parametrize(
    ("policies", "expected"),
    [
        ([in_cel(), constraint(kind="Chekc")], "no ConstraintTemplate for Chekc is given; did you mean Check?"),
        ([in_cel(), constraint(match={"namespace": ["a"]})], "spec.match.namespace: unknown field; did you mean"),
        ([in_cel(), constraint(enforcementAction="Deny")], "did you mean deny?"),
        ([in_cel(), constraint(enforcementAction="scoped")], "scopedEnforcementActions: is required"),
        ([in_cel(schema=LIMIT), constraint(parameters={"limt": 1})], "spec.parameters.limt: unknown field; did you"),
        ([in_cel(schema=LIMIT), constraint(parameters={"limit": "1"})], "spec.parameters.limit: must be an integer"),
        ([in_cel("objekt.a"), constraint()], "policies[0]: spec.targets[0].code[0].source.validations[0].expression"),
        ([in_cel(), constraint(), constraint(match={"name": "a"})], "'check-all' is also used at policies[1]"),
        ([template("violation[x] {"), constraint()], "policies[0]: spec.targets[0].rego: line 2: unexpected eof"),
        ([template("violation[x] { nope(x) }"), constraint()], "rego: line 2: undefined function nope"),
        ([template('deny["a"] { true }'), constraint()], "has no rule called violation"),
    ],
)
def test_what_cannot_work_is_refused(policies, expected):
    with pytest.raises(InputError) as raised:
        violations(pod("a"), policies)
    assert expected in str(raised.value)


@pytest.mark.parametrize(
    ("policies", "expected"),
    [
        ([in_cel(), constraint(match=of_kind("Deployment"))], 'Deployment is in the group "apps"'),
        ([in_cel(), constraint(match=of_kind("pods"))], "did you mean Pod?"),
        ([in_cel(), constraint(match=of_kind("Ingress", "networking.k8s.io/v1"))], "leave out the version"),
        ([in_cel(), constraint(match=of_kind("*", "networking.k8s.oi"))], "did you mean networking.k8s.io?"),
        ([in_cel(), constraint(match=of_kind("Role", "rbac.k8s.io"))], "did you mean rbac.authorization.k8s.io/v1?"),
        ([in_cel(), constraint(match=of_kind("Pod", "core"))], 'the core group is ""'),
        ([template('violation["text"] { true }'), constraint()], "must be a set of maps, each with a msg"),
        (
            [saying("data.inventry"), constraint()],
            "reads data.inventry, which nothing defines; did you mean inventory?",
        ),
        ([saying('external_data({"provider": "a"})'), constraint()], "asks a provider over the network"),
    ],
)
def test_what_would_pass_everything_is_an_error(policies, expected):
    found = policy_findings(pod("a"), policies, allow_unmatched=True)
    assert [one["result"] for one in found if expected in one["message"]] == ["error"]


def test_what_a_template_can_never_read_is_an_error():
    slips = {
        "input.reviw.object": "did you mean review?",
        "input.kind": "reads input.kind, which nothing defines",
        "input.review.userInfo.group": "did you mean groups?",
        "input.parameters.limits": "did you mean limit?",
        "data.inventory.namespaces": "did you mean namespace?",
        "data.inventory.cluster.v1.Namespaces": "did you mean Namespace?",
        "data.inventory.cluster.v1.Pod": "a Pod is under namespace",
    }
    rego = "\n".join(f'violation[{{"msg": "no"}}] {{ {one}.absent }}' for one in slips)
    found = policy_findings(pod("a"), [template(rego, schema=LIMIT), constraint()], user_info={"username": "ci"})
    errors = [one["message"] for one in found if one["result"] == "error"]
    assert [hint for hint in slips.values() if not any(hint in message for message in errors)] == []


@pytest.mark.parametrize(("field", "expected"), [("matchCondition", set()), ("matchConditions", {"fail", "warn"})])
def test_only_the_match_conditions_that_gatekeeper_reads_hold(field, expected):
    cel = {"validations": [{"expression": "false"}], field: [{"name": "a", "expression": "object.kind != 'Pod'"}]}
    found = policy_findings([pod("a"), config_map("b")], [template(cel=cel), constraint()])
    assert {one["result"] for one in found if one["resource"]["name"] != "b"} == expected


@pytest.mark.parametrize("labels", ["app=web", {"team": ["a"]}])
def test_a_pod_template_with_misshapen_labels_is_an_error(labels):
    workload = deployment("web")
    workload["spec"]["template"]["metadata"] = {"labels": labels}
    match = of_kind("Pod") | {"labelSelector": {"matchLabels": TEAM["labels"]}}
    found = policy_findings(workload, [in_cel(), constraint(match=match), pods_of_deployments()])
    [error] = [one["message"] for one in found if one["result"] == "error"]
    assert error.startswith("spec.template.metadata.labels")


def test_a_template_that_no_constraint_uses_is_named():
    [found] = warnings(pod("a"), [in_cel(), constraint(), template(kind="Idle")])
    assert (found["policy"], found["message"]) == ("idle", "was not run: no Constraint uses this template")


def test_a_constraint_on_pods_says_which_workloads_it_left_alone():
    found = policy_findings([deployment("web"), pod("a")], [in_cel("true"), constraint(match=of_kind("Pod"))])
    assert ["did not check the pod template of any Deployment" in one["message"] for one in found] == [True]


@pytest.mark.parametrize(("more", "result"), [({}, "fail"), ({"enforcementAction": "warn"}, "warn")])
def test_an_expansion_template_shows_a_workloads_pod(more, result):
    said = saying("[input.review.name, input.review.object.spec.hostPID]")
    policies = [said, constraint(match=of_kind("Pod")), pods_of_deployments(**more)]
    [found] = policy_findings(deployment("web", hostPID=True), policies)
    assert (found["result"], found["resource"]["kind"]) == (result, "Deployment")
    assert found["message"] == '[Implied by pods] ["web-pod", true]'


@pytest.mark.parametrize(
    "expression",
    [
        "[input.review.name, substring(base64.decode(input.review.object.data.key), 0, 9)]",
        "[input.review.name, upper(base64.decode(data.inventory.namespace.default.v1.Secret.login.data.key))]",
    ],
)
def test_a_message_keeps_no_part_of_a_secret(expression):
    secret = resource("Secret", "login", data={"key": base64.b64encode(PLANTED.encode()).decode()})
    subject = config_map("login") if "inventory" in expression else secret
    assert messages(subject, [saying(expression), constraint()], references=secret) == ['["login", "(hidden)"]']


@pytest.mark.parametrize("password", ["prom-operator", "#!$%&*@!", "!!Zq9xTop#$"])
@pytest.mark.parametrize("form", ["{}", "substring({}, 0, 2)"])
def test_a_message_keeps_neither_the_words_nor_the_symbols_of_a_secret_in_the_inventory(password, form):
    labelled = {"labels": {"app": "prom", "part": "operator"}}
    secret = resource("Secret", "login", metadata=labelled, data={"key": base64.b64encode(password.encode()).decode()})
    value = form.format("base64.decode(data.inventory.namespace.default.v1.Secret.login.data.key)")

    [said] = messages(config_map("a"), [saying(value), constraint()], references=secret)

    assert said == "(hidden)"


def run_suite(folder, case, **test):
    review = {"operation": "UPDATE", "object": config_map("a", "shop", owner="x")}
    files = {
        "template": template(SAME_OWNER, schema=LIMIT),
        "constraint": constraint(),
        "invalid": constraint(parameters={"limit": "many"}),
        "object": config_map("a", "shop", owner="x"),
        "review": {
            "apiVersion": "admission.k8s.io/v1",
            "kind": "AdmissionReview",
            "request": review | {"namespace": "shop"},
        },
        "other": config_map("b", "shop", owner="x"),
        "suite": {
            "apiVersion": "test.gatekeeper.sh/v1alpha1",
            "kind": "Suite",
            "tests": [
                {
                    "template": "template.yaml",
                    "constraint": "constraint.yaml",
                    "cases": [{"object": "object.yaml", **case}],
                }
                | test
            ],
        },
    }
    for name, body in files.items():
        (folder / f"{name}.yaml").write_text(json.dumps(body))
    return [one.message for one in run_suites(["."], folder, ENGINES).findings if one.blocks]


@pytest.mark.parametrize(
    ("case", "misses"),
    [
        ({"assertions": [{"violations": "no"}]}, []),
        ({"assertions": [{"violations": "yes"}]}, ["expected some violations, got 0"]),
        (
            {
                "object": "review.yaml",
                "inventory": ["other.yaml"],
                "assertions": [{"violations": 1, "message": "of .$"}],
            },
            [],
        ),
        (
            {"inventory": ["other.yaml"], "assertions": [{"violations": False}]},
            ["expected 0 violations, got 1 (has the owner of b)"],
        ),
    ],
)
def test_gators_assertions(tmp_path, case, misses):
    assert run_suite(tmp_path, case) == misses


@pytest.mark.parametrize(("file", "misses"), [("invalid.yaml", []), ("constraint.yaml", ["the Constraint is valid"])])
def test_a_gator_test_of_an_invalid_constraint(tmp_path, file, misses):
    assert run_suite(tmp_path, {"assertions": [{}]}, constraint=file, invalid=True) == misses


def test_a_slip_in_a_gator_suite_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"tests\[0\].cases\[0\].assertions\[0\].violation: unknown field"):
        run_suite(tmp_path, {"assertions": [{"violation": "no"}]})


@needs_upstream
@pytest.mark.thorough
def test_gatekeepers_own_suites():
    verdict = run_suites(["*/suite.yaml"], UPSTREAM / "suites/gatekeeper", ENGINES)
    assert [str(one) for one in verdict.findings if one.blocks] == []
    assert verdict.passes == 185
