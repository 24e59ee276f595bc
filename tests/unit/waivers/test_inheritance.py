"""What a controller makes inherits waivers. test_inherited_waivers.py shows it with the real controllers."""

from types import SimpleNamespace

import pytest

from ansible_collections.bulwark.k8s.plugins.module_utils.base.findings import Finding
from ansible_collections.bulwark.k8s.plugins.module_utils.base.objects import Identity
from ansible_collections.bulwark.k8s.plugins.module_utils.kube.schemas.admitted import as_admitted
from ansible_collections.bulwark.k8s.plugins.module_utils.kube.schemas.registry import Schemas
from ansible_collections.bulwark.k8s.plugins.module_utils.policy.sweep.folding import Folding
from ansible_collections.bulwark.k8s.plugins.module_utils.policy.sweep.lineage import Lineage, Origin
from ansible_collections.bulwark.k8s.plugins.module_utils.policy.sweep.made_pods import PodTemplate
from ansible_collections.bulwark.k8s.plugins.module_utils.waivers.register import Waivers
from ansible_collections.bulwark.k8s.plugins.module_utils.waivers.waiver import read_waivers
from ansible_collections.bulwark.k8s.plugins.plugin_utils.packs import read_packs
from tests.support.admission import binding, native
from tests.support.builders import pod, policy, resource, rule, waiver
from tests.support.compiling import compiled
from tests.support.verdicts import violations, warnings
from tests.support.workloads import job, template, workload

AGENT = {"kind": "Deployment", "namespace": "a", "name": "agent"}
ON_PODS = policy(rule("Exist", "/tty", "container") | {"name": "tty"}, selectors=[{"apiVersion": "v1", "kind": "Pod"}])
CONFINED = {"runAsUser": 1000680000, "capabilities": {"drop": ["ALL"]}, "allowPrivilegeEscalation": False}
SECRET = {"name": "kube-api-access-a", "projected": {"sources": [{"secret": {"name": "a"}}]}}


@pytest.mark.parametrize(
    ("live", "is_made", "is_made_with_additions"),
    [
        (pod("a", container={"securityContext": CONFINED}, securityContext={"fsGroup": 1}), True, True),
        (pod("a", container={"resources": {"limits": {"cpu": "1"}}}, nodeName="a"), True, True),
        (pod("a", container={"securityContext": {"runAsUser": 0}}), False, True),
        (pod("a", container={"securityContext": {"capabilities": {"add": ["KILL"]}}}), False, True),
        (pod("a", container={"command": ["sh"]}), False, True),
        (pod("a", serviceAccountName="admin"), False, False),
        (pod("a", volumes=[SECRET]), False, True),
        (pod("a", ephemeralContainers=[{"name": "debug", "image": "a"}]), False, True),
        (pod("a", container={"image": "other"}), False, False),
    ],
)
def test_a_pod_may_differ_from_its_template_only_by_what_gives_it_no_power(live, is_made, is_made_with_additions):
    template, live = PodTemplate({"spec": pod("a")["spec"]}), as_admitted(live, Schemas())
    assert template.makes(live, allows_additions=False) == is_made
    assert template.makes(live, allows_additions=True) == is_made_with_additions


@pytest.mark.parametrize(
    ("gives_messages", "on_job", "on_pod", "reported"),
    [
        (False, ["a", "b"], ["c", "d"], 0),
        (False, ["a", "b"], ["a", "b", "c"], 3),
        (True, ["Job web needs a label"], ["is privileged"], 1),
        (True, ["web in the Job web is privileged"], ["web in the pod web-x7 is privileged"], 0),
        (True, ["[Implied by pods] <web-pod> is privileged"], ["<web-x7> is privileged"], 0),
    ],
)
def test_a_pod_keeps_the_findings_that_its_workload_lacks(gives_messages, on_job, on_pod, reported):
    owner, made = job("web", "a"), pod("web-x7", "a")
    origins = {"Job": Origin(), "Pod": Origin((Identity.of(owner),), current=1)}
    lineage = SimpleNamespace(origin=lambda body: origins[body["kind"]], is_history=lambda _: False)
    rules = [SimpleNamespace(name="a", gives_messages=gives_messages)]
    folding = Folding(lineage, Waivers(), [SimpleNamespace(name="a", rules=rules)])

    def sifted(body, messages):
        return folding.sift(body, [Finding("fail", "a", "a", "low", one, Identity.of(body)) for one in messages])

    assert len(sifted(owner, on_job)) == len(on_job)
    assert len(sifted(made, on_pod)) == reported


