"""An apply that is held to a review, on a real server and with the real helm."""

import json
import re

import pytest

from ansible_collections.bulwark.k8s.plugins.module_utils.base.errors import BulwarkError, InputError
from ansible_collections.bulwark.k8s.plugins.module_utils.cluster.api import Api
from tests.lab.kubelet import running_kubelet
from tests.support.applying import as_a_review
from tests.support.builders import NO_HOST_NETWORK, config_map, crd, pod, resource
from tests.support.deleting import STAYS, Site, said, secret, written
from tests.support.releasing import Chart, hook, looked_up_secret, task, text_template
from tests.support.sources import repository_with_programs
from tests.support.workloads import deployment, job, service_for


@pytest.fixture
def site(lab, namespace):
    return Site(lab, namespace)


@pytest.fixture
def review(site):
    return lambda *objects, **options: as_a_review(site.apply(*objects, check_mode=True, **options), site.lab)


@pytest.fixture
def chart(lab, namespace, tmp_path, monkeypatch):
    repository_with_programs(lab, tmp_path, monkeypatch)
    return Chart(lab, tmp_path / "shop", namespace)


def assert_refused(outcome, difference):
    assert re.search(f"not approved: this run {difference}", said(outcome)), said(outcome)
    assert not outcome.changed


def password(value):
    return secret("db", stringData={"password": value})


def test_what_was_reviewed_is_applied_and_may_be_applied_again(site, review):
    site.apply(config_map("a", key="1"), config_map("old"), password("one"), service_for("web", None))
    objects = [config_map("a", key="2"), password("two"), service_for("web", None, type="NodePort"), job("new", None)]
    approved = review(*objects, prune=True)
    assert len(written(site.apply(*objects, prune=True, approved=approved))) == 5
    again = site.apply(*objects, prune=True, approved=approved)
    assert again.verdict.passed
    assert not again.changed


def test_a_stopped_rollout_goes_on(site, review):
    site.apply(config_map("a", key="1"))
    objects = [config_map("a", key="2"), config_map("b"), config_map("c")]
    approved = review(*objects)
    site.apply(*objects[:2])
    assert written(site.apply(*objects, approved=approved)) == ["create c"]


LATER_COMMITS = {
    "a new object": ([config_map("a", key="2"), config_map("z")], "would create it, and the review has no change"),
    "another value": ([config_map("a", key="3")], 'would make .*: ~ /data/key: "1" -> "3" \\(reviewed: "1" -> "2"\\)'),
    "a further field": ([config_map("a", key="2", more="x")], 'would make .*: \\+ /data/more: "x"'),
    "a removed field": ([config_map("a")], 'would make .*: - /data/key: "1"'),
    "another creation": ([config_map("new", key="y")], 'would create it with other values .*/data/key: "y"'),
    "a smaller creation": (
        [resource("ConfigMap", "new")],
        "would create it from another manifest; the review has .*/data/key",
    ),
    "another secret": ([password("three")], "would change a hidden or long value .* at /data/password"),
    "a part of a change": ([config_map("b", key="1", read="all")], "would update .*the review has .*/data/only"),
    "an unchanged object": ([config_map("stays", key="x")], "would update it, and the review has no change to it: "),
}


@pytest.mark.parametrize("commit", LATER_COMMITS)
def test_a_later_commit_is_refused(site, review, commit):
    site.apply(config_map("a", key="1"), config_map("b", key="1"), password("one"), STAYS)
    narrow = config_map("b", key="1", read="all", only="one")
    approved = review(config_map("a", key="2"), narrow, password("two"), STAYS, config_map("new", key="x"))
    objects, difference = LATER_COMMITS[commit]
    assert_refused(site.apply(*objects, approved=approved), difference)


def ingress(*rules):
    spec = {"podSelector": {}, "policyTypes": ["Ingress"], "ingress": list(rules)}
    return resource("NetworkPolicy", "db", api_version="networking.k8s.io/v1", spec=spec)


