"""A waiver covers what the real controllers make from its workload, and nothing that only claims to come from it."""

import json
import time
from copy import deepcopy

import pytest

from tests.lab.cluster import running_lab
from tests.lab.loops import eventually
from tests.support.admission import binding, native
from tests.support.builders import policy, resource, rule, waiver
from tests.support.compiling import compiled, enforce
from tests.support.workloads import RBAC, job, role_binding, template, workload

KINDS = {"Pod": "v1", "ReplicationController": "v1", "CronJob": "batch/v1", "Job": "batch/v1"}
KINDS |= dict.fromkeys(["DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"], "apps/v1")
WORKLOADS = sorted(KINDS.keys() - {"Pod"})
TTY = {"tty": True, "resources": {"limits": {"cpu": "1"}}}
CLAIM = {"metadata": {"name": "data"}, "spec": {"accessModes": ["ReadWriteOnce"]}}
CLAIM["spec"]["resources"] = {"requests": {"storage": "1Gi"}}


def no_tty(name, kinds=KINDS):
    """It is about the namespace of the same name."""
    selectors = [{"apiVersion": KINDS[kind], "kind": kind} for kind in kinds]
    in_namespace = {"when": [{"cond": "Equal", "dataRef": {"from": "current", "path": "/metadata/namespace"}}]}
    in_namespace["when"][0]["value"] = {"string": name}
    return policy(rule("Exist", "/tty", "container") | {"name": "tty"} | in_namespace, name=name, selectors=selectors)


def violating(kind, namespace):
    """It is named after its kind."""
    name = kind.lower()
    once = template(name, container=TTY, restartPolicy="Never")
    if kind == "Job":
        return job(name, namespace, template=once, completionMode="Indexed", completions=1)
    if kind == "CronJob":
        spec = {"schedule": "* * * * *", "jobTemplate": {"spec": {"template": once}}, "suspend": True}
        return resource(kind, name, namespace, "batch/v1", spec=spec)
    if kind == "ReplicationController":
        return resource(kind, name, namespace, spec={"template": template(name, container=TTY)})
    if kind == "DaemonSet":
        placed = template(name, container=TTY, nodeSelector={"for": namespace}, tolerations=[{"operator": "Exists"}])
        return workload(kind, name, namespace, template=placed)
    claims = {"volumeClaimTemplates": [CLAIM]} if kind == "StatefulSet" else {}
    return workload(kind, name, namespace, container=TTY, **claims)


def waiving(namespace, *kinds, **fields):
    resources = ({"kind": kind, "namespace": namespace, "name": kind.lower(), **fields} for kind in kinds)
    return [waiver(namespace, *resources)]


def found(result):
    """What a controller has named goes by its kind alone."""
    objects = ((one["result"], one["resource"]) for one in result["findings"] if one["resource"])
    return sorted(f"{said} {one['kind']}" + " forged" * ("forged" in one["name"]) for said, one in objects)


class Tenant:
    """One namespace of a lab with controllers."""

    def __init__(self, lab, name):
        self.lab, self.name = lab, name
        lab.create_many([resource("Namespace", name)])
        eventually(lambda: self.listed("ServiceAccount"))

    def send(self, *request, **options):
        with self.lab.session() as send:
            return send(*request, **options)

    def listed(self, kind):
        everything = resource(kind, "", self.name, KINDS.get(kind, "v1"))
        return [{**everything, **one} for one in self.send("GET", everything)[1]["items"]]

    def start(self, *kinds):
        """Returns once each workload has a pod."""
        if "DaemonSet" in kinds:
            self.lab.create_many([resource("Node", self.name, metadata={"labels": {"for": self.name}})])
        self.lab.create_many(violating(kind, self.name) for kind in kinds)
        if "CronJob" in kinds:
            overdue = {"status": {"lastScheduleTime": time.strftime("%FT%TZ", time.gmtime(time.time() - 90))}}
            self.patch("cronjob/cronjob", overdue, "--subresource=status")
            self.patch("cronjob/cronjob", {"spec": {"suspend": False, "concurrencyPolicy": "Forbid"}})
        self.wait_for_pods(len(kinds))

    def patch(self, name, patch, *options):
        self.lab.kubectl("patch", "-n", self.name, name, "--patch", json.dumps(patch), *options)

    def wait_for_pods(self, count):
        eventually(lambda: len(self.listed("Pod")) == count)

    def forged(self, kind, name="forged"):
        """A copy of the first object of the kind, with its owner, that the owner's controller will leave alone."""
        real = self.listed(kind)[0]
        metadata = {key: real["metadata"][key] for key in ("labels", "ownerReferences")}
        return resource(kind, name, self.name, KINDS[kind], metadata, spec=deepcopy(real["spec"]))