def test_names_are_reserved_only_where_the_policy_would_not_refuse_a_forged_replica_set():
    pack = {one["metadata"]["name"]: one for one in read_packs(["pod-security-baseline"])}
    waivers = [waiver("test", AGENT), waiver("pod-security-host-namespaces", AGENT)]
    manifests = compiled("vap", ON_PODS, pack["pod-security-host-namespaces"], waivers=waivers).manifests
    names = {one["metadata"]["name"] for one in manifests}
    assert names == {"test", "test.waived-names", "pod-security-host-namespaces"}


def test_our_own_engine_runs_the_compiled_policies_as_an_audit_of_a_cluster_must():
    owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "agent-x", "uid": "1", "controller": True}
    metadata = {"ownerReferences": [owner], "labels": {"pod-template-hash": "x"}}
    body = resource("Pod", "a", "a", metadata=metadata, spec=pod("a", container={"tty": True})["spec"])
    manifests = compiled("vap", ON_PODS, waivers=[waiver("test", AGENT)]).manifests
    assert violations(body, manifests, user_info={"username": "system:kube-controller-manager"}) == []
    assert [one["result"] for one in violations(body, manifests, user_info={"username": "someone"})] == ["fail"]


def made(kind, name, owner, metadata=None, **spec):
    api_version = "batch/v1" if owner[0] in ("CronJob", "Job") else "apps/v1"
    reference = {"apiVersion": api_version, "kind": owner[0], "name": owner[1], "uid": owner[1], "controller": True}
    metadata = {"uid": name, "ownerReferences": [reference], **(metadata or {})}
    return resource(kind, name, "a", "v1" if kind == "Pod" else api_version, metadata, spec=spec)


def is_admitted(body, manifests, user="system:kube-controller-manager"):
    findings = violations(body, manifests, user_info={"username": user})
    assert [one["message"] for one in findings if one["result"] == "error"] == []
    return not findings


@pytest.mark.parametrize(
    ("path", "is_covered"), [("/metadata/labels/team", False), ("/spec/template/metadata/labels/team", True)]
)
@pytest.mark.parametrize("kind", ["Pod", "ReplicaSet"])
def test_the_labels_of_what_is_made_are_waived_only_as_the_templates(kind, path, is_covered):
    body = made(kind, "agent-x", ("Deployment", "agent"), **workload("ReplicaSet", "a", "a")["spec"])
    if kind == "Pod":
        body = made(kind, "a", ("ReplicaSet", "agent-x"), {"labels": {"pod-template-hash": "x"}}, **pod("a")["spec"])
    selectors = [{"apiVersion": body["apiVersion"], "kind": kind}]
    has_team = policy(rule("NotExist", "/metadata/labels/team") | {"name": "team"}, selectors=selectors)
    waivers = [waiver("test", AGENT | {"path": path})]
    assert is_admitted(body, compiled("vap", has_team, waivers=waivers).manifests) == is_covered
    owners = tuple(Identity("apps/v1", one, "a", "agent") for one in ("ReplicaSet", "Deployment") if one != kind)
    finding = Finding("fail", "test", "team", "low", "", Identity.of(body), path="/metadata/labels/team", owners=owners)
    assert Waivers(read_waivers(waivers)).waive(finding) == is_covered