def initialised_by(*names):
    workload = deployment("web", None)
    workload["spec"]["template"]["spec"]["initContainers"] = [{"name": name, "image": name} for name in names]
    return workload


WEB, TEAM = {"podSelector": {"matchLabels": {"app": "web"}}}, {"namespaceSelector": {"matchLabels": {"team": "a"}}}


@pytest.mark.parametrize(
    ("live", "reviewed", "pushed"),
    [
        (ingress({"from": [WEB]}), ingress(), ingress({})),
        (
            ingress({"from": [WEB | TEAM]}),
            ingress({"from": [WEB]}),
            ingress({"from": [WEB | {"namespaceSelector": {}}]}),
        ),
        (ingress({"from": [TEAM]}), ingress({"from": [WEB | TEAM]}), ingress({"from": [WEB, TEAM]})),
        (initialised_by(), initialised_by("backup", "migrate"), initialised_by("migrate", "backup")),
    ],
)
def test_the_same_values_in_another_shape_are_another_change(site, review, live, reviewed, pushed):
    site.apply(live)
    approved = review(reviewed)
    assert review(pushed)["changes"][0]["fields"] != approved["changes"][0]["fields"]
    assert_refused(site.apply(pushed, approved=approved), "would")
    assert site.apply(reviewed, approved=approved).changed


def test_another_value_in_a_new_secret_is_refused_and_cannot_be_guessed(site, review):
    first, second = review(password("1234")), review(password("1234"))
    assert first["changes"][0]["digest"].startswith("scrypt:")
    assert first["changes"][0]["digest"] != second["changes"][0]["digest"]
    assert site.lab.get("namespace/default")["metadata"]["uid"] not in json.dumps(first)
    assert_refused(
        site.apply(password("1235"), approved=first), "would create .*a hidden value or an order has changed"
    )


@pytest.mark.parametrize("value", [str, lambda text: "x" * 30_000 + text, lambda text: f"token={text}"])
def test_a_stale_approval_does_not_undo_a_newer_apply(site, review, value):
    site.apply(config_map("a", key=value("1")))
    approved = review(config_map("a", key=value("2")))
    site.apply(config_map("a", key=value("3")))
    assert_refused(site.apply(config_map("a", key=value("2")), approved=approved), "would")


def test_our_own_manager_is_no_controller_whatever_its_name(site, review):
    site.apply(config_map("a", key="1"), field_manager="fleet-manager")
    approved = review(config_map("a", key="2"), field_manager="fleet-manager")
    site.apply(config_map("a", key="3"), field_manager="fleet-manager")
    outcome = site.apply(config_map("a", key="2"), field_manager="fleet-manager", approved=approved)
    assert_refused(outcome, 'would make .*"3" -> "2"')


def test_a_stale_recreation_does_not_undo_a_newer_apply(site, review):
    def labelled(label, image):
        body = deployment("web", None, image)
        body["spec"]["selector"]["matchLabels"] = body["spec"]["template"]["metadata"]["labels"] = {"app": label}
        return body

    site.apply(labelled("old", "app:1"), job("once", None))
    objects = [labelled("new", "app:1"), job("once", None, completionMode="Indexed", completions=1)]
    approved = review(*objects, recreate=True)
    site.apply(labelled("old", "app:hotfix"))
    assert_refused(site.apply(*objects, recreate=True, approved=approved), "would make .*app:hotfix")
    site.apply(labelled("old", "app:1"))
    assert sorted(written(site.apply(*objects, recreate=True, approved=approved))) == ["recreate once", "recreate web"]


@pytest.mark.parametrize("manager", ["kustomize-controller", "token-controller"])
def test_a_creation_does_not_strip_an_object_that_was_made_since(site, review, manager):
    approved = review(config_map("a", key="1"), adopt_from=[manager])
    site.kubectl(
        "create", "configmap", "a", "--from-literal=key=2", "--from-literal=more=3", f"--field-manager={manager}"
    )
    outcome = site.apply(config_map("a", key="1"), adopt_from=[manager], approved=approved)
    assert_refused(outcome, "would update it, and the review would create")