@pytest.fixture
def tenant(lab_with_controllers, new_name):
    yield Tenant(lab_with_controllers, new_name)
    lab_with_controllers.kubectl("delete", "node", new_name, "--ignore-not-found")


@pytest.fixture
def audit(module, tenant):
    def audit(kinds=KINDS, **options):
        options = {"kubeconfig": str(tenant.lab.kubeconfig), "namespaces": [tenant.name], **options}
        return found(module("policy_audit", policies=[no_tty(tenant.name, kinds)], **options))

    return audit


def test_a_violation_is_given_once_and_its_waiver_covers_the_pods(tenant, audit):
    tenant.start(*WORKLOADS)
    assert audit() == [f"fail {kind}" for kind in WORKLOADS]
    assert audit(waivers=waiving(tenant.name, *WORKLOADS)) == [f"skip {kind}" for kind in WORKLOADS]
    assert audit(["Pod"]) == ["fail Pod"] * 7
    assert audit(["Pod"], waivers=waiving(tenant.name, *WORKLOADS, container="app", path="/tty")) == ["skip Pod"] * 7


@pytest.mark.thorough
def test_a_waiver_reaches_no_further_than_it_says(tenant, audit):
    tenant.start("Deployment", "CronJob")
    by_path = waiving(tenant.name, "Deployment", "CronJob", path="/spec/template/spec/*/tty")
    assert audit(["Pod"], waivers=by_path) == ["fail Pod", "skip Pod", "warn Waiver"]
    elsewhere = waiving(tenant.name, "Deployment", container="other")
    assert audit(["Pod"], waivers=elsewhere) == ["fail Pod", "fail Pod", "warn Waiver"]
    on_pods = waiving(tenant.name, "Pod", name="deployment-*")
    assert audit(waivers=on_pods) == ["fail CronJob", "fail Deployment", "skip Pod"]


def test_a_pod_that_is_not_what_its_owner_makes_fails_by_itself(tenant, audit):
    tenant.start("StatefulSet")
    changed, injected, misowned = (tenant.forged("Pod", f"forged-{name}") for name in "abc")
    changed["spec"]["containers"][0]["image"] = "other:1"
    injected["spec"]["containers"].append({"name": "sidecar", "image": "sidecar:1"})
    misowned["metadata"]["ownerReferences"][0]["uid"] = "0"
    for pod in (changed, injected, misowned):
        pod["metadata"]["finalizers"] = ["example.com/keep"]
        pod["spec"]["volumes"][0]["persistentVolumeClaim"]["claimName"] = f"data-{pod['metadata']['name']}"
    tenant.lab.create_many([changed, injected, misowned])
    assert audit(waivers=waiving(tenant.name, "StatefulSet")) == [*["fail Pod forged"] * 3, "skip StatefulSet"]


@pytest.mark.thorough
def test_what_an_earlier_template_has_made_is_reported_while_it_runs(tenant, audit):
    """No pod gets ready in the lab, so each rollout stands still."""
    kinds = "CronJob", "Deployment", "StatefulSet"
    tenant.start(*kinds)
    for name in ("deployment/deployment", "statefulset/statefulset"):
        tenant.patch(name, {"spec": {"template": {"spec": {"containers": [{"name": "app", "tty": False}]}}}})
    tenant.patch(
        "cronjob/cronjob",
        [{"op": "remove", "path": "/spec/jobTemplate/spec/template/spec/containers/0/tty"}],
        "--type=json",
    )
    tenant.wait_for_pods(4)
    assert audit() == ["fail Job", "fail Pod", "fail ReplicaSet"]
    assert audit(waivers=waiving(tenant.name, *kinds)) == ["skip Job", "skip Pod", "skip ReplicaSet"]
    tenant.patch("deployment/deployment", {"spec": {"replicas": 0}})
    eventually(lambda: not any(one["status"]["replicas"] for one in tenant.listed("ReplicaSet")))
    assert audit() == ["fail Job", "fail Pod"]


