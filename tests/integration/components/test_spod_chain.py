"""The chain from pod to profile to node, on real CRDs. `tests/lab/spo_daemon.py` plays the daemons."""

import json

import pytest
import yaml

from ansible_collections.bulwark.k8s.plugins.module_utils.components.spod.rules.config import Rendering, configure
from tests.lab import spo
from tests.lab.cluster import needs_upstream, running_lab
from tests.lab.proxy import answering, ask, request_type, through
from tests.lab.spo_bundle import bundle
from tests.lab.spo_controller import Controller
from tests.lab.spo_daemon import GROUP, NODES, Daemons
from tests.support.builders import pod, policy, resource, rule, waiver
from tests.support.spod_specs import binding, of_the_operator, recording, seccomp, selinux, using

BOUND = {"spo.x-k8s.io/enable-binding": "true", "spo.x-k8s.io/enable-recording": "true"}
ANY_POD = policy(rule("Exist", "/spec/hostPID"), selectors=[{"apiVersion": "v1", "kind": "Pod"}])
OTHER = [pytest.mark.other_versions, needs_upstream]


@pytest.fixture(scope="module", params=["0.10.1", *(pytest.param(one, marks=OTHER) for one in ("0.8.4", "1.0.0"))])
def release(request):
    return request.param


@pytest.fixture(scope="module")
def lab(release):
    with running_lab() as lab:
        lab.install_operators(release)
        Controller(lab, "v1" if release == "1.0.0" else "v1alpha1").settle()
        Daemons(lab, release).start_pods()
        yield lab


@pytest.fixture
def daemons(lab, release):
    return Daemons(lab, release)


@pytest.fixture
def prompt_daemons(daemons, lab, service):
    """Connection options with which the daemons have reported on a profile by the time that its write is answered."""

    def route(handler):
        answer = ask(lab, handler)
        if request_type(handler) == "write":
            daemons.reconcile()
        handler.reply(*answer)

    service.routes["*"] = route
    return through(service, lab)


@pytest.fixture
def namespace(lab, new_name):
    lab.create_many([resource("Namespace", new_name, metadata={"labels": BOUND})])
    return new_name


@pytest.fixture
def web(namespace, release):
    """A profile named after the test's namespace, and the path by which a pod names it."""
    folder = f"{namespace}/" if release == "0.8.4" else ""
    return seccomp(namespace, "read", namespace=namespace), f"operator/{folder}{namespace}.json"


@pytest.fixture
def call(module, lab):
    return lambda name, **options: module(name, **{"kubeconfig": str(lab.kubeconfig), **options})


def verdicts(result):
    found = (one for one in result["findings"] if one["policy"] == "spod")
    return sorted((one["result"], one["rule"], one["resource"]["kind"]) for one in found)


def test_a_missing_profile_stops_the_batch_unless_it_is_waived(gate, web, namespace):
    profile, path = web
    wrong = pod("a", namespace, **using(path.replace(".json", "x.json")))
    refused = gate(profile, wrong, binding("b", "none-such", namespace))
    assert not refused["changed"]
    assert verdicts(refused) == [("fail", "profile-missing", "Pod"), ("fail", "profile-missing", "ProfileBinding")]
    assert f"did you mean {path}?" in refused["msg"]
    assert gate(wrong, waivers=[waiver("spod", {"kind": "Pod", "name": "a", "namespace": namespace})])["changed"]


def test_a_workload_is_written_once_its_profile_is_on_every_node(gate, daemons, prompt_daemons, web, namespace):
    profile, path = web
    batch = pod("a", namespace, **using(path)), binding("b", namespace, namespace), profile
    daemons.states = {"node-b": "Error", "node-c": None}
    stopped = gate(*batch, wait_timeout=1, **prompt_daemons)
    assert verdicts(stopped) == [("fail", "profile-not-installed", "SeccompProfile")]
    assert "Error on node-b; missing on node-c" in stopped["msg"]
    assert [one["resource"]["kind"] for one in stopped["changes"] if one["written"]] == ["SeccompProfile"]
    with daemons.running():
        accepted = gate(
            *batch, waivers=[waiver("spod", {"kind": "SeccompProfile", "name": namespace, "namespace": "*"})]
        )
    assert verdicts(accepted) == [("skip", "profile-not-installed", "SeccompProfile")]
    assert [one["resource"]["kind"] for one in accepted["changes"]] == ["ProfileBinding", "Pod"]


