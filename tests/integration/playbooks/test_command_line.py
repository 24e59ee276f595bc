"""No run that checked nothing succeeds, and what a run prints is short."""

import json
import shutil

import pytest

from tests.support.builders import ROOT, config_map, pod

REFUSED = ("-e", "policy_manifest_paths=manifests,refused")


@pytest.fixture
def fleet(run, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "fleet", ignore=shutil.ignore_patterns("output", "ansible.cfg"))

    def fleet(name, *arguments, inventory="inventory.yml", env=None):
        playbook = name if name.endswith(".yml") else f"bulwark.k8s.{name}"
        given = ["-i", inventory] if inventory else []
        done = run("ansible-playbook", *given, playbook, *arguments, cwd=tmp_path / "fleet", env=env)
        assert "Origin:" not in done.stdout + done.stderr
        return done.returncode, done.stdout + done.stderr

    return fleet


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("plan --tags spod", "would skip all of bulwark.k8s.plan"),
        ("awx/apply.yml --tags spod", "would skip all of bulwark.k8s.apply"),
        ("check --skip-tags untagged", "would skip all of bulwark.k8s.check"),
        ("audit --tags spod --skip-tags always", "would skip every task"),
        ("test --start-at-task nothing", "--start-at-task would skip checks"),
        ("plan -e bulwark_hosts=staging --limit production", "leaves out every host"),
        ("report -e bulwark_hosts=staging --limit production", "leaves out every host"),
        ("plan -e bulwark_hosts=staging,prodution", "prodution matches no host or group; did you mean production?"),
        ("apply -e bulwark_hosts=fleet,!prodution", "prodution matches no host or group"),
        ("audit --limit staging,prodution", "--limit: prodution matches no host or group"),
        ("plan -e policy_manifests_paths=refused", "unknown variable; did you mean policy_manifest_paths?"),
        ("apply -e bulwark_host=staging", "did you mean bulwark_hosts?"),
        ("check -e policy_path=policies", "did you mean policy_paths?"),
    ],
)
def test_a_run_that_would_skip_its_work_fails(fleet, command, said):
    code, output = fleet(*command.split())
    assert code, output
    assert said in output


@pytest.mark.parametrize(("name", "inventory"), [("plan", "empty.yml"), ("apply", "absent.yml"), ("audit", None)])
def test_an_inventory_without_hosts_fails(fleet, tmp_path, name, inventory):
    (tmp_path / "fleet/empty.yml").write_text("fleet:\n")
    code, output = fleet(name, inventory=inventory)
    assert code == 4, output
    assert "The inventory has no hosts" in output


def test_the_inventory_cannot_choose_the_hosts(fleet, tmp_path):
    (tmp_path / "fleet/group_vars/all.yml").write_text("bulwark_hosts: staging")
    code, output = fleet("apply")
    assert code, output
    assert "bulwark_hosts: has no effect in the inventory" in output


def test_variables_beside_an_importing_playbook_are_not_lost_unnoticed(fleet, tmp_path):
    (tmp_path / "fleet/awx/group_vars").mkdir()
    (tmp_path / "fleet/awx/group_vars/fleet.yml").write_text("{policy_packs: [pod-security-restricted], ntp: here}")
    code, output = fleet("awx/plan.yml")
    assert code, output
    assert "policy_packs: Ansible does not give an imported playbook" in output
    assert "ntp" not in output


@pytest.mark.thorough
@pytest.mark.parametrize("layout", ["linked", "overridden by a group", "overridden by -e"])
def test_variables_beside_an_importing_playbook_that_change_nothing_are_accepted(fleet, tmp_path, layout):
    beside = tmp_path / "fleet/awx/group_vars"
    if layout == "linked":
        beside.symlink_to("../group_vars")
    else:
        beside.mkdir()
        (beside / "all.yml").write_text("report_formats: [html]")
    if layout == "overridden by a group":
        with (tmp_path / "fleet/group_vars/fleet.yml").open("a") as file:
            file.write("\nreport_formats: [json]\n")

    code, output = fleet("awx/plan.yml", *(["-e", "report_formats=json"] if layout.endswith("-e") else []))

    assert code == 0, output


def test_a_second_inventory_must_be_readable(fleet, run, tmp_path):
    (tmp_path / "fleet/broken.yml").write_text("fleet: {hosts: [")
    sources = ("inventory.yml", "prodution.yml", "broken.yml", "third,", "policies")
    done = run("ansible-playbook", "bulwark.k8s.apply", *(f"-i{one}" for one in sources), cwd=tmp_path / "fleet")
    output = done.stdout
    assert done.returncode == 2, output
    assert "prodution.yml: there is no such file" in output
    assert "broken.yml: Ansible cannot read it as an inventory" in output
    assert [one for one in sources if f"{one}: " in output] == ["prodution.yml", "broken.yml"]
    assert "Try each cluster" not in output


def test_the_examples_setting_fails_an_inventory_that_is_partly_unreadable(fleet):
    setting = {"ANSIBLE_CONFIG": str(ROOT / "examples/ansible.cfg"), "ANSIBLE_INVENTORY": "inventory.yml,absent.yml"}
    code, output = fleet("plan", inventory=None, env=setting)
    assert code, output
    assert "Completely failed to parse inventory source" in output


@pytest.mark.thorough
def test_a_value_that_ansible_cuts_is_refused_and_the_advice_works(fleet, tmp_path):
    site = [{"hosts": "staging", "gather_facts": False, "roles": ["bulwark.k8s.policy"]}]
    (tmp_path / "fleet/site.yml").write_text(json.dumps(site))
    code, output = fleet("site.yml", "-e", "bulwark_mode=plan", "-e", "policy_manifest_paths=manifests, refused")
    assert code == 2, output
    assert "-e policy_manifest_paths: Ansible cuts the value" in output
    code, output = fleet(
        "check", "-e", "policy_paths=policies policy_manifest_paths='manifests\nrefused'", inventory=None
    )
    assert code == 2, output
    assert "FAIL refused/" in output


