"""Kyverno's ClusterPolicy and Policy without a cluster. A run of the program is costly, so many cases share one."""

import base64
import os
import subprocess
import sys

import pytest

from ansible_collections.bulwark.k8s.plugins.filter.policy_findings import policy_findings
from ansible_collections.bulwark.k8s.plugins.module_utils.base.errors import InputError
from ansible_collections.bulwark.k8s.plugins.module_utils.base.objects import Unknown
from ansible_collections.bulwark.k8s.plugins.module_utils.policy.languages.kyverno_cluster_policy import unknown_values
from tests.support.admission import kyverno, named
from tests.support.builders import config_map, pod, resource, waiver
from tests.support.kyverno import (
    DENY,
    NO_HOST_PID,
    cluster_policy,
    denying,
    equals,
    exception,
    in_cel,
    kinds,
    validating,
)
from tests.support.verdicts import by_name, violations, warnings

PASSWORD = "correct-horse"
SECRET = resource("Secret", "login", "shop", data={"password": base64.b64encode(PASSWORD.encode()).decode()})
SHOUTED = "{{ to_upper(base64_decode(request.object.data.password)) }}"
LOOPBACK = "http://127.0.0.1:1/"
CALL = [{"name": "answer", "apiCall": {"service": {"url": LOOPBACK}}}]
NEVER = in_cel("false")


def from_config_map(name, namespace="shop"):
    context = [{"name": "limits", "configMap": {"name": name, "namespace": namespace}}]
    return validating(denying("{{ limits.data.closed }}", "yes"), context=context)


def on_pod(name, validate=DENY, **fields):
    return validating(validate, kinds("Pod", names=[name]), **fields)


def over(items):
    return on_pod("plain", {"foreach": [{"list": items, **DENY}]})


COPY = {"kubectl.kubernetes.io/last-applied-configuration": '{"data": {"password": "correct-horse"}}'}
RULES = {
    "loop-syntax": over("request.object.spec.[containers"),
    "loop-function": over("revers(request.object.spec.initContainers)"),
    "loop-root": over("reverse(reqest.object.spec.containers)"),
    "loop-request": over("request.objet.spec.containers"),
    "loop-braces": over("{{ request.object.spec.containers }}"),
    "loop-over-nothing": over("keys(request.object.metadata.labels)"),
    "copy": validating(DENY | {"message": "{{ to_upper(to_string(request.object)) }}"}, kinds("ServiceAccount")),
    "twins": on_pod("twin", NO_HOST_PID),
    "message": on_pod("plain", DENY | {"message": "{{ request.name }} in {{ request.namespace }}"}),
    "text": on_pod("odd", denying("{{ length(request.object.spec.hostname) }}", 4)),
    "config-map": from_config_map("limits", "{{ request.namespace }}"),
    "no-config-map": from_config_map("absent"),
    "call": on_pod("plain", denying("{{ answer }}", 1), context=CALL),
    "call-in-loop": on_pod("plain", {"foreach": [{"list": "request.object.spec.containers", "context": CALL, **DENY}]}),
    "call-not-reached": on_pod("plain", context=CALL, preconditions=equals("{{ request.operation }}", "DELETE")),
    "dns": on_pod("plain", denying(f"{{{{ is_external_url('{LOOPBACK}') }}}}", True)),
    "dns-in-message": on_pod("plain", DENY | {"message": f"{{{{ is_external_url('{LOOPBACK}') }}}}"}),
    "signature": on_pod("plain", {"manifests": {"attestors": []}}),
    "user": on_pod("plain", denying("{{ request.userInfo.username || '' }}", "eve")),
    "roles": on_pod("plain", denying("{{ request.clusterRoles || '' }}", "admin")),
    "empty-loop": on_pod("plain", {"foreach": [{"list": "request.object.spec.initContainers", **DENY}]}),
    "image-unread": on_pod("odd"),
    "image-read": on_pod("odd", denying("{{ images.containers.app.tag }}", "1")),
    "secret": validating(DENY | {"message": f"it is {SHOUTED}"}, kinds("Secret")),
    "secret-in-error": validating(denying(f"{{{{ divide('{SHOUTED}', `0`) }}}}", 1), kinds("Secret")),
}


