"""A review and its approved apply, from the playbook. The hosts are names for one cluster, each with a namespace."""

import json
import shlex

import pytest

from tests.support.builders import config_map, resource

HOSTS = ("a", "b", "c")


@pytest.fixture
def apply(run, lab, new_name, tmp_path):
    def apply(*arguments, level, **more):
        place = f"{new_name}-{{{{ inventory_hostname }}}}"
        shared = {"bulwark_context": "lab", "policy_gate": False, "bulwark_waves": "100%", **more}
        shared["policy_manifests"] = [resource("Namespace", place), config_map("app", place, level=level)]
        (tmp_path / "hosts.json").write_text(json.dumps({"all": {"vars": shared, "hosts": dict.fromkeys(HOSTS)}}))
        return run(*arguments, env=lab.env)

    return apply


def clusters_in(tmp_path):
    report = json.loads((tmp_path / "output/reports/apply/report.json").read_text())
    return {cluster["name"]: cluster for cluster in report["clusters"]}


def test_the_command_that_a_check_gives_applies_only_what_it_showed(apply, tmp_path):
    check = ["ansible-playbook", "-i", "hosts.json", "bulwark.k8s.apply", "--check", "-l", "a,b"]
    command = next(line for line in apply(*check, level="low").stdout.splitlines() if "bulwark_approved" in line)
    command = shlex.split(command)

    later = apply(*command, level="{{ 'high' if inventory_hostname == 'b' else 'low' }}")
    assert "not approved: this run would create it with other values" in later.stdout
    assert "Cause: a change that is not approved (b)." in later.stdout
    states = {
        name: {one["state"] for one in found["change_set"]["changes"]} for name, found in clusters_in(tmp_path).items()
    }
    assert states == {"a": {"written"}, "b": {"not written"}}

    # That run's report has replaced the review.
    apply(*command, "-l", "a,b,c", level="low")
    clusters = clusters_in(tmp_path)
    assert (clusters["a"]["changes"], clusters["b"]["changes"]) == (0, 2)
    assert clusters["b"]["status"] == "passed"
    assert "c is not in the report that bulwark_approved names" in clusters["c"]["reason"]


@pytest.mark.thorough
def test_an_approved_cluster_that_has_left_the_inventory_is_named(apply):
    apply("ansible-playbook", "-i", "hosts.json", "-i", "gone,", "bulwark.k8s.apply", "--check", level="low")
    approval = "-ebulwark_approved=output/reports/apply/report.json"
    done = apply("ansible-playbook", "-i", "hosts.json", "bulwark.k8s.apply", approval, "-l", "a", level="low")
    assert "The approval has changes for clusters that this run does not have: gone." in done.stdout


@pytest.mark.thorough
@pytest.mark.parametrize(("value", "said"), [("", "bulwark_approved: is empty"), ("gone.json", "cannot be read")])
def test_an_approval_that_is_missing_stops_the_rollout(apply, lab, new_name, value, said):
    done = apply(
        "ansible-playbook", "-i", "hosts.json", "bulwark.k8s.apply", f"-ebulwark_approved={value}", level="low"
    )
    assert done.returncode
    assert said in done.stdout + done.stderr
    assert lab.get(f"namespace/{new_name}-a") is None


@pytest.mark.thorough
def test_the_command_does_not_repeat_what_may_be_a_secret(apply):
    done = apply("ansible-playbook", "-i", "hosts.json", "bulwark.k8s.apply", "-C", "-la", "-eword=s3cret", level="low")
    assert "run the same command without --check" in done.stdout
    assert "s3cret" not in done.stdout