def test_a_workload_waits_for_the_profile_of_a_binding_that_is_live(gate, lab, daemons, web, namespace, release):
    version = "v1" if release == "1.0.0" else "v1alpha1"
    lab.create_many([binding("b", namespace, namespace) | {"apiVersion": f"{GROUP}/{version}"}])
    daemons.states = {"node-b": "Error"}

    with daemons.running():
        stopped = gate(pod("a", namespace), web[0], wait_timeout=1)

    assert [one["resource"]["kind"] for one in stopped["changes"] if one["written"]] == ["SeccompProfile"]


def test_a_workload_needs_the_webhook_as_the_batch_asks_for_it(gate, lab, daemons, web, namespace, release):
    def selecting(*terms):
        selector = {"matchExpressions": [{"key": "spo.x-k8s.io/enable-binding", "operator": "Exists"}, *terms]}
        hook = {"name": "binding.spo.io", "failurePolicy": "Ignore", "namespaceSelector": selector}
        return configure({"webhookOptions": [hook]}, release, Rendering(partial=True)).manifest

    operator = Controller(lab, "v1" if release == "1.0.0" else "v1alpha1")
    bound = web[0], binding("b", namespace, namespace), pod("a", namespace)
    try:
        with daemons.running():
            early = gate(selecting({"key": "spared", "operator": "DoesNotExist"}), *bound, wait_timeout=2)
        operator.settle()
        # The operator overlooks a term that is dropped.
        spared = resource("Namespace", namespace, metadata={"labels": BOUND | {"spared": "yes"}})
        overlooked = gate(selecting(), spared, *bound)
    finally:
        gate(configure({}, release, Rendering(partial=True)).manifest)
        operator.settle()

    assert "the webhooks differ" in early["msg"]
    assert ("fail", "binding-ineffective", "ProfileBinding") in verdicts(overlooked)
    assert lab.get("pod/a", "-n", namespace) is None


def test_the_spods_wait_covers_its_profiles(call, daemons, prompt_daemons, web):
    daemons.states = {"node-a": "InProgress"}
    late = call("spod", profiles=[web[0]], wait=True, wait_timeout=1, gate=False, **prompt_daemons)
    daemons.states = {}
    with daemons.running():
        done = call("spod", profiles=[web[0]], wait=True, gate=False)
    assert late["failed"]
    assert "InProgress on node-a" in late["msg"]
    assert done["passed"]


def test_a_binding_or_a_recording_that_can_have_no_effect(gate, web, namespace, release):
    unlabelled = binding("b", namespace, "default"), seccomp(namespace, "read", namespace="default")
    refused = gate(*unlabelled, recording("r", namespace))
    assert "the namespace default lacks the label spo.x-k8s.io/enable-binding" in refused["msg"]
    assert "its recorder is off; set enableBpfRecorder" in refused["msg"]
    labelling = resource("Namespace", "default", metadata={"labels": BOUND})
    assert gate(*unlabelled, labelling, check_mode=True)["passed"]


def test_a_change_of_the_spod_is_held_against_the_profiles(call, gate, namespace, release):
    typed = f"{namespace}_{namespace}.process" if release == "0.8.4" else f"{namespace}.process"
    profile = selinux(namespace)
    profile["metadata"]["namespace"] = namespace
    refused = gate(profile, pod("a", namespace, **using(selinux_type=typed)))
    assert verdicts(refused) == [("fail", "profile-unsupported", "SelinuxProfile")]
    raw = of_the_operator("RawSelinuxProfile", "raw", policy="(blockinherit container)")
    apparmor = of_the_operator("AppArmorProfile", "aa", abstract={}, policy="profile aa {}")
    spec = {"enableSelinux": True, "enableAppArmor": True, "enableBpfRecorder": True}
    everything = [
        profile,
        raw,
        apparmor,
        recording("r", namespace),
        binding("b", namespace, namespace, kind="SelinuxProfile"),
    ]
    assert verdicts(call("spod", spec=spec, profiles=everything, gate=False, check_mode=True)) == []