@pytest.mark.thorough
def test_a_replica_set_that_joins_a_deployment_later_fails_by_itself(tenant, audit):
    tenant.start("Deployment")
    time.sleep(1)
    forged = tenant.forged("ReplicaSet")
    forged["spec"]["template"]["spec"]["containers"][0]["image"] = "other:1"
    for labels in (forged["spec"]["selector"]["matchLabels"], forged["spec"]["template"]["metadata"]["labels"]):
        labels["pod-template-hash"] = "other"
    tenant.lab.create_many([forged])
    tenant.wait_for_pods(2)
    assert audit(waivers=waiving(tenant.name, "Deployment")) == ["fail ReplicaSet forged", "skip Deployment"]


@pytest.mark.thorough
def test_a_job_with_other_settings_than_its_cron_job_fails_by_itself(tenant, audit):
    tenant.start("CronJob")
    forged = violating("Job", tenant.name)
    forged["metadata"] = tenant.forged("Job")["metadata"] | {"labels": {}}
    forged["spec"] = violating("CronJob", tenant.name)["spec"]["jobTemplate"]["spec"] | {"parallelism": 0}
    tenant.lab.create_many([forged])

    assert audit(waivers=waiving(tenant.name, "CronJob")) == ["fail Job forged", "skip CronJob"]


@pytest.mark.thorough
def test_a_rego_rule_may_find_another_thing_in_a_pod_than_in_its_workload(tenant, module, tmp_path):
    tenant.start("Deployment")
    (tmp_path / "a.rego").write_text(
        'package main\ndeny contains "needs a team" if input.kind == "Deployment"\n'
        'deny contains "has a terminal" if input.spec.containers[_].tty'
    )
    options = {"kubeconfig": str(tenant.lab.kubeconfig), "namespaces": [tenant.name]}

    assert found(module("policy_audit", policy_paths=["a.rego"], **options)) == ["fail Deployment", "fail Pod"]


@pytest.mark.thorough
def test_a_replica_set_of_an_earlier_template_is_shown_beside_its_deployment(tenant, audit):
    tenant.start("Deployment")
    tenant.patch("deployment/deployment", {"spec": {"template": {"spec": {"hostname": "other"}}}})
    tenant.wait_for_pods(2)
    assert audit(waivers=waiving(tenant.name, "Deployment")) == ["skip Deployment", "skip ReplicaSet"]


@pytest.mark.thorough
def test_a_pod_whose_owner_cannot_be_listed_fails_by_itself(tenant, audit):
    tenant.start("Deployment")
    rules = [{"apiGroups": [""], "resources": ["pods"], "verbs": ["list"]}]
    role = resource("Role", "pods", tenant.name, RBAC, rules=rules)
    tenant.lab.create_many([role, role_binding("pods", tenant.name, "pods", user="nobody")])
    tenant.lab.await_right("nobody", "list", "pods", tenant.name)
    options = {"waivers": waiving(tenant.name, "Deployment"), "api_key": tenant.lab.tokens["nobody"]}
    assert audit(["Pod"], **options) == ["fail Pod", "warn ReplicaSet", "warn Waiver"]


@pytest.mark.thorough
def test_a_waived_workloads_pods_do_not_stop_the_move_to_deny(tenant, module):
    tenant.start("Deployment")
    options = {"kubeconfig": str(tenant.lab.kubeconfig), "target": "vap", "action": "Deny", "check_mode": True}
    options["policies"] = [no_tty(tenant.name)]
    assert found(module("policy_install", **options)) == ["fail Deployment"]
    assert found(module("policy_install", waivers=waiving(tenant.name, "Deployment"), **options)) == []
    by_pattern = waiving(tenant.name, "Deployment", name="deploy*")
    assert "fail Pod" in found(module("policy_install", waivers=by_pattern, **options))


@pytest.mark.thorough
def test_a_stateful_set_whose_volume_is_waived_gets_pods_that_pass_an_audit(enforcing_lab, module, new_name):
    tenant = Tenant(enforcing_lab, new_name)
    selectors = [{"apiVersion": KINDS[kind], "kind": kind, "namespace": new_name} for kind in ("Pod", "StatefulSet")]
    policies = [policy(rule("Exist", "/spec/volumes/*/hostPath", "pod"), name=new_name, selectors=selectors)]
    waivers = waiving(new_name, "StatefulSet", path="/spec/template/spec/volumes/0/hostPath")
    enforce(enforcing_lab, compiled("vap", *policies, waivers=waivers).manifests)
    body = violating("StatefulSet", new_name)
    body["spec"]["template"]["spec"]["volumes"] = [{"name": "logs", "hostPath": {"path": "/var/log"}}]
    enforcing_lab.create_many([body])
    tenant.wait_for_pods(1)
    options = {"kubeconfig": str(enforcing_lab.kubeconfig), "namespaces": [new_name]}
    assert found(module("policy_audit", policies=policies, waivers=waivers, **options)) == ["skip StatefulSet"]
    findings = module("policy_audit", admission_policies=True, **options)["findings"]
    assert [one for one in findings if one["policy"] == new_name] == []