def test_one_of_a_secrets_changes_may_be_made_already(site, review):
    def keys(first, second):
        return secret("db", stringData={"first": first, "second": second})

    site.apply(keys("old-1", "old-2"))
    approved = review(keys("new-1", "new-2"))
    site.apply(keys("new-1", "old-2"))
    assert written(site.apply(keys("new-1", "new-2"), approved=approved)) == ["update db"]


def test_a_stale_creation_does_not_undo_a_newer_apply(site, review):
    approved = review(config_map("a", key="1"))
    site.apply(config_map("a", key="2"))
    assert_refused(
        site.apply(config_map("a", key="1"), approved=approved), "would update it, and the review would create"
    )


def test_a_deletion_is_of_the_object_that_was_reviewed(site, review):
    site.apply(config_map("a"), config_map("b"), STAYS)
    approved = review(config_map("b"), STAYS, prune=True)
    assert_refused(site.apply(STAYS, prune=True, approved=approved), "would delete it, and the review has no change")
    site.kubectl("delete", "configmap/a")
    site.apply(config_map("a"), config_map("b"), STAYS)
    outcome = site.apply(config_map("b"), STAYS, prune=True, approved=approved)
    assert_refused(outcome, "would delete an object that was made after the review")


@pytest.mark.parametrize("allow_empty", [False, True])
def test_an_approved_deletion_needs_no_other_confirmation(site, review, allow_empty):
    site.apply(config_map("a"))
    approved = review(prune=True, allow_empty=allow_empty)
    assert "is gone, or gives no objects" in approved["changes"][0]["doubt"]
    assert written(site.apply(prune=True, approved=approved)) == ["delete a"]


def test_a_controllers_writes_are_no_difference(site, review):
    def scaled(replicas, image):
        body = deployment("web", None, image)
        return body | {"spec": body["spec"] | {"replicas": replicas}}

    site.apply(scaled(2, "app:1"))
    objects = [scaled(3, "app:2"), resource("ServiceAccount", "default", automountServiceAccountToken=False)]
    approved = review(*objects, force_conflicts=True)
    theirs = {"metadata": {"annotations": {"revision": "7"}}, "spec": {"replicas": 9}}
    site.patch(objects[0], theirs, manager="kube-controller-manager")
    site.kubectl("create", "serviceaccount", "default", "--field-manager=kube-controller-manager")
    assert written(site.apply(*objects, force_conflicts=True, approved=approved)) == ["update web", "update default"]


def test_an_edit_just_before_the_write_is_not_overwritten(site, review, monkeypatch):
    site.apply(config_map("a", key="1"))
    approved, real_request = review(config_map("a", key="2")), Api.request
    edits = [lambda: site.patch(config_map("a"), {"data": {"key": "hotfix"}}, manager="kubectl-edit")]

    def request(api, method, path, query=None, *more):
        if edits and method == "PATCH" and path.endswith("/a") and not query.get("dryRun"):
            edits.pop()()
        return real_request(api, method, path, query, *more)

    monkeypatch.setattr(Api, "request", request)
    outcome = site.apply(config_map("a", key="2"), force_conflicts=True, approved=approved)
    assert_refused(outcome, 'would make .*"hotfix" -> "2"')


def test_objects_that_cannot_be_dry_run_yet_are_approved_as_written(site, review, new_name):
    group = f"{new_name}.example.com"

    def objects(**properties):
        thing = resource("Thing", "it", new_name, f"{group}/v1", spec=dict.fromkeys(properties, "x"))
        return [resource("Namespace", new_name), crd(group, "Thing", **properties), thing, pod("web", new_name)]

    text = {"type": "string"}
    assert len(written(site.apply(*objects(a=text), approved=review(*objects(a=text))))) == 4
    approved = review(*objects(a=text, b=text))
    assert approved["changes"][1]["as_written"]
    assert len(written(site.apply(*objects(a=text, b=text), approved=approved))) == 2