def test_an_audit_names_nodes_and_unbound_pods_and_counts_the_confined(call, lab, daemons, web, namespace):
    profile, path = web
    privileged = {"image": "other", "securityContext": {"privileged": True}}
    ended = pod("ended", namespace, **using("operator/gone.json"))
    pods = [
        pod("early", namespace),
        pod("good", namespace, **using(path)),
        pod("root", namespace, privileged, **using(path)),
    ]
    with daemons.running():
        assert call("spod", profiles=[profile, binding("b", namespace, namespace)], gate=False)["passed"]
    lab.create_many([*pods, ended])
    lab.kubectl(
        "patch",
        "pod/ended",
        "-n",
        namespace,
        "--subresource=status",
        "--type=merge",
        '--patch={"status": {"phase": "Failed"}}',
    )
    lab.kubectl("delete", f"securityprofilenodestatuses/{namespace}-node-c", "-n", namespace)

    audited = call("policy_audit", policies=[ANY_POD], namespaces=[namespace])
    assert verdicts(audited) == [("fail", "pod-not-bound", "Pod"), ("fail", "profile-not-installed", "SeccompProfile")]
    assert f"Pod {namespace}/early (container app): is not confined by the profile {namespace}" in audited["msg"]
    assert "missing on node-c" in audited["msg"]
    assert audited["confinement"] == {"containers": 3, "confined": 1}

    info = call("spod_profile_info", namespaces=[namespace])
    by_workload = {one["resource"]["name"]: one["containers"][0]["seccomp"] for one in info["workloads"]}
    assert by_workload == {"early": None, "good": namespace, "root": None}
    [described] = info["profiles"]
    assert described["nodes"] == dict(zip(NODES, ["Installed", "Installed", "Missing"], strict=True))
    assert [user["name"] for user in described["users"]] == ["good", "root", "b"]


def test_a_live_binding_to_a_missing_profile(module, gate, call, lab, service, namespace, release):
    dead = binding("b", "none-such", namespace)
    version = "v1" if release == "1.0.0" else "v1alpha1"
    lab.create_many([dead | {"apiVersion": f"{GROUP}/{version}"}, pod("a", namespace, {"image": "other"})])
    auditing = {"policies": [ANY_POD], "namespaces": [namespace]}
    assert verdicts(call("policy_audit", **auditing)) == [("fail", "profile-missing", "ProfileBinding")]
    labelled = resource("Namespace", namespace, metadata={"labels": BOUND})
    assert verdicts(gate(labelled, pod("b", namespace))) == [("fail", "profile-missing", "ProfileBinding")]
    for place in ("", f"/namespaces/{namespace}"):
        service.routes[f"/apis/{GROUP}/{version}{place}/profilebindings"] = answering(403)
    unread = module("policy_audit", **auditing, **through(service, lab))
    assert set(verdicts(unread)) == {("warn", "not-read", "ProfileBinding")}


def test_an_apply_does_not_undo_what_is_live(call, gate, daemons, web, new_name, release):
    name, path = f"{new_name}-own", web[1]
    assert gate(resource("Namespace", name, metadata={"labels": BOUND}))["passed"]
    profile, user = web[0], pod("a", name, {"image": "other"}, **using(path))
    near = seccomp(name, "read", namespace=name)
    with daemons.running():
        assert call("spod", profiles=[profile, near, binding("b", name, name)], gate=False)["passed"]
        assert gate(user)["passed"]
    assert verdicts(gate(resource("Namespace", name))) == [("fail", "binding-ineffective", "ProfileBinding")]
    for one in (profile, near):
        one["spec"]["disabled"] = True
    disabling = call("spod", profiles=[profile, near], gate=False)
    assert verdicts(disabling) == [("fail", "profile-not-installed", kind) for kind in ("Pod", "ProfileBinding")]
    own = {"securityContext": {"seccompProfile": {"type": "RuntimeDefault"}}}
    beside = gate(resource("Namespace", name, metadata={"labels": BOUND}), pod("b", name, own), check_mode=True)
    assert verdicts(beside) == ([] if release == "1.0.0" else [("fail", "pod-not-bound", "Pod")])


def test_selinux_stays_on_while_it_is_used_and_no_two_kinds_share_a_name(call, lab, daemons, web, namespace):
    def configure(is_on, **options):
        return call("spod", spec={"enableSelinux": is_on}, gate=False, **options)

    typed = selinux(namespace)
    typed["metadata"]["namespace"] = namespace
    with daemons.running():
        configure(True, profiles=[typed, binding("b", namespace, namespace, kind="SelinuxProfile")])
    try:
        assert ("fail", "profile-unsupported", "SelinuxProfile") in verdicts(configure(False))
        assert "has the same name" in call("spod", profiles=[web[0]], gate=False)["msg"]
    finally:
        assert configure(False, accept_profile_loss=True)["passed"]