@pytest.fixture(scope="module")
def findings():
    twins = [pod("twin", "shop", hostPID=is_bad) for is_bad in (False, True, False)]
    odd = pod("odd", "shop", {"image": "Not An Image"}, hostname="\x85\u2028\x7f\U0001f600")
    policies = [cluster_policy(rule, name=name) for name, rule in RULES.items()]
    references = [config_map("limits", "shop", closed="yes")]
    applied = resource("ServiceAccount", "applied", "shop", metadata={"annotations": COPY})
    return policy_findings([*twins, pod("plain", "shop"), odd, SECRET, applied], policies, references=references)


@pytest.mark.parametrize(
    ("policy", "result", "message"),
    [
        ("twins", "fail", "no host PID. rule rule failed at path /spec/hostPID/"),
        ("message", "fail", "plain in shop"),
        ("text", "fail", "rule rule failed"),
        ("call", "error", "the context entry answer calls an API"),
        ("call-in-loop", "error", "the context entry answer calls an API"),
        ("dns", "error", "needs the network"),
        ("dns-in-message", "error", "needs the network"),
        ("signature", "error", "verifies the signature of a manifest"),
        ("user", "error", "set user_info"),
        ("roles", "error", "reads request.clusterRoles"),
        ("loop-syntax", "error", "cannot be evaluated: SyntaxError"),
        ("loop-function", "error", "unknown function: revers"),
        ("loop-root", "error", "did you mean request?"),
        ("loop-request", "error", "did you mean object?"),
        ("loop-braces", "error", "write it without {{ and }}"),
        ("copy", "fail", "{{ to_upper("),
        ("image-unread", "fail", "rule rule failed"),
        ("image-read", "error", "invalid reference format"),
        ("secret", "fail", f"it is {SHOUTED}"),
        ("secret-in-error", "error", "the reason may hold a secret"),
    ],
)
def test_the_one_finding_of_a_rule(findings, policy, result, message):
    [found] = [one for one in findings if one["policy"] == policy]
    assert found["result"] == result
    assert message in found["message"]


@pytest.mark.parametrize(("policy", "result"), [("config-map", "fail"), ("no-config-map", "error")])
def test_a_config_map_is_found_among_the_references(findings, policy, result):
    assert {one["result"] for one in findings if one["policy"] == policy} == {result}


@pytest.mark.parametrize("policy", ["call-not-reached", "empty-loop", "loop-over-nothing"])
def test_a_rule_that_gave_no_verdict_is_named(findings, policy):
    said = {(one["result"], one["message"].partition(":")[0]) for one in findings if one["policy"] == policy}
    assert said == {("warn", "matched nothing")}


def test_no_secret_is_shown(findings):
    assert PASSWORD not in str(findings).lower()


def test_an_update_sees_the_old_object_and_an_old_violation_is_no_excuse():
    added = denying("{{ request.oldObject.spec.hostPID || 'absent' }}", "absent")
    same_images = denying(
        "{{ length(images.containers) }}/{{ request.oldObject.spec.initContainers[0].name || '' }}", "1/"
    )
    rules = [
        validating(one, name=name) for name, one in {"added": added, "pid": NO_HOST_PID, "init": same_images}.items()
    ]
    init = {"initContainers": [{"name": "first", "image": "a"}]}
    new = [pod(name, hostPID=True, **init) for name in ("changed", "same")]
    policy = cluster_policy(*rules, validationFailureAction="Enforce")
    found = violations(new, policy, operation="UPDATE", old_resources=[pod("changed"), new[1]])
    assert {(one["resource"]["name"], one["rule"], one["result"]) for one in found} == {
        *(("changed", rule, "fail") for rule in ("added", "pid", "init")),
        ("same", "pid", "fail"),
    }