def replica_set(name, revision, day, history="", **selector):
    digest = {"pod-template-hash": name.rpartition("-")[2]}
    annotations = {"deployment.kubernetes.io/revision": revision, "deployment.kubernetes.io/revision-history": history}
    metadata = {"annotations": annotations, "labels": digest, "creationTimestamp": f"2026-01-0{day}T00:00:00Z"}
    spec = {"selector": {"matchLabels": {"app": "web", **digest, **selector}}, "template": template("web", name)}
    return made("ReplicaSet", name, ("Deployment", "web"), metadata, **spec)


def origin_of(body, *others):
    listed = SimpleNamespace(owners=lambda scope: [one for one in (body, *others) if one["kind"] == scope.kind])
    return Lineage(listed, allows_additions=False).origin(body)


@pytest.mark.parametrize(
    ("candidate", "is_made"),
    [
        (replica_set("web-c5", "2", 2), True),
        (replica_set("web-c5", "", 2), False),
        (replica_set("web-c5", "4", 2), False),
        (replica_set("other-c5", "2", 2), False),
        (replica_set("web-mine", "2", 2), False),
        (replica_set("web-c5", "2", 2, more="labels"), False),
        *((replica_set("web-c5", revision, 5), False) for revision in "123"),
    ],
)
def test_after_a_rollback_only_the_deployments_own_replica_sets_come_from_it(candidate, is_made):
    metadata = {"uid": "web", "annotations": {"deployment.kubernetes.io/revision": "4"}}
    others = workload("Deployment", "web", "a", metadata=metadata), replica_set("web-b4", "4", 1, history="1")
    origin = origin_of(candidate, *others, replica_set("web-d6", "3", 3))
    assert bool(origin.owners) == is_made
    assert origin.current == 0


@pytest.mark.parametrize(
    ("name", "created", "is_made"),
    [
        ("db-29453760", "01-01", True),
        ("db-29453760", "03-01", False),
        ("db-39453760", "01-01", False),
        ("db-1", "01-01", False),
    ],
)
def test_an_ended_job_comes_from_a_cron_job_only_if_it_was_created_when_it_was_due(name, created, is_made):
    metadata = {"uid": "db", "creationTimestamp": "2025-01-01T00:00:00Z"}
    cron_job = resource("CronJob", "db", "a", "batch/v1", metadata, spec={"jobTemplate": job("db", "a")})
    cron_job["status"] = {"lastScheduleTime": "2026-02-01T00:00:00Z"}
    annotations = {"batch.kubernetes.io/cronjob-scheduled-timestamp": "2026-01-01T00:00:00Z"}
    metadata = {"annotations": annotations, "creationTimestamp": f"2026-{created}T00:00:01Z"}
    ended = made("Job", name, ("CronJob", "db"), metadata, template=template("db", "other:1"))
    ended["status"] = {"conditions": [{"type": "Complete", "status": "True"}]}
    assert bool(origin_of(ended, cron_job).owners) == is_made


@pytest.mark.parametrize(
    ("path", "in_template", "in_pod", "on_host", "is_covered"),
    [
        ("*", 0, 9, [0], True),
        ("*", 1, 9, [0], False),
        ("*", 1, 9, [1], True),
        ("*", 0, 2, [0, 1], True),
        ("*", 0, 1, [0], True),
        ("*", 0, 1, [0, 1], False),
        ("1", 0, 9, [0], True),
        ("1", 1, 9, [0], False),
    ],
)
def test_a_stateful_sets_waiver_counts_the_volumes_of_its_template(path, in_template, in_pod, on_host, is_covered):
    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data-db-0"}}]
    volumes += [
        {"name": f"v{n}", **({"hostPath": {"path": "/"}} if n in on_host else {"emptyDir": {}})} for n in (0, 1)
    ]
    body = made("Pod", "db-0", ("StatefulSet", "db"), **pod("a", volumes=volumes)["spec"])
    selectors = [{"apiVersion": "v1", "kind": "Pod"}]
    no_host = policy(rule("Exist", f"/spec/volumes/{path}/hostPath", "pod"), selectors=selectors)
    resources = [
        AGENT | {"kind": "StatefulSet", "name": "db", "path": f"/spec/template/spec/volumes/{in_template}/hostPath"},
        AGENT | {"kind": "Pod", "name": "db-0", "path": f"/spec/volumes/{in_pod}/hostPath"},
    ]
    assert is_admitted(body, compiled("vap", no_host, waivers=[waiver("test", *resources)]).manifests) == is_covered