def test_a_limit_does_not_skip_the_tests(fleet, tmp_path):
    suite = tmp_path / "fleet/tests/policies.yaml"
    suite.write_text(suite.read_text().replace("expect: pass", "expect: fail"))
    code, output = fleet("test", "--limit", "staging")
    assert code == 2, output
    assert "FAIL " in output


def test_what_is_left_out_on_purpose_still_is(fleet, tmp_path):
    site = [{"import_playbook": "bulwark.k8s.plan", "tags": ["baseline"]}]
    (tmp_path / "fleet/site.yml").write_text(json.dumps(site))
    assert [fleet("site.yml", "--tags", tag, *REFUSED)[0] for tag in ("web", "baseline")] == [0, 2]
    in_a_slice = ("-e", "awx_workflow_job_id=1 bulwark_hosts=staging,elsewhere")
    own = {"policy_owner": "shop", "policy_path": "policies", "policy_paths": ["{{ policy_path }}"]}
    assert fleet("plan", *in_a_slice, "-e", json.dumps(own), "--skip-tags", "always")[0] == 0


def test_a_plan_prints_each_finding_once_and_the_verdict_last(fleet, tmp_path):
    _, output = fleet("plan", *REFUSED)
    lines = output.splitlines()
    assert len(lines) <= 45
    assert [line.endswith("(on production, staging)") for line in lines if "FAIL refused/" in line] == [True, True]
    assert [
        line.partition(" /")[0] for line in output.partition("\nok: [staging]\n\nPLAY RECAP")[0].splitlines()[-4:]
    ] == [
        "Not passed. 2 clusters: 2 failed.",
        "Cause: a violation (production, staging).",
        "Report:",
        "Report:",
    ]
    (tmp_path / "fleet/more.yml").write_text("fleet: {hosts: {third: {policy_manifest_paths: [manifests]}}}")
    (tmp_path / "fleet/group_vars/fleet.yml").write_text("policy_paths: policies\npolicy_manifest_paths: refused")
    (tmp_path / "fleet/host_vars/staging.yml").unlink()
    fewer, more = (fleet("plan", "-e", "report_previous=", *extra)[1] for extra in ((), ("-i", "more.yml")))
    assert "3 clusters: 2 failed, 1 passed" in more
    assert len(more.splitlines()) - len(fewer.splitlines()) <= 4


def test_an_undefined_variable_fails_only_its_host_and_shows_no_secret(fleet, tmp_path):
    secret = {"name": "login", "data": {"token": "hunter2", "user": "{{ nobody }}"}}
    (tmp_path / "fleet/host_vars/staging.yml").write_text(json.dumps({"config_sync_secrets": [secret]}))
    (tmp_path / "fleet/host_vars/production.yml").write_text("server_config_hosts: '{{ of_an_idle_role }}'")
    code, output = fleet("plan", "-v")
    assert code == 2
    assert "hunter2" not in output
    assert "config_sync_secrets: 'nobody' is undefined" in output
    assert "2 clusters: 1 not checked, 1 passed.\nCause: bad input (staging)." in output


def test_any_host_name_gets_a_folder_of_its_own(fleet, tmp_path):
    names = ["..", ".", "x" * 300, "x" * 299 + "y"]
    shutil.rmtree(tmp_path / "fleet/host_vars")  # Ansible itself would read its "..".
    (tmp_path / "fleet/odd.json").write_text(json.dumps({"fleet": {"hosts": dict.fromkeys(names)}}))
    code, output = fleet(
        "plan", "-e", "report_formats=html,json,junit,markdown,policyreport,sarif", inventory="odd.json"
    )
    assert code == 0, output
    assert "4 clusters: 4 passed" in output
    assert [file.parent.parent.name for file in tmp_path.rglob("baseline.plan.json")] == ["output"] * 4


def test_a_check_needs_no_inventory(fleet, tmp_path):
    def check(*variables, env=None):
        return fleet("check", *(part for one in variables for part in ("-e", one)), inventory=None, env=env)

    code, output = check(
        "policy_paths=policies", "policy_manifest_paths=manifests", env={"BULWARK_MODULE_PROCESS": "1"}
    )
    assert code == 0, output
    assert "Passed. " in output
    (tmp_path / "fleet/pod.json").write_text(json.dumps(pod("root", hostPID=True)))
    code, output = check(
        "policy_packs=pod-security-baseline,workload-hygiene",
        "policy_manifest_paths=pod.json,manifests",
        "report_formats=sarif",
    )
    assert code == 2, output
    assert "Cause: a violation." in output
    [sarif] = json.loads((tmp_path / "fleet/output/reports/check/report.sarif").read_text())["runs"]
    assert "pod.json" in {
        one["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for one in sarif["results"]
    }
    assert "did you mean pod-security-baseline?" in check("policy_packs=pod-security-basline")[1]

    shutil.copy(tmp_path / "fleet/pod.json", tmp_path / "fleet/output/rendered.json")
    assert check("policy_packs=pod-security-baseline", "policy_manifest_paths=manifests,output/r*.json")[0] == 2

    (tmp_path / "fleet/changed.json").write_text(json.dumps(config_map("a")))
    unmatched = ("policy_paths=policies", "policy_manifest_paths=changed.json")
    assert check(*unmatched)[0] == 2
    code, output = check(*unmatched, "policy_allow_unmatched=true")
    assert code == 0, output
    assert "No policy selects any of these objects" in output