def test_a_deletion_is_shown_as_the_old_object():
    protected = denying("{{ request.operation }} {{ request.oldObject.metadata.name }}", "DELETE kept")
    policy = cluster_policy(validating(protected), validating(NO_HOST_PID, name="pattern"))
    assert by_name(violations([pod("kept"), pod("other", hostPID=True)], policy, operation="DELETE")) == {
        "kept": "fail"
    }


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("validate", "message"),
    [
        (denying("{{ reqest.name }}", "a"), "kyverno does not load the rule: policy contains invalid variables"),
        ({"podSecurity": {"level": "baseline", "version": "v1.1"}}, "kyverno does not load the rule"),
        (NO_HOST_PID | {"message": "{{ request.object.spec }}"}, "kyverno crashed"),
    ],
)
def test_a_rule_that_stops_the_program_is_an_error_and_hides_no_other(validate, message):
    policy = cluster_policy(validating(validate, name="broken"), validating(name="sound"))
    found = {one["rule"]: one for one in violations(pod("a", hostPID=True), policy)}
    assert {rule: one["result"] for rule, one in found.items()} == {"broken": "error", "sound": "fail"}
    assert message in found["broken"]["message"]


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Puts a script in the program's place."""

    def program(script):
        (tmp_path / "kyverno").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "kyverno").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    return program


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("exit 0", "gave no result"),
        ("""echo '{"results": [{"rule": "bulwark-0-", "resu'""", "gave no result"),
        ("""echo '{"results": [{"rule": "bulwark-0-", "result": "pass", "properties": {}}]}'""", "gave no result"),
        ("""echo '{"results": [{"rule": "last", "message": "0"}]}'""", "gave no result"),
        ("echo '[1]'", "gave no result"),
        ("echo 'Error: unknown flag: --output-format' >&2; exit 1", "too old"),
    ],
)
def test_a_program_that_does_not_prove_its_work_passes_nothing(program, script, message):
    program(script)
    found = violations([pod("a"), pod("b")], cluster_policy(validating(NO_HOST_PID)))
    assert by_name(found) == {"a": "error", "b": "error"}
    assert message in found[0]["message"]


def test_the_program_gets_no_cluster_and_no_object_in_a_file(program, tmp_path, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "the-users"))
    program(f'/bin/cat ./* > {tmp_path}/files; /bin/cat "$KUBECONFIG" > {tmp_path}/kubeconfig')
    violations(SECRET, cluster_policy(validating(DENY, kinds("Secret"))))
    assert SECRET["data"]["password"] not in (tmp_path / "files").read_text()
    assert '"server": "https://127.0.0.1:0"' in (tmp_path / "kubeconfig").read_text()


def test_only_rules_that_are_not_in_cel_need_the_program(monkeypatch):
    monkeypatch.setenv("PATH", "")
    found = violations(pod("a"), cluster_policy(validating(NEVER, name="cel"), validating(name="deny")))
    assert {one["rule"]: (one["result"], one["message"]) for one in found} == {
        "cel": ("fail", "failed expression: false"),
        "deny": ("error", "there is no kyverno on PATH; install Kyverno's CLI, 1.17 or later"),
    }


def test_patterns_need_no_cel_engine():
    module = "ansible_collections.bulwark.k8s.plugins.module_utils"
    language = f"{module}.policy.languages.kyverno_cluster_policy.policy"
    code = f"import sys, {language}; print('{module}.cel.runtime' in sys.modules)"
    environment = {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True) == "False\n"


@pytest.mark.parametrize(
    ("document", "problem"),
    [
        (validating({"patern": {}}), "spec.rules[0].validate.patern: unknown field; did you mean pattern?"),
        (validating({"message": "no"}), "spec.rules[0].validate: needs exactly one of pattern"),
        (validating({"deny": {"conditions": {"al": []}}}), "deny.conditions.al: unknown field; did you mean all?"),
        (validating(preconditions=[{"key": 1, "operator": "Eqals"}]), "did you mean Equals?"),
        (
            validating({"foreach": [{"list": "a", "foreach": [{"list": "b"}]}]}),
            "foreach[0].foreach[0]: needs exactly one",
        ),
        (validating(DENY, {"resources": {"namespaces": ["a"]}}), "match: each of its entries needs resources.kinds"),
        (validating(imageExtractors={"Pod": []}), "imageExtractors: Kyverno takes them only in a rule with"),
        (validating({}), "spec.rules[0]: needs exactly one of validate"),
        (validating(in_cel("1 +")), "spec.rules[0].validate.cel.expressions[0].expression: "),
        (
            validating(NEVER, celPreconditions=named(a="1")),
            "spec.rules[0].celPreconditions[0].expression: must evaluate",
        ),
    ],
)
def test_a_misshapen_rule_is_refused(document, problem):
    with pytest.raises(InputError) as caught:
        policy_findings(pod("a"), cluster_policy(document))
    assert problem in str(caught.value)