def test_an_update_as_written_shows_what_a_takeover_removes_and_removes_no_more(site, review, new_name):
    group, text = f"{new_name}.example.com", {"type": "string"}

    def thing(**spec):
        return resource("Thing", "it", None, f"{group}/v1", spec=spec)

    site.apply(crd(group, "Thing", a=text, keep=text))
    site.lab.await_crds(f"things.{group}")
    site.apply(thing(a="x", keep="forever"), field_manager="helm")
    objects = [crd(group, "Thing", a=text, keep=text, b=text), thing(a="x", b="x")]
    assert_refused(site.apply(*objects, adopt_from=["helm"], approved=review(*objects)), "would make .*- /spec/keep")
    approved = review(*objects, adopt_from=["helm"])
    assert len(written(site.apply(*objects, adopt_from=["helm"], approved=approved))) == 2


def test_a_status_that_a_manifest_can_write_is_reviewed_too(site, review, new_name):
    definition = crd(f"{new_name}.example.com", "Thing")
    definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["status"] = {"type": "string"}
    thing = resource("Thing", "it", None, f"{new_name}.example.com/v1", status="old")
    site.apply(definition, thing)
    assert_refused(site.apply(thing | {"status": "new"}, approved=review(thing)), "would update .*/status")


def test_an_object_that_a_hook_takes_along_is_a_deletion(site, review):
    site.apply(config_map("settings", key="1"))
    objects = [hook(config_map("settings", key="1"), "pre-install,pre-upgrade", "hook-succeeded"), STAYS]
    approved = review(*objects)
    assert ("delete", "settings") in [(one["action"], one["resource"]["name"]) for one in approved["changes"]]
    assert "delete settings" in written(site.apply(*objects, approved=approved))


@pytest.mark.parametrize("policy", ["hook-succeeded", "hook-failed"])
def test_a_hook_does_not_take_an_object_that_was_made_after_the_review(site, review, policy):
    objects = [hook(config_map("settings", key="1"), "pre-install,pre-upgrade", policy), STAYS]
    approved = review(*objects)
    site.apply(config_map("settings", key="precious"))
    assert_refused(site.apply(*objects, approved=approved), "would")


def test_what_a_chart_looks_up_beside_a_generated_line_is_held_to_the_review(chart):
    def allow(network):
        chart.lab.kubectl("apply", "-f", "-", objects=[config_map("net", chart.namespace, cidr=network)])

    text = 'printf "id %s\\nallow %s" (randAlpha 20) (lookup "v1" "ConfigMap" .Release.Namespace "net").data.cidr'
    chart.write(settings=text_template("ConfigMap", "settings", "data", {"file": text}))
    allow("10.0.0.0/8")
    approved = as_a_review(chart.apply(check_mode=True), chart.lab)
    allow("0.0.0.0/0")
    assert_refused(chart.apply(approved=approved), "would create it with other text around a generated value")
    allow("10.0.0.0/8")
    assert written(chart.apply(approved=approved)) == ["create settings"]


def test_a_line_stays_generated_once_a_stopped_rollout_has_stored_its_value(chart):
    kept = '(dig "data" "key" (randAlpha 20) (lookup "v1" "ConfigMap" .Release.Namespace "first"))'
    text = f'printf "[app]\\nkey %s\\nid %s" {kept} (randAlpha 20)'
    chart.write(settings=text_template("ConfigMap", "settings", "data", {"file": text}))
    approved = as_a_review(chart.apply(check_mode=True), chart.lab)
    chart.lab.kubectl("apply", "-f", "-", objects=[config_map("first", chart.namespace, key="kept")])

    assert written(chart.apply(approved=approved)) == ["create settings"]


