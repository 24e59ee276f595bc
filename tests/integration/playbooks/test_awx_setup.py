"""The example's configure.yml, with the real collection awx.awx, and the definition of its image."""

import pytest

from tests.lab.awx_api import running_awx_api
from tests.lab.binaries import collections_path
from tests.support.awx import EXAMPLE, TEMPLATES, controller
from tests.support.builders import ROOT


@pytest.mark.thorough
def test_a_second_configure_changes_nothing(run, tmp_path):
    (tmp_path / "kubeconfig").write_text("token: s3cret")
    with running_awx_api() as api:
        organization = api.add("organizations", name="Default")["id"]
        api.add("projects", name="Fleet baseline", organization=organization)
        api.add("execution_environments", name="bulwark.k8s")
        env = {"CONTROLLER_HOST": api.url, "CONTROLLER_OAUTH_TOKEN": "token", "ANSIBLE_PIPELINING": "1"}
        env["ANSIBLE_COLLECTIONS_PATH"] = str(collections_path("awx.awx"))
        command = [
            "ansible-playbook",
            EXAMPLE / "controller/configure.yml",
            "-efleet_kubeconfig=kubeconfig",
        ]
        first = run(*command, env=env)
        assert first.returncode == 0, first.stdout + first.stderr

        [apply] = api.find("job_templates", name="Fleet apply")
        apply["links"]["credentials"].append(api.add("credentials", name="Vault")["id"])
        api.writes.clear()
        second = run(*command, env=env)
    assert second.returncode == 0, second.stdout + second.stderr
    assert api.writes == []
    assert " changed=0 " in second.stdout
    assert [one["name"] for one in api.linked(apply, "credentials")] == ["Fleet", "Vault"]
    [approval] = api.find("workflow_job_template_nodes", identifier="approval")
    assert [one["unified_job_template"] for one in api.linked(approval, "success_nodes")] == [apply["id"]]


@pytest.mark.thorough
def test_the_builder_accepts_the_execution_environment(run, tmp_path):
    done = run("ansible-builder", "create", "--file", EXAMPLE / "execution-environment.yml", "--context", "context")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "/usr/local/bin/cue" in next((tmp_path / "context").glob("*erfile")).read_text()
    assert (tmp_path / "context/_build/bindep.txt").read_text().split() == ["helm", "kustomize"]


def test_only_what_reads_is_sliced_and_takes_no_limit():
    sliced = [one for one in TEMPLATES.values() if "job_slice_count" in one]
    assert {one["playbook"] for one in sliced} == {"plan.yml", "audit.yml"}
    assert [one for one in sliced if "asks_for_limit" in one] == []


def test_a_workflows_limit_reaches_all_its_jobs():
    """AWX passes it only to a template that asks for one."""
    nodes = [node for one in controller("workflows") if "asks_for_limit" in one for node in one["nodes"]]
    assert {TEMPLATES[node["template"]].get("asks_for_limit") for node in nodes if "template" in node} == {True}


def test_a_survey_leaves_what_is_not_answered_to_the_inventory():
    documented = (ROOT / "docs/reference/playbooks.md").read_text() + (ROOT / "roles/policy/README.md").read_text()
    for question in (question for survey in controller("surveys").values() for question in survey["spec"]):
        assert f"`{question['variable']}`" in documented
        assert "default" not in question
        assert not question["required"]