@pytest.mark.parametrize(
    ("policy", "result", "message"),
    [
        (cluster_policy(validating(NEVER, kinds("deployment"))), "error", "did you mean Deployment?"),
        (cluster_policy(validating(NEVER, kinds("Deploymnet"))), "warn", "did you mean Deployment?"),
        *(
            (cluster_policy(validating(NEVER, kinds(kind))), "error", "matches nothing; write Kind")
            for kind in ("apps/Deployment", "Deployment.apps", "Ingress.networking.k8s.io")
        ),
        *(
            (cluster_policy(validating(NEVER, kinds(kind))), "error", "did you mean apps/v1?")
            for kind in ("app/v1/Deployment", "apps/v2/Deployment", "batch/*/Deployment")
        ),
        (cluster_policy(validating(NEVER, kinds("v2/Deployment"))), "warn", "did you mean apps/v1?"),
        (cluster_policy(validating(in_cel("!has(object.spec.hostPid)"))), "error", "did you mean /spec/hostPID?"),
        (
            cluster_policy(
                validating(NEVER), annotations={"pod-policies.kyverno.io/autogen-controllers": "Job, CronJob"}
            ),
            "warn",
            "Kyverno passes over the controller ' CronJob'",
        ),
        (
            kyverno("true", autogen={"podControllers": {"controllers": ["Deployment"]}}),
            "warn",
            "Kyverno passes over the controller 'Deployment'",
        ),
    ],
)
def test_what_kyverno_would_take_in_silence_is_named(policy, result, message):
    assert [one["result"] for one in policy_findings(pod("a"), policy) if message in one["message"]] == [result]


@pytest.mark.parametrize("action", ["mutate", "generate", "verifyImages"])
def test_other_rules_are_named_and_do_not_stop_the_rest(action):
    policy = cluster_policy({"name": "other", "match": kinds("Pod"), action: {"a": 1}}, validating(NEVER))
    [failure, note] = policy_findings(pod("a"), policy)
    assert failure["result"] == "fail"
    assert note["message"].startswith("the rule other was not run: it ")


def test_policies_of_one_name_keep_to_their_namespaces():
    policies = [cluster_policy(validating(NEVER), namespace=namespace) for namespace in ("a", "b")]
    in_c = resource(
        "NamespacedValidatingPolicy", "classic", "c", "policies.kyverno.io/v1", spec=kyverno("false")["spec"]
    )
    found = violations([pod(name, name) for name in "abcd"], [*policies, in_c])
    assert {one["resource"]["name"]: one["policy"] for one in found} == {name: f"{name}/classic" for name in "abc"}


def test_a_policy_reads_no_config_map_of_another_namespace():
    policy = cluster_policy(from_config_map("limits", "other"), namespace="shop")
    [found] = violations(pod("a", "shop"), policy, references=[config_map("limits", "other", closed="no")])
    assert "outside the Policy's namespace" in found["message"]


@pytest.mark.parametrize("side", ["match", "exclude"])
def test_a_namespace_that_is_not_given_is_an_error_only_where_it_matters(side):
    selection = {side: kinds("Pod", namespaceSelector={"matchLabels": {"a": "b"}})}
    policy = cluster_policy(validating(in_cel("!has(object.spec.hostPID)")) | selection)
    assert by_name(violations([pod("bad", hostPID=True), pod("good")], policy)) == {"bad": "error"}


@pytest.mark.parametrize("user", [{"clusterRoles": ["cluster-admin"]}, {"subjects": [{"kind": "User", "name": "a"}]}])
def test_nobody_is_exempt_for_what_is_not_known_of_them(user):
    policy = cluster_policy(validating(NEVER, kinds("Pod") | user, exclude=user))
    assert by_name(violations(pod("a"), [policy, exception("classic", user)])) == {"a": "fail"}


def test_an_exception_holds_among_the_policies_only_and_is_named():
    policy, exempting = cluster_policy(validating(NEVER)), exception("classic", kinds("Pod", names=["a"]))
    objects = [pod("a"), pod("b")]
    assert by_name(violations([*objects, exempting], policy)) == {"a": "fail", "b": "fail"}
    assert by_name(violations(objects, [policy, exempting])) == {"b": "fail"}
    assert [one["message"] for one in warnings(objects, [policy, exempting])] == [
        "the PolicyException kyverno/classic was applied"
    ]


@pytest.mark.parametrize(
    ("match", "count"),
    [
        (kinds("Pod", operations=["DELETE"]), 1),
        ({"resources": {"namespaceSelector": {"matchLabels": {"a": "b"}}}}, 1),
        (kinds("Pod", namespaceSelector={"matchLabels": {"a": "b"}}), 0),
    ],
)
def test_an_exception_that_exempts_more_than_it_says_is_named(match, count):
    policies = [cluster_policy(validating(NEVER, kinds("ConfigMap"))), exception("classic", match)]
    found = policy_findings([config_map("a", "shop"), resource("Namespace", "shop")], policies)
    assert sum("kyverno/classic exempts" in one["message"] for one in found) == count


