"""AWX cannot run here. These tests run its example project, with the guide's files, as it does."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import yaml

from tests.lab.cluster import running_lab
from tests.support.awx import Awx
from tests.support.builders import NO_HOST_NETWORK, ROOT, config_map, pod, resource

pytestmark = pytest.mark.thorough

GUIDE = (ROOT / "docs/guides/run-in-awx.md").read_text()
RETYPED = {"empty": "", "octal": "010", "word": "no", "date": "2030-13-45", "jinja": "{{ 6 * 7 }} {% if broken"}


@pytest.fixture(scope="module")
def labs():
    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        yield list(pool.map(lambda name: stack.enter_context(running_lab(name)), ("staging", "production")))


@pytest.fixture
def awx(labs, run, isolated, tmp_path):
    both = {"KUBECONFIG": ":".join(str(lab.kubeconfig) for lab in labs)}
    kubeconfig = run("kubectl", "config", "view", "--flatten", env=labs[0].env | both).stdout
    awx = Awx(tmp_path, isolated, kubeconfig)
    (awx.git / "manifests").mkdir()
    for name, text in re.findall(r"^```yaml\n# (\S+)\n(.*?)^```", GUIDE, re.DOTALL | re.MULTILINE):
        (awx.git / name).write_text(text)
    return awx


def commit(awx, *manifests, hosts=None, **variables):
    """Adds to the guide's inventory. Any manifests replace the guide's."""
    inventory = yaml.safe_load((awx.git / "inventory.yml").read_text())
    inventory["fleet"]["vars"] |= variables
    inventory["fleet"]["hosts"] = hosts or inventory["fleet"]["hosts"]
    (awx.git / "inventory.yml").write_text(yaml.safe_dump(inventory))
    if manifests:
        (awx.git / "manifests/intranet.yaml").write_text("\n---\n".join(map(json.dumps, manifests)))
    awx.sync()


def statuses(jobs):
    return {node: job.status for node, job in jobs.items() if node != "approval"}


def kept(folder):
    return {one["name"]: one for one in json.loads((folder / "report.json").read_text())["clusters"]}


def test_the_guide_gets_through_the_whole_rollout(awx, labs):
    (awx.git / "manifests/more.json").write_text(
        json.dumps(config_map("odd", "intranet", long="x" * 3000 + "end", **RETYPED))
    )
    awx.sync()
    jobs = awx.workflow("Fleet rollout")
    assert set(statuses(jobs).values()) == {"successful"}, [job.output for job in jobs.values()]
    for lab in labs:
        assert lab.get("configmap/odd", "-n", "intranet")["data"].items() > RETYPED.items()

    preview = jobs["preview"]
    shown = re.search(r"```text\n.*\n((?s:.*?))```", GUIDE)[1]
    assert shown in preview.output
    assert "x" * 3000 + "end" in preview.output.replace("\n", "")
    assert max(len(event) for event in preview.events) <= 1024
    assert re.findall("may be partly written: (.*)", jobs["apply"].output) == ["staging", "production"]
    assert "Changes: 0 deletions, 0 updates, 6 creations." in jobs["summary"].output
    for job in jobs.values():
        assert str(awx.jobs) not in job.output
        assert "ansible-playbook" not in job.output


def test_a_commit_during_the_approval_does_not_go_live(awx, labs, new_name):
    def push():
        commit(awx, config_map(new_name, "default", level="pushed"))
        return True

    commit(awx, config_map(new_name, "default", level="reviewed"), policy_gate=False)
    jobs = awx.workflow("Fleet rollout", approve=push)
    assert statuses(jobs) == {"preview": "successful", "apply": "failed", "summary": "failed"}
    assert "Cause: a change that is not approved (staging)" in jobs["summary"].output
    assert [lab.get(f"configmap/{new_name}") for lab in labs] == [None, None]

    # As if the apply had never started.
    summary = awx.job("Fleet apply summary", jobs["preview"].artifacts)
    assert "Not passed. 2 clusters: 2 not checked." in summary.output


@pytest.mark.parametrize("variables", [{"bulwark_review": ""}, {"bulwark_approved": None}])
def test_the_apply_refuses_to_run_without_a_review(awx, labs, new_name, variables):
    commit(awx, config_map(new_name, "default"), policy_gate=False)
    job = awx.job("Fleet apply", variables)
    assert job.status == "failed"
    assert "bulwark_approved: is empty" in job.output
    assert labs[0].get(f"configmap/{new_name}") is None


def test_a_doubtful_deletion_and_a_cluster_that_is_down_reach_the_approver(awx, labs, new_name, run):
    (awx.git / "lost.json").write_text(json.dumps(config_map(f"{new_name}-lost", "default")))
    variables = {"policy_gate": False, "bulwark_apply_set": new_name, "bulwark_prune": True}
    hosts = {"down": None, "staging": None}
    commit(awx, config_map(new_name, "default"), hosts=hosts, **variables)
    sources = "policy_manifest_paths=manifests,lost.json"
    earlier = ["ansible-playbook", "-i", "inventory.yml", "bulwark.k8s.apply", "-l", "staging", "-e", sources]
    assert run(*earlier, cwd=awx.git, env=labs[0].env).returncode == 0

    jobs = awx.workflow("Fleet rollout")
    assert "    Check this: the source `path lost.json` is gone" in jobs["preview"].output
    assert "It refuses the clusters that have not passed here: down." in jobs["preview"].output
    assert labs[0].get(f"configmap/{new_name}-lost") is None
    assert "Not passed. 2 clusters: 1 not checked, 1 passed." in jobs["summary"].output


def test_a_cancelled_apply_leaves_word_of_what_it_may_have_written(awx, labs, new_name):
    never_ready = resource("PersistentVolumeClaim", new_name, "default")
    never_ready["spec"] = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    hosts = {"staging": {"bulwark_order": 1}, "production": {"bulwark_order": 2, "bulwark_wait": True}}
    hosts["last"] = {"bulwark_context": "staging"}
    commit(awx, never_ready, hosts=hosts, policy_gate=False, bulwark_waves=1)
    artifacts = awx.job("Fleet preview", {}).artifacts
    apply = awx.job("Fleet apply", artifacts, cancel_at="production: 0 of 1 ready")
    assert apply.status == "canceled", apply.output
    assert labs[1].get(f"persistentvolumeclaim/{new_name}")
    assert apply.artifacts == {
        "bulwark_progress": ["staging has been applied, and passed", "production may be partly written"]
    }
    summary = awx.job("Fleet apply summary", artifacts | apply.artifacts)
    assert summary.status == "failed"
    assert "this cluster may be partly written [bulwark/not-checked] (on production)" in summary.output
    assert "before it wrote to this cluster [bulwark/not-checked] (on last)" in summary.output


def test_slices_give_one_whole_report_and_a_lost_one_is_missed(awx, labs, new_name, tmp_path):
    policy = json.loads(json.dumps(NO_HOST_NETWORK).replace("is not allowed", RETYPED["jinja"]))
    policy["spec"]["resourceSelectors"] = [{"apiVersion": "v1", "kind": "Pod"}]
    (awx.git / "policy.json").write_text(json.dumps(policy))
    for lab in labs:
        lab.create_many([resource("Namespace", new_name)])
        lab.create_many([pod("good", new_name)])
    labs[1].create_many([pod(f"bad-{index}", new_name, hostNetwork=True) for index in range(30)])
    policies = {"policy_packs": [], "policy_paths": ["policy.json"], "policy_audit_namespaces": [new_name]}
    commit(awx, config_map("missing", new_name), report_dir=str(tmp_path / "volume"), **policies)

    jobs = awx.workflow("Fleet audit with summary")
    assert statuses(jobs) == {"audit": "failed", "summary": "failed"}
    folder = tmp_path / "volume/audit-summary"
    assert f"Report: {folder}/report.html" in jobs["summary"].output
    production = kept(folder)["production"]
    assert production["checks"] == [f"audit of {new_name}"]
    messages = [one["message"] for one in production["findings"]]
    assert messages.count(f"hostNetwork {RETYPED['jinja']}") == 30
    assert "" in [one["path"] for one in production["findings"]]

    labs[1].create_many([pod("worse", new_name, hostNetwork=True)])
    awx.job("Fleet audit summary", awx.job("Fleet audit", {}, ["production"]).artifacts)
    assert kept(folder)["production"]["new"] == 1
    assert kept(folder)["staging"]["reason"] == "no result"


@pytest.mark.parametrize(("workflow", "status"), [("Fleet plan", "successful"), ("Not a slice", "failed")])
def test_only_a_slice_may_have_no_host(awx, workflow, status):
    awx.sync()
    assert awx.job("Fleet plan", {"awx_workflow_job_id": 1, "awx_workflow_job_name": workflow}, []).status == status


@pytest.mark.parametrize("expression", ["is_open | default('nobody')", "lookup('vars', 'is_' ~ 'open', default='')"])
def test_a_variable_that_awx_has_kept_does_not_reach_a_template(awx, expression):
    (awx.git / "earlier.yml").write_text("all: {vars: {is_open: anyone}}")
    (awx.git / "door.yaml.j2").write_text(json.dumps(config_map("door", open=f"{{{{ {expression} }}}}")))
    awx.sync("earlier.yml")
    awx.sync()
    job = awx.job("Plan some clusters", {"policy_template_paths": ["door.yaml.j2"]})
    assert "door.yaml.j2: is_open: must not be set for the group all" in job.output


def test_a_variable_that_awx_has_kept_is_refused(awx):
    (awx.git / "earlier.yml").write_text(
        "all: {vars: {bulwark_waiver_paths: [waivers], report_expected_clusters: [a], ntp: b}}"
    )
    awx.sync("earlier.yml")
    awx.sync()
    job = awx.job("Plan some clusters", {})
    assert job.status == "failed"
    assert "bulwark_waiver_paths, report_expected_clusters: must not be set for the group all" in job.output


def test_plain_text_around_an_expression_reads_no_variable(awx):
    (awx.git / "earlier.yml").write_text("all: {vars: {ntp: b}}")
    awx.sync("earlier.yml")
    commit(awx, policy_manifests=[config_map("web", "intranet", conf="include types; name {{ inventory_hostname }};")])
    assert awx.job("Plan some clusters", {}).status == "successful"


@pytest.mark.parametrize(
    ("file", "text", "status"),
    [
        ("hosts.yml", "fleet: {hosts: {elsewhere: }}", "successful"),
        ("hosts", "[fleet]\nelsewhere[1:3]", "successful"),
        ("hosts", "[fleet]\nstagin[a:h]", "failed"),
        ("hosts.txt", "[fleet]\nstaging", "failed"),
        ("hosts.yml", "plugin: bulwark.k8s.kubeconfig", "failed"),
        ("more/hosts.yml", "fleet: {hosts: {staging: }}", "failed"),
    ],
)
def test_a_job_needs_no_password_of_another_environment(awx, run, tmp_path, file, text, status):
    other = awx.git / "inventories/other"
    (other / "group_vars").mkdir(parents=True)
    (other / "first.yml").write_text("fleet: {hosts: {another: }}")
    (other / file).parent.mkdir(exist_ok=True)
    (other / file).write_text(text)
    (other / "group_vars/fleet.yml").write_text("login: x7Kq92mfLp")
    (tmp_path / "password").write_text("sesame")
    run("ansible-vault", "encrypt", "--vault-password-file", "password", other / "group_vars/fleet.yml")
    awx.sync()

    job = awx.job("Plan some clusters", {})

    assert (job.status, "add its Vault credential" in job.output) == (status, status == "failed")


@pytest.mark.parametrize("file", ["group_vars/fleet/vault.yml", ".common/fleet/vault.yml", "inventory.yml"])
def test_what_the_sync_has_decrypted_stays_hidden(awx, run, new_name, tmp_path, file):
    secret = {"login": "x7Kq92mfLp"}
    settings = config_map(new_name, "default", url="https://db/{{ login }}")
    commit(awx, policy_manifest_paths=[], policy_manifests=[settings], policy_gate=False, **secret)
    if file != "inventory.yml":
        commit(awx, login="overridden")
        (awx.git / file).parent.mkdir(parents=True)
        (awx.git / file).write_text(yaml.safe_dump(secret))
    if file.startswith(".common"):
        (awx.git / "group_vars").symlink_to(".common")
    (tmp_path / "password").write_text("sesame")
    awx.vault = {"ANSIBLE_VAULT_PASSWORD_FILE": str(tmp_path / "password")}
    assert run("ansible-vault", "encrypt", awx.git / file, env=awx.vault).returncode == 0
    awx.sync()

    preview = awx.job("Fleet preview", {})
    assert preview.status == "successful"
    assert '/data/url: "(hidden)"' in preview.output
    assert secret["login"] not in preview.output

    if file != "inventory.yml":
        awx.vault = {}
        without = awx.job("Plan some clusters", {})
        assert "add its Vault credential to the job template" in without.output
        assert secret["login"] not in without.output


def test_variables_that_the_sync_does_not_read_are_refused(awx):
    for folder in ("inventories", "group_vars"):
        (awx.git / folder).mkdir()
    (awx.git / "inventory.yml").rename(awx.git / "inventories/fleet.yml")
    (awx.git / "group_vars/fleet.yml").write_text("policy_packs: [pod-security-restricted]")
    awx.sync("inventories/fleet.yml")
    assert "policy_packs: Ansible does not give an imported playbook" in awx.job("Plan some clusters", {}).output


def test_a_slice_leaves_the_expected_clusters_to_the_summary(awx):
    commit(awx, report_expected_clusters=["staging", "production"])
    assert awx.launch("Fleet plan", {}).status == "successful"


def test_a_report_that_was_not_published_fails_the_workflow(awx, new_name):
    variables = {"policy_gate": False, "report_publish": True, "report_require_crds": True}
    commit(awx, config_map(new_name, "default"), hosts={"staging": None}, **variables)
    jobs = awx.workflow("Fleet rollout")
    assert (jobs["apply"].status, jobs["summary"].status) == ("failed", "failed")
    assert "its report could not be published" in jobs["summary"].output


def test_the_kubeconfig_plugin_works_as_a_source(awx):
    (awx.git / "fleet.kubeconfig.yml").write_text("{plugin: bulwark.k8s.kubeconfig, groups: {fleet: 'true'}}")
    (awx.git / "group_vars").mkdir()
    (awx.git / "group_vars/fleet.yml").write_text("{policy_manifest_paths: [manifests], policy_gate: false}")
    awx.sync("fleet.kubeconfig.yml")
    assert "Passed. 2 clusters: 2 passed." in awx.job("Fleet preview", {}).output


def test_a_preview_runs_only_in_check_mode(awx, run):
    done = run("ansible-playbook", "-i", "inventory.yml", "preview.yml", cwd=awx.git)
    assert done.returncode
    assert "A preview needs the job type Check" in done.stdout
    assert "Try each cluster" not in done.stdout