def test_an_approval_accepts_an_empty_folder_only_with_its_deletions(site, review, tmp_path):
    options = {"resource_paths": [str(tmp_path)], "prune": True}
    outcome = site.apply(STAYS, approved=review(STAYS, prune=True), **options)
    assert "allow_empty" in said(outcome)
    assert not outcome.changed


def test_a_change_beside_a_generated_argument_is_not_taken_for_chance(chart):
    workload = deployment("web", None, container={"args": ["--id=RANDOM", "--open=OPEN"]})
    text = json.dumps(workload, indent=1).replace("RANDOM", "{{ randAlphaNum 20 }}")
    chart.write(web=text.replace("OPEN", "{{ .Values.open }}"))
    assert '["(generated)", ' in json.dumps(chart.apply({"open": "no"}).details)
    approved = as_a_review(chart.apply({"open": "yes"}, check_mode=True), chart.lab)
    [field] = approved["changes"][0]["fields"]
    assert field["new"] == ["(hidden)", "(hidden, changed)"]
    assert written(chart.apply({"open": "yes"}, approved=approved)) == ["update web"]


def test_a_charts_random_values_are_no_difference_but_its_values_are(chart):
    text = 'printf "%s %s" .Values.level (randAscii 20)'
    name = "{{ randAlphaNum 5 | lower }}"
    chart.write(
        db=looked_up_secret("db"),
        own=text_template("Secret", "own", "stringData", {"file": text}),
        named=text_template("ConfigMap", f"run-{name}", "data", {"second": "now | unixEpoch"}),
        migration=hook(task("migrate"), "pre-install,post-install"),
    )
    approved = as_a_review(chart.apply({"level": "info"}, check_mode=True), chart.lab)
    assert_refused(chart.apply({"level": "debug"}, approved=approved), "would create .* its chart's values")
    with running_kubelet(chart.lab, chart.namespace):
        outcome = chart.apply({"level": "info"}, approved=approved)
    assert outcome.verdict.passed, said(outcome)
    assert chart.data("own")["file"].startswith("info ")


@pytest.mark.thorough
def test_a_stopped_install_goes_on_although_its_password_is_no_longer_random(chart):
    checksum = '{{ include (print $.Template.BasePath "/db.yaml") . | sha256sum }}'
    workload = deployment("web", None)
    workload["spec"]["template"]["metadata"]["annotations"] = {"checksum/db": "SUM"}
    chart.write(db=looked_up_secret("db"), web=json.dumps(workload, indent=1).replace("SUM", checksum))
    approved = as_a_review(chart.apply(check_mode=True), chart.lab)
    chart.write(db=looked_up_secret("db"))
    chart.apply()
    chart.write(db=looked_up_secret("db"), web=json.dumps(workload, indent=1).replace("SUM", checksum))
    assert written(chart.apply(approved=approved)) == ["create web"]


def test_only_the_check_of_this_cluster_that_passed_approves(site, review):
    approved = review(STAYS)
    for other, problem in (
        ({"cluster": {"uid": "another"}}, "is not in the report"),
        ({"check_mode": False}, "is not the report of an apply in check mode"),
        ({"change_set_version": 2}, "change_set_version: must be between 1 and 1"),
        (review(pod("web", hostNetwork=True), policies=[NO_HOST_NETWORK]), "did not pass in the report"),
    ):
        with pytest.raises(BulwarkError, match=problem):
            site.apply(STAYS, approved=approved | other)
    with pytest.raises(InputError, match="approved: is empty"):
        site.apply(STAYS, approved="")
    assert site.live(STAYS) is None


def test_the_module_takes_its_own_result_and_does_not_overwrite_it(gate, namespace):
    objects = [config_map("a", namespace)]
    gate(*objects, check_mode=True, dest="review.json")
    assert "would overwrite" in gate(*objects, approved="review.json", dest="review.json")["msg"]
    assert gate(*objects, approved="review.json")["changed"]