def test_a_pod_on_a_node_with_no_daemon_is_not_confined(call, lab, daemons, web, namespace):
    call("spod", profiles=[web[0]], gate=False)
    lab.create_many([pod(node, namespace, nodeName=node, **using(web[1])) for node in ("node-a", "gpu")])
    daemons.reconcile()
    audited = call("policy_audit", policies=[ANY_POD], namespaces=[namespace])
    assert verdicts(audited) == [("fail", "profile-not-installed", "Pod")]
    assert audited["confinement"] == {"containers": 2, "confined": 1}


def test_a_pod_on_a_node_where_its_profile_has_failed_is_not_confined(call, lab, daemons, web, namespace):
    call("spod", profiles=[web[0]], gate=False)
    lab.create_many([pod(node, namespace, nodeName=node, **using(web[1])) for node in ("node-a", "node-b")])
    daemons.states = {"node-b": "Error"}
    daemons.reconcile()

    assert call("spod_profile_info", namespaces=[namespace])["confinement"] == {"containers": 2, "confined": 1}


@pytest.mark.thorough
def test_an_audit_of_profiles_alone_goes_by_the_pods_of_its_namespaces(run, call, lab, daemons, web, namespace):
    call("spod", profiles=[web[0]], gate=False)
    daemons.reconcile()
    variables = json.dumps({"spod_profiles": [web[0]], "policy_audit_namespaces": [namespace], "policy_gate": False})
    lab.create_many([pod("a", namespace, **using(web[1]))])

    done = run("ansible-playbook", "-i", "lab,", "bulwark.k8s.audit", "-e", variables, env=lab.env)

    assert done.returncode == 0, done.stdout
    assert "100%" in done.stdout


def test_pods_speak_for_their_workload(call, lab, web, namespace):
    def owned_by(body, owner):
        reference = {key: owner[key] for key in ("apiVersion", "kind")} | {
            "name": "app",
            "uid": "1",
            "controller": True,
        }
        return body | {"metadata": body["metadata"] | {"ownerReferences": [reference]}}

    deployment, replica_set = (spo.workload(kind, "app", namespace) for kind in ("Deployment", "ReplicaSet"))
    pods = [owned_by(pod(name, namespace, **using(web[1])), replica_set) for name in "ab"]
    lab.create_many([deployment, owned_by(replica_set, deployment), *pods])
    call("spod", profiles=[web[0]], gate=False)
    [workload] = call("spod_profile_info", namespaces=[namespace])["workloads"]
    assert workload["resource"]["kind"] == "Deployment"
    assert [(one["seccomp"], one["pods"]) for one in workload["containers"]] == [(namespace, 2)]


def test_a_profile_that_is_in_use_is_not_pruned(gate, namespace):
    profile = selinux(namespace)
    options = {"apply_set": "profiles", "apply_set_namespace": namespace, "namespace": namespace, "prune": True}
    kept = resource("ConfigMap", "kept", namespace)
    assert gate(profile, kept, **options)["passed"]
    pruning = gate(kept, binding("b", namespace, namespace, kind="SelinuxProfile"), check_mode=True, **options)
    assert "delete" not in [one["action"] for one in pruning["changes"]]


def test_a_run_without_profiles_asks_only_an_audits_question_for_bindings(module, lab, service, namespace):
    plain = pod("a", namespace, **using("profiles/own.json", "container_t"))
    assert module("gated_apply", resources=[plain], policies=[ANY_POD], **through(service, lab))["changed"]
    assert [one for one in service.targets if GROUP in one] == []
    audited = module(
        "policy_audit", policies=[ANY_POD], baseline=[plain], namespaces=[namespace], **through(service, lab)
    )
    assert audited["passed"]
    lists = [one for one in service.targets if "limit=" in one and one.startswith("/apis/")]
    assert [one.partition("?")[0].rpartition("/")[2] for one in lists] == ["profilebindings"]