@pytest.mark.parametrize(
    ("resources", "name", "is_refused", "warned"),
    [
        ([("CronJob", "db")], "db-30000000", True, 0),
        ([("CronJob", "db")], "db-20260101", False, 0),
        ([("CronJob", "db"), ("Job", "db-*")], "db-30000000", False, 0),
        ([("CronJob", "*")], "db-30000000", False, 1),
        ([("*", "d*")], "db-30000000", False, 0),
    ],
)
def test_only_the_job_names_of_a_cron_job_that_is_named_in_full_are_reserved(resources, name, is_refused, warned):
    waivers = [waiver("test", *(AGENT | {"kind": kind, "name": pattern} for kind, pattern in resources))]
    output = compiled("vap", ON_PODS, waivers=waivers)
    guard = [one for one in output.manifests if one["metadata"]["name"] == "test.waived-names"]
    assert bool(guard and not is_admitted(job(name, "a"), guard, "someone")) == is_refused
    assert len(output.warnings) == warned
    of_job = made("Pod", "a", ("Job", "db-30000000"), **pod("a", container={"tty": True})["spec"])
    assert is_admitted(of_job, output.manifests) == (not warned)


def test_names_are_reserved_only_in_the_namespaces_of_the_binding():
    bound = binding("test")
    bound["spec"]["matchResources"] = {"namespaceSelector": {"matchLabels": {"tier": "strict"}}}
    manifests = compiled("vap", native("false", name="test"), bound, waivers=[waiver("test", AGENT)]).manifests
    assert manifests[-1]["metadata"]["name"] == "test.waived-names"
    assert manifests[-1]["spec"]["matchResources"] == bound["spec"]["matchResources"]


def by_container(count):
    resources = (AGENT | {"apiVersion": "apps/v1", "name": f"web-{n}", "container": f"app-{n}"} for n in range(count))
    return compiled("vap", ON_PODS, waivers=[waiver("test", *resources)])


def test_hundreds_of_waivers_by_container_fit_in_one_expression():
    assert by_container(800).unsupported == []


def test_waivers_do_not_nest_a_policy_too_deeply_for_our_own_engine():
    manifests = by_container(40).manifests
    for name, is_covered in ("app-39", True), ("app-38", False):
        spec = pod("a", container={"name": name, "tty": True})["spec"]
        body = made("Pod", "a", ("ReplicaSet", "web-39-x"), {"labels": {"pod-template-hash": "x"}}, **spec)
        assert is_admitted(body, manifests) == is_covered


@pytest.mark.parametrize(("kind", "rules"), [("Pod", []), ("Deployment", ["unused-waiver"])])
def test_a_check_that_sees_no_made_pods_does_not_call_their_waiver_unused(kind, rules):
    objects = {"Pod": pod("a"), "Deployment": workload("Deployment", "other", "a")}
    selectors = [{"apiVersion": objects[kind]["apiVersion"], "kind": kind}]
    policies = [policy(rule("Exist", "/tty", "container"), selectors=selectors)]
    findings = warnings(objects[kind], policies, waivers=[waiver("test", AGENT)])
    assert [one["rule"] for one in findings if one["policy"] == "bulwark"] == rules


def test_kinitiras_is_said_to_deny_the_pods_of_a_waived_workload():
    [warning] = compiled("kinitiras", ON_PODS, waivers=[waiver("test", AGENT)]).warnings
    assert warning.message.startswith("kinitiras denies a waived workload's Pods")
    pods = AGENT | {"kind": "Pod", "name": "agent-*"}
    assert compiled("kinitiras", ON_PODS, waivers=[waiver("test", AGENT, pods)]).warnings == []