def test_a_waiver_covers_a_rule_of_a_namespaced_policy():
    waivers = [waiver("shop/classic", {"kind": "Pod", "namespace": "shop", "name": "a"}, rule="rule")]
    policy = cluster_policy(validating(NEVER), namespace="shop")
    assert by_name(violations([pod("a", "shop"), pod("b", "shop")], policy, waivers=waivers)) == {
        "a": "skip",
        "b": "fail",
    }


@pytest.mark.parametrize(("narrowing", "results"), [({}, ["skip"]), ({"rule": "0"}, ["error", "skip"])])
def test_a_waiver_for_one_validation_lets_the_object_on_to_the_next(narrowing, results):
    policy = kyverno("!has(object.spec.hostNetwork)", "object.spec.securityContext.runAsNonRoot")
    [first] = violations(pod("a", hostNetwork=True), policy)
    digest = {"ruleDigest": first["rule_digest"]} if narrowing else {}
    waivers = [waiver("kyverno", first["resource"], **narrowing, **digest)]

    assert sorted(one["result"] for one in violations(pod("a", hostNetwork=True), policy, waivers=waivers)) == results


def test_a_waiver_must_tell_a_policy_from_the_built_in_check_of_its_name():
    policy, named_pod = (
        cluster_policy(validating(NEVER), name="baseline"),
        {"kind": "Pod", "namespace": "*", "name": "a"},
    )

    assert by_name(violations(pod("a"), policy, waivers=[waiver("baseline", named_pod, rule="rule")])) == {"a": "skip"}
    with pytest.raises(InputError, match="would cover both the policy and the built-in check"):
        violations(pod("a"), policy, waivers=[waiver("baseline", named_pod)])


def test_a_policy_that_is_not_scored_fails_where_it_is_enforced():
    policy = cluster_policy(
        validating(NEVER | {"failureActionOverrides": [{"action": "Enforce", "namespaces": ["prod-*"]}]}),
        annotations={"policies.kyverno.io/scored": "false"},
    )

    assert by_name(policy_findings([pod("a", "prod-1"), pod("b", "dev")], policy)) == {"a": "fail", "b": "warn"}


def test_cel_takes_params_and_the_webhooks_conditions():
    reference = {"name": "limits", "parameterNotFoundAction": "Deny"}
    validate = in_cel(
        "params.data.closed != 'yes'", paramKind={"apiVersion": "v1", "kind": "ConfigMap"}, paramRef=reference
    )
    webhook = {"matchConditions": named(a="object.metadata.name != 'spared'")}
    objects = [pod("a", "shop"), pod("spared", "shop"), pod("b", "bare")]
    policy = cluster_policy(validating(validate), webhookConfiguration=webhook)
    found = violations(objects, policy, references=[config_map("limits", "shop", closed="yes")])
    assert by_name(found) == {"a": "fail", "b": "error"}


@pytest.mark.parametrize(
    ("rule", "is_read"),
    [
        ('{"pattern": {"spec": {"containers": [{"image": "*:1"}]}}}', False),
        ('{"pattern": {"spec": {"containers": [{"env": [{"=(value)": "a"}]}]}}}', True),
        ('{"pattern": {"spec": {"containers": [{"env": [{"v*": "a"}]}]}}}', True),
        ('{"list": "request.object.spec.[containers, initContainers][]", "key": "{{ element.name }}"}', False),
        ('{"list": "request.object.spec.containers", "key": "{{ element.env[].name }}"}', False),
        ('{"list": "request.object.spec.containers", "key": "{{ to_string(element.env) }}"}', True),
        ('{"list": "request.object.spec.containers", "key": "{{ to_string(element) }}"}', True),
        ('{"key": "{{ request.object.spec.containers[0] }}"}', True),
        ('{"key": "{{ request.object.spec.containers[].env[].* }}"}', True),
        ('{"key": "{{ request.object }}"}', True),
        ('{"list": "items(request.object.spec.containers[0].env[0], `k`, `v`)", "key": "{{ element.v }}"}', True),
        ('{"key": "{{ request.object.spec.containers[0].env[0].{{ field }} }}"}', True),
        ('{"key": "{{ request.object.metadata.name }}"}', False),
        ('{"podSecurity": {"level": "restricted"}}', False),
    ],
)
def test_whether_a_rule_may_read_an_unknown_value(rule, is_read):
    assert unknown_values.may_read(rule, Unknown(("spec", "containers", 0, "env", 0, "value"), "${A}")) == is_read
