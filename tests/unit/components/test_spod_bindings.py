"""Which containers the operator's webhooks act on, and which of them count as confined."""

import pytest

from ansible_collections.bulwark.k8s.plugins.module_utils.base.objects import Manifest
from ansible_collections.bulwark.k8s.plugins.module_utils.components.spod.chain.rules.confinement import is_enforcing
from ansible_collections.bulwark.k8s.plugins.module_utils.components.spod.chain.rules.offline import OfflineChain
from ansible_collections.bulwark.k8s.plugins.module_utils.components.spod.chain.rules.selection import (
    HookScope,
    unbound_findings,
)
from ansible_collections.bulwark.k8s.plugins.module_utils.components.spod.chain.rules.view import ChainView
from ansible_collections.bulwark.k8s.plugins.module_utils.components.spod.rules.releases import Release
from tests.support.builders import pod, resource
from tests.support.spod_specs import binding, recording, seccomp, selinux, using

PROFILES = seccomp("web", "read"), selinux("typed")
ONE, ANY = binding("one", "web"), binding("any", "web", image="*")
ANY_TYPED = binding("typed", "typed", image="*", kind="SelinuxProfile")
OWN = {"securityContext": {"seccompProfile": {"type": "RuntimeDefault"}}}
SIDECAR = {"initContainers": [{"name": "sidecar", "image": "sidecar"}]}


def view(*bodies, version="0.10.1"):
    return ChainView([Manifest(one, "test") for one in bodies], Release.parse(version))


def offline(*bodies, version=None):
    chain = OfflineChain("default", version and Release.parse(version))
    return chain.findings_on([Manifest(one, "test") for one in (*PROFILES, *bodies)])


def unbound(body, *bindings, version="0.10.1", is_running=False):
    known = view(*PROFILES, *bindings, version=version)
    return list(unbound_findings(Manifest(body, "test"), HookScope((), ()), known, is_running=is_running))


@pytest.mark.parametrize(
    ("version", "bindings", "body", "expected"),
    [
        ("0.10.1", [ONE], pod("a", "default", OWN), [("fail", "app")]),
        ("1.0.0", [ONE], pod("a", "default", OWN), []),
        ("0.10.1", [ONE], pod("a", "default", **OWN), []),
        ("0.10.1", [ONE], pod("a", "default", using("operator/web.json")), []),
        ("1.0.0", [ANY], pod("a", "default", **OWN), [("warn", "app")]),
        ("1.0.0", [ANY], pod("a", "default", **SIDECAR), []),
        ("1.0.0", [ANY, ONE], pod("a", "default", **SIDECAR), [("fail", "sidecar")]),
        ("1.0.0", [ANY, ONE], pod("a", "default", using("operator/web.json"), **SIDECAR), [("fail", "sidecar")]),
        ("1.0.0", [ANY], pod("a", "default", using("operator/web.json")), []),
        (
            "1.0.0",
            [ANY, seccomp("logs", default="LOG")],
            pod("a", "default", using("operator/logs.json")),
            [("warn", "app")],
        ),
        ("1.0.0", [ANY_TYPED, ONE], pod("a", "default"), [("fail", "app")]),
    ],
)
def test_the_containers_that_the_webhook_will_pass_over(version, bindings, body, expected):
    assert [(one.result, one.container) for one in unbound(body, *bindings, version=version)] == expected


def test_two_bindings_for_any_image():
    assert [one.result for one in offline(ANY, ANY_TYPED, version="1.0.0")] == ["fail", "fail"]
    assert [one.result for one in offline(ANY, ANY_TYPED)] == ["warn", "warn"]
    assert offline(ANY, binding("same", "web", image="*"), binding("far", "typed", "far", "*", "SelinuxProfile")) == []
    [running] = unbound(pod("a", "default", **using(selinux_type="typed.process")), ANY, ANY_TYPED, is_running=True)
    assert "only one binding for *" in running.message


@pytest.mark.parametrize(("version", "binds"), [("0.8.0", False), ("0.8.2", False), ("0.8.3", True), ("0.8", True)])
def test_any_image_came_with_0_8_3(version, binds):
    assert [one.rule for one in offline(ANY, version=version)] == ([] if binds else ["binding-ineffective"])
    template = pod("operator", container={"image": f"registry.example.com/operator:v{version}"})
    operator = resource("Deployment", "security-profiles-operator", "spo", "apps/v1", spec={"template": template})
    assert view(operator, version="0.8").binds_any_image == binds


@pytest.mark.parametrize(
    ("image", "results"),
    [("app", ["warn"]), ("app:2", ["warn"]), ("app:1@sha256:00", ["warn"]), ("app:1", []), ("other:1", [])],
)
def test_an_image_that_differs_only_in_its_tag(image, results):
    found = offline(binding("b", "web", image=f"registry.example.com/{image}"), pod("a"))
    assert [one.result for one in found] == results


@pytest.mark.parametrize(
    ("image", "said"),
    [
        ("registry.example.com/*", "knows no patterns"),
        ("registry.example.com/app:2", "with its tag"),
        ("registry.example.com/pap:1", "did you mean registry.example.com/app:1?"),
        ("app:1", "did you mean registry.example.com/app:1?"),
    ],
)
def test_a_binding_that_just_misses_every_container_fails(image, said):
    [finding] = offline(binding("b", "web", image=image), pod("a"), version="1.0.0")

    assert finding.result == "fail"
    assert said in finding.message


def test_two_bindings_for_one_image_must_not_name_two_profiles_of_a_kind():
    rival, beside = binding("rival", "other"), binding("typed", "typed", kind="SelinuxProfile")

    assert [one.result for one in offline(ONE, rival, seccomp("other"), version="1.0.0")] == ["fail", "fail"]
    assert offline(ONE, beside, binding("same", "web"), version="1.0.0") == []


def test_a_slip_in_a_recordings_selector_is_named():
    labelled = pod("a") | {"metadata": {"name": "a", "labels": {"app": "web"}}}

    [finding] = offline(recording("r", podSelector={"matchLabels": {"app": "wbe"}}), labelled)

    assert finding.message.endswith("did you mean app=web?")


@pytest.mark.parametrize(
    ("name", "containers", "results"),
    [
        ("web", ["app"], []),
        ("web", ["ap"], ["fail"]),
        ("web", ["app", "app2"], ["warn"]),
        ("web.v1", ["app"], ["fail"]),
        ("w" * 64, ["app"], ["fail"]),
    ],
)
def test_a_recording_that_the_daemon_cannot_follow(name, containers, results):
    found = offline(recording(name, containers=containers, podSelector={}), pod("a"))
    assert [one.result for one in found] == results


def test_malformed_labels_select_nothing():
    odd = pod("a")
    odd["metadata"]["labels"] = {"app": ["web"]}
    assert offline(recording("r", containers=["ap"]), odd) == []


@pytest.mark.parametrize(("action", "confines"), [("ALLOW", False), ("ERRNO", True)])
def test_a_profile_that_logs_confines_only_by_the_rules_of_its_bases(action, confines):
    child = seccomp("child", default="LOG", baseProfileName="base")
    base = seccomp("base", "read", action=action, baseProfileName="child")
    assert is_enforcing(Manifest(child, "test"), view(child, base)) == confines