def test_profiles_that_may_not_be_listed_are_an_error(module, lab, service, web, namespace, release):
    profiles = f"/apis/{GROUP}/{'v1' if release == '1.0.0' else 'v1beta1'}"
    for place in ("", f"/namespaces/{namespace}"):
        service.routes[f"{profiles}{place}/seccompprofiles"] = answering(403)
    user, connection = pod("a", namespace, **using(web[1])), through(service, lab)
    refused = module("gated_apply", resources=[user], gate=False, **connection)
    assert ("error", "profile-missing", "Pod") in verdicts(refused)
    lab.create_many([user])
    audited = module("policy_audit", policies=[ANY_POD], namespaces=[namespace], **connection)
    assert ("error", "not-read", "SeccompProfile") in verdicts(audited)
    assert "confinement" not in audited
    assert "cannot be listed" in module("spod_profile_info", namespaces=[namespace], **connection)["msg"]


def test_an_export_merges_replicas_and_a_second_changes_nothing(call, lab, daemons, namespace, tmp_path):
    def export(**options):
        return call("spod_profile_export", dest="profiles", recordings=[namespace], **options)

    assert "has made no profile" in export()["msg"]
    with lab.session() as send:
        daemons.record(send, namespace, "app", "one", ["write", "read"])
        daemons.record(send, namespace, "app", "two", ["read", "open"])
        assert export(check_mode=True)["changed"]
        assert not (tmp_path / "profiles").exists()
        assert export()["profiles"][0]["new_syscalls"] == ["open", "read", "write"]
        assert not export()["changed"]
        daemons.record(send, namespace, "app", "three", ["close"])
    [diff] = export(diff=True)["diff"]
    assert set(diff["after"].splitlines()) - set(diff["before"].splitlines()) == {"    - close"}
    assert "labels" not in yaml.safe_load((tmp_path / f"profiles/{namespace}-app.yaml").read_text())["metadata"]
    assert call("spod", profile_paths=["profiles"], gate=False)["changed"]


@pytest.mark.thorough
def test_the_operators_manifests_and_its_settings_pass_the_gate_together(lab_with_controllers, run, tmp_path):
    """The guide goes on to write them."""
    (tmp_path / "operator.yaml").write_text(yaml.safe_dump_all(bundle()))
    variables = {
        "policy_gate": False,
        "policy_manifest_paths": ["operator.yaml"],
        "spod_spec": {"enableSelinux": True},
        "spod_profiles": [selinux("web")],
    }
    arguments = "-i", "lab,", "bulwark.k8s.apply", "--check", "-e", json.dumps(variables)
    done = run("ansible-playbook", *arguments, env=lab_with_controllers.env)
    assert done.returncode == 0, done.stdout
    assert "create SecurityProfilesOperatorDaemon" in done.stdout


def test_a_cluster_without_the_operator_has_none_of_its_profiles(module, lab_with_controllers):
    def dry_run(**settings):
        options = {"kubeconfig": str(lab_with_controllers.kubeconfig), "gate": False, "check_mode": True}
        return module(
            "gated_apply", resources=[spo.workload("Deployment", "a", "default", **using(**settings))], **options
        )

    assert dry_run(selinux_type="udica.process", apparmor="own")["passed"]
    assert "the Security Profiles Operator is not installed" in dry_run(path="operator/web.json")["msg"]


@pytest.mark.thorough
@pytest.mark.parametrize("playbook", ["check", "plan"])
def test_the_playbooks_without_a_cluster_know_the_roles_profiles(run, playbook):
    variables = {
        "policy_definitions": [ANY_POD],
        "policy_manifests": [pod("a", **using("operator/wbe.json"))],
        "spod_profiles": [seccomp("web", "read")],
        "spod_operator_version": "1.0.0",
    }
    done = run("ansible-playbook", "-i", "offline,", f"bulwark.k8s.{playbook}", "-e", json.dumps(variables))
    assert done.returncode
    assert "did you mean operator/web.json? [spod/profile-missing]" in done.stdout


def test_the_module_that_waits_covers_the_clusters_profiles(call, daemons, web):
    call("spod", profiles=[web[0]], gate=False)
    daemons.states = {"node-b": "Error"}
    daemons.reconcile()
    waited = call("spod_wait", previous=call("spod_info"), wait_timeout=1)
    assert waited["failed"]
    assert "is not installed: it is Error on node-b" in waited["msg"]


def test_an_operator_that_has_not_started_is_judged_by_its_spod(module, openshift, new_name):
    unlabelled = binding("b", new_name), seccomp(new_name, "read")
    options = {"kubeconfig": str(openshift.kubeconfig), "gate": False, "check_mode": True}
    assert "default lacks the label" in module("gated_apply", resources=unlabelled, **options)["msg"]