@pytest.mark.thorough
def test_the_policy_that_reserves_names_goes_with_its_waiver(module, lab, new_name):
    options = {"kubeconfig": str(lab.kubeconfig), "target": "vap", "action": "Audit", "set_name": new_name}
    options["policies"] = [no_tty(new_name, ["Pod"])]
    module("policy_install", waivers=waiving(new_name, "Deployment"), **options)
    assert lab.get("validatingadmissionpolicy", f"{new_name}.waived-names")
    assert found(module("policy_install", **options)) == []
    assert not lab.get("validatingadmissionpolicy", f"{new_name}.waived-names")
    lab.kubectl("delete", "validatingadmissionpolicy,validatingadmissionpolicybinding", new_name)


def on_pods_in_cel(name):
    expression = f"request.namespace != '{name}' || object.spec.containers.all(c, !has(c.tty))"
    return [native(expression, name=name), binding(name)]


@pytest.fixture(
    scope="module", params=["one-user", "own-accounts", pytest.param("1.30", marks=pytest.mark.other_versions)]
)
def enforcing_lab(request):
    flags = [] if request.param == "one-user" else ["--use-service-account-credentials"]
    with running_lab(flags=flags, kubernetes="1.30" if request.param == "1.30" else None, controllers=True) as lab:
        yield lab


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("policies", "narrowing"),
    [
        (lambda name: [no_tty(name)], {"path": "/spec/template/spec/containers/0/tty"}),
        (lambda name: [no_tty(name, ["Pod"])], {"container": "app"}),
        (on_pods_in_cel, {}),
    ],
    ids=["workloads", "pods", "native"],
)
def test_in_the_cluster_only_a_controller_passes_a_waiver_on(enforcing_lab, new_name, policies, narrowing):
    tenant = Tenant(enforcing_lab, new_name)
    waivers = waiving(new_name, *WORKLOADS, **narrowing)
    if "path" in narrowing:
        waivers += waiving(new_name, "CronJob", path=f"/spec/jobTemplate{narrowing['path']}")
    enforce(enforcing_lab, compiled("vap", *policies(new_name), waivers=waivers).manifests)
    tenant.start(*WORKLOADS)

    def is_admitted(operation, body):
        return tenant.send(operation, body, dry_run=True)[0] < 300

    replica_set = tenant.forged("ReplicaSet", "deployment-forged")
    for labels in (
        replica_set["spec"]["selector"]["matchLabels"],
        replica_set["spec"]["template"]["metadata"]["labels"],
    ):
        labels["pod-template-hash"] = "forged"
    scheduled = violating("Job", new_name)
    scheduled["metadata"] = tenant.forged("Job", "cronjob-30000000")["metadata"]
    for forged in (tenant.forged("Pod"), replica_set, scheduled):
        assert f"ValidatingAdmissionPolicy '{new_name}" in tenant.send("CREATE", forged, dry_run=True)[1]["message"]
    pod = tenant.listed("Pod")[0]
    del pod["metadata"]["resourceVersion"]
    pod["metadata"]["annotations"] = {"example.com/note": "from a network plugin"}
    assert is_admitted("UPDATE", pod)
    assert is_admitted("DELETE", pod)
    pod["spec"]["containers"][0]["image"] = "other:1"
    assert not is_admitted("UPDATE", pod)


@pytest.mark.thorough
def test_a_workload_whose_name_begins_with_a_waived_one_gets_no_pods(enforcing_lab, new_name):
    tenant = Tenant(enforcing_lab, new_name)
    enforce(
        enforcing_lab, compiled("vap", no_tty(new_name, ["Pod"]), waivers=waiving(new_name, "Deployment")).manifests
    )
    enforcing_lab.create_many([workload("Deployment", "deployment-two", new_name, container=TTY)])
    eventually(lambda: any("denied request" in str(one["status"]) for one in tenant.listed("ReplicaSet")))
