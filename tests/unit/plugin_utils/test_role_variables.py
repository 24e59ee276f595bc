import pytest
from ansible import context

from ansible_collections.bulwark.k8s.plugins.plugin_utils.roles.variables import COMMAND_LINE, RoleVariables


def read(**variables):
    found = RoleVariables(variables, lambda value: value)
    found.check_how_they_were_given(loader=None)
    return found


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("policy_manifests_paths", "policy_manifest_paths"),
        ("policy_manifest_path", "policy_manifest_paths"),
        ("policy_paths_manifest", "policy_manifest_paths"),
        ("policy_pths", "policy_paths"),
        ("Policy_Paths", "policy_paths"),
        ("policy_waivers", "bulwark_waivers"),
        ("policy_on_failure", "bulwark_on_failure"),
        ("policy_cluster_uid", "bulwark_cluster_uid"),
        ("bulwark_policy_paths", "policy_paths"),
        ("bulwark_on_faliure", "bulwark_on_failure"),
        ("spod_spek", "spod_spec"),
        ("spod_specs", "spod_spec"),
        ("hsts_policy", "hsts_policies"),
        ("config_sync_path", "config_sync_paths"),
        ("server_config_host", "server_config_hosts"),
        ("report_format", "report_formats"),
    ],
)
def test_a_near_miss_is_an_error(given, meant):
    assert list(read(**{given: 1}).broken.values()) == [f"{given}: unknown variable; did you mean {meant}?"]


def test_the_users_own_variables_and_our_facts_are_free():
    names = ["policy_owner", "policy_name", "policy_date", "policy_version", "policy_namespace", "report_url"]
    names += ["report_title", "spod_name", "config_sync_repo", "server_config_owner", "hsts_max_age", "pod_spec"]
    names += ["policy_result", "report_result", "bulwark_plan_result_a_0123abcd"]
    assert read(**dict.fromkeys(names, 1), policy_path={"changed": False}).broken == {}


@pytest.mark.parametrize("name", ["bulwark_owner", "BULWARK_COLOUR", "bulwark_check", "bulwark_plan_result"])
def test_any_other_bulwark_name_is_an_error_unless_one_of_ours_refers_to_it(name):
    [problem] = read(**{name: "a"}).broken.values()
    assert problem.startswith(f"{name}: unknown variable; ")
    assert read(**{name: "a"}, bulwark_context=f"{{{{ {name} }}}}").broken == {}


@pytest.mark.parametrize(
    ("name", "given", "value"),
    [
        ("policy_paths", "a, my policies,\nb,", ["a", "my policies", "b"]),
        ("policy_paths", ["a,b"], ["a,b"]),
        ("policy_paths", None, []),
        ("policy_audit_namespaces", "a b,\nc", ["a", "b", "c"]),
        ("policy_charts", "a,b", [{"chart": "a"}, {"chart": "b"}]),
        ("report_formats", "html, json sarif", ["html", "json", "sarif"]),
        ("policy_gate", "false", False),
        ("bulwark_on_failure", "", "stop"),
        ("spod_spec", {}, {}),
        ("hsts_policies", [], []),
    ],
)
def test_values_as_they_are_typed(name, given, value):
    variables = read(**{name: given})
    assert (variables.values[name], variables.broken) == (value, {})


def test_the_version_of_the_packs():
    def policies(version):
        variables = read(policy_packs="pod-security-baseline", policy_pack_version=version)
        return str(variables.broken or variables.values["policy_definitions"])

    assert ["tcp_notsent_lowat" in policies(version) for version in (None, "1.36", 1.37)] == [False, False, True]
    assert "put it in quotes" in policies(1.30)
    assert "must be from 1.30 to 1.37" in policies("latest")


def test_a_near_miss_that_one_of_ours_uses_is_the_users_own():
    assert read(policy_manifest="a", files=["{{ policy_manifest }}"], policy_manifest_paths="{{ files }}").broken == {}


def test_every_broken_variable_is_named():
    variables = read(policy_gate="of", bulwark_mode="aply", policy_manifests=[7])
    assert sorted(variables.broken) == ["bulwark_mode", "policy_gate", "policy_manifests"]


@pytest.mark.parametrize(
    ("argument", "said"),
    [
        ("policy_manifest_paths=a, hunter2", "-e policy_manifest_paths: Ansible cuts"),
        ("policy_manifest_paths=a/a.yaml\na/b.yaml", "-e policy_manifest_paths: Ansible cuts"),
        ("policy_manifest_paths=a, env=prod/b", "-e policy_manifest_paths: Ansible cuts"),
        ("policy_manifest_paths=a b/env=prod", "-e policy_manifest_paths: Ansible cuts"),
        ("policy_manifest_paths= a", "-e policy_manifest_paths: Ansible cuts"),
        ("own=1 bulwark_waves=1, 50% bulwark_prune=true", "-e bulwark_waves: Ansible cuts"),
        ("folders=a, b", "-e folders: Ansible cuts"),
        ("policy_paths = a", "-e policy_paths: is ignored"),
        ("policy_paths: a", "-e policy_paths: is ignored"),
        ("policy_paths=a\nenv=prod/b", "-e policy_paths: Ansible cuts"),
        (' {"policy_paths": "a"}', "-e: a file or JSON is ignored"),
        ("", ""),
        ("policy_paths=a own=b", ""),
        ("policy_manifest_paths='a, b' own=1", ""),
        ("policy_manifest_paths=a,\npolicy_paths=b\n", ""),
        ("policy_manifest_paths={{ folders | list }}", ""),
        ("bulwark_context= own=two words", ""),
        ('{"policy_manifest_paths": "a, b"}', ""),
        ("@my variables.yml", ""),
    ],
)
def test_an_extra_variable_that_ansible_would_cut(monkeypatch, argument, said):
    monkeypatch.setattr(context, "CLIARGS", {"extra_vars": [argument]})
    problem = read(policy_paths="{{ folders }}", folders="a,").broken.get(COMMAND_LINE, "")
    assert problem.startswith(said) if said else not problem
    assert "hunter2" not in problem
