"""A run on a part of the fleet says which clusters it left out."""

import json

import pytest

from tests.support.builders import NO_HOST_NETWORK, pod

INVENTORY = {
    "clusters": {"hosts": {"a": {}, "b": {}, "c": {"server_config_hosts": "{{ groups.machines }}"}}},
    "machines": {"hosts": {"c-1": {}}},
    "others": {"hosts": {"localhost": {}, "d": {}}},
    "all": {"vars": {"policy_packs": ["pod-security-baseline"], "policy_manifests": [pod("web")]}},
}
OWN_PLAY = {
    "hosts": "clusters",
    "gather_facts": False,
    "vars": {"bulwark_mode": "plan"},
    "roles": ["bulwark.k8s.baseline", "bulwark.k8s.report"],
}


@pytest.mark.parametrize(
    ("command", "left_out"),
    [
        ("bulwark.k8s.plan --limit a", ["b", "c", "d"]),
        pytest.param("bulwark.k8s.plan -e bulwark_hosts=a,d", ["b", "c"], marks=pytest.mark.thorough),
        pytest.param("own.json --limit a", ["b", "c"], marks=pytest.mark.thorough),
    ],
)
def test_the_report_names_the_clusters_and_no_other_host(run, tmp_path, command, left_out):
    (tmp_path / "hosts.json").write_text(json.dumps(INVENTORY))
    (tmp_path / "own.json").write_text(json.dumps([OWN_PLAY]))
    done = run("ansible-playbook", "-i", "hosts.json", *command.split())
    assert done.returncode == 0, done.stdout
    assert f"Left out of this run: {', '.join(left_out)}." in done.stdout
    assert f" passed; {len(left_out)} more left out." in done.stdout
    assert json.loads((tmp_path / "output/reports/plan/report.json").read_text())["left_out"] == left_out


@pytest.mark.parametrize("playbook", ["bulwark.k8s.plan", pytest.param("own.json", marks=pytest.mark.thorough)])
def test_a_cluster_that_is_not_among_the_expected_still_counts(run, tmp_path, playbook):
    hosts = {"a": {}, "b": {"policy_manifests": [pod("web", hostNetwork=True)]}}
    (tmp_path / "hosts.json").write_text(json.dumps({"clusters": {"hosts": hosts}, "all": INVENTORY["all"]}))
    (tmp_path / "own.json").write_text(json.dumps([OWN_PLAY]))
    done = run("ansible-playbook", "-i", "hosts.json", playbook, "-e", "report_expected_clusters=a")
    assert done.returncode == 2, done.stdout
    assert "2 clusters: 1 failed, 1 passed" in done.stdout


@pytest.mark.thorough
def test_a_finding_that_its_policy_no_longer_selects_is_not_fixed(run, tmp_path):
    def plan(**selector):
        policy = json.loads(json.dumps(NO_HOST_NETWORK))
        policy["spec"]["resourceSelectors"] = [{"apiVersion": "v1", "kind": "Pod", **selector}]
        variables = {"policy_definitions": [policy], "policy_manifests": [pod("a"), pod("b", hostNetwork=True)]}
        run("ansible-playbook", "-i", "lab,", "bulwark.k8s.plan", "-e", json.dumps(variables))
        return json.loads((tmp_path / "output/reports/plan/report.json").read_text())["summary"]

    assert plan()["fail"] == 1
    assert plan(name="a").items() >= {"fail": 0, "fixed": 0, "no_longer_checked": 1}.items()
