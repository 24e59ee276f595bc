"""What the reader refuses, warns of, leaves out and decrypts, where no other program takes part."""

import json
import os
from pathlib import Path

import pytest

from ansible_collections.bulwark.k8s.plugins.module_utils.base.errors import InputError
from ansible_collections.bulwark.k8s.plugins.module_utils.cluster.kubeconfig import Kubeconfig
from ansible_collections.bulwark.k8s.plugins.module_utils.cluster.tls import pem
from ansible_collections.bulwark.k8s.plugins.module_utils.manifests.exclude import Exclude
from ansible_collections.bulwark.k8s.plugins.module_utils.manifests.file_content import read_text
from ansible_collections.bulwark.k8s.plugins.module_utils.secrets import vault
from ansible_collections.bulwark.k8s.plugins.module_utils.secrets.masking import masked, scrubbed
from ansible_collections.bulwark.k8s.plugins.module_utils.task.task import Task
from ansible_collections.bulwark.k8s.plugins.modules import policy_evaluate
from tests.support.builders import NO_HOST_NETWORK, config_map, pod, resource
from tests.support.sources import Repository, encrypted, forget_vaulted_values, vault_value

HEAD = "apiVersion: v1\nkind: Thing\nmetadata: {name: a}\n"
POLICY = "apiVersion: policy.kcloudlabs.io/v1alpha1\nkind: ClusterValidatePolicy\nmetadata:\n  name: a\n"


@pytest.fixture
def repo(tmp_path, monkeypatch):
    forget_vaulted_values(monkeypatch)
    return Repository(tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (POLICY * 2, "f.yaml:5: the key apiVersion is repeated, so its earlier value is lost; is a --- missing"),
        (f"{POLICY}spec:\n  validateRules: []\n  validateRules: []\n", "f.yaml:7: the key validateRules is repeated"),
        ("apiVersion: bulwark.k8s/v1\nkind: Waiver\nowner: a\nowner: b\n", "f.yaml:4: the key owner is repeated"),
        ('{"apiVersion": "bulwark.k8s/v1", "kind": "PolicyTest", "cases": 1, "cases": 2}', "the key cases is repeated"),
        ("kind: List\nitems:\n- {apiVersion: bulwark.k8s/v1, kind: Waiver, a: 1, a: 2}\n", "f.yaml:3: the key a is"),
    ],
)
def test_a_repeated_key_is_an_error_in_policies_waivers_and_tests(repo, text, message):
    repo.write({"f.yaml": text})
    assert message in repo.refusal("f.yaml")


@pytest.mark.parametrize(
    ("rest", "warned"),
    [
        ("v:\n  a: 1\n  a: 2\n", "f.yaml:6: the key a"),
        ("v: {a: 1, a: 2}\n", "f.yaml:4: the key a"),
        ("v: {a: 2, on: 1, 'true': 1}\n", "f.yaml:4: the key true"),
        ("v: {a: 2, password:hunter2, password:hunter2}\n", "f.yaml:4: a key"),
        ("w: &w {a: 1}\nv: {<<: *w, a: 2}\n", None),
    ],
)
def test_a_repeated_key_is_a_warning_in_manifests(repo, rest, warned):
    repo.write({"f.yaml": HEAD + rest})
    assert repo.read("f.yaml")[0].body["v"]["a"] == 2
    assert repo.warnings == ([f"{warned} is repeated, so its earlier value is lost"] if warned else [])


def test_a_stray_items_hides_neither_the_object_nor_what_kubectl_would_apply(repo):
    repo.write({"f.yaml": resource("Pod", "outer", items=[{"key": "a", "path": "b"}, pod("inner")])})
    assert [one.identity.name for one in repo.read("f.yaml")] == ["outer", "inner"]


def test_files_that_are_passed_over_get_a_warning(repo):
    silent = {"README.md": HEAD, "notes.txt": "text", "logo.png": b"\x89\xff\0", "none.yaml": "kind: List\nitems: []\n"}
    meant = {"bad.yaml ": "", "deploy.yam": HEAD, "deploy.yaml.txt": HEAD.encode("utf-16"), "service": config_map("a")}
    empty = {"empty.yaml": "", "comments.yml": "# later\n---\n"}
    repo.write({f"top/{name}": content for name, content in {"good.yaml": HEAD, **silent, **meant, **empty}.items()})
    assert len(repo.read("top")) == 1
    assert {warning.partition(":")[0] for warning in repo.warnings} == {f"top/{name}" for name in (*meant, *empty)}
    repo.read("top", "top/service", exclude=[*empty, "bad.*", "deploy.*"])
    assert repo.warnings == []


def test_the_warnings_are_findings_of_the_task(repo, tmp_path):
    repo.write({"top/good.yaml": pod("a"), "top/bad.yam": pod("b", hostNetwork=True)})
    params = {"policies": [NO_HOST_NETWORK], "resource_paths": ["top"], "root": str(tmp_path)}
    task = Task(module="policy_evaluate", argument_spec=policy_evaluate.ARGUMENT_SPEC, params=params)
    (finding,) = task.perform(policy_evaluate.run)["findings"]
    assert (finding["result"], finding["rule"], finding["source"]["file"]) == ("warn", "file-not-read", "top/bad.yam")


TREE = ["top/a.yaml", "top/tests/b.yaml", "top/deep/tests/c.yaml", "top/deep/d.values.yaml"]


@pytest.mark.parametrize("path", ["top", "top/**/*.yaml", "{root}/top"])
@pytest.mark.parametrize(
    ("pattern", "left"),
    [
        ("tests", "ad"),
        ("tests/", "ad"),
        ("./top/tests", "acd"),
        ("top/tests/*", "acd"),
        ("top/*.yaml", "bcd"),
        ("**/tests/**", "ad"),
        ("top/**/c.yaml", "abd"),
        ("*.values.yaml", "abc"),
        ("{root}/top/deep", "ab"),
        ("top", ""),
    ],
)
def test_exclude(repo, tmp_path, path, pattern, left):
    repo.write({file: config_map(file.rpartition("/")[2][0]) for file in TREE})
    found = repo.read(path.format(root=tmp_path), exclude=[pattern.format(root=tmp_path)])
    assert "".join(sorted(one.identity.name for one in found)) == left
    assert repo.warnings == []


def test_a_pattern_that_matches_only_above_the_path_is_unused(repo):
    repo.write({"tests/top/a.yaml": HEAD})
    assert len(repo.read("tests/top", exclude=["tests", str(repo.root / "output")])) == 1
    assert repo.warnings == ["exclude: 'tests' matches no file or folder"]


def test_a_fifo_is_refused_wherever_it_is(repo, tmp_path):
    repo.write({"top/good.yaml": HEAD, "overlay/kustomization.yaml": "resources: [pipe.yaml]\n"})
    for name in ("top/pipe.yaml", "top/other", "overlay/pipe.yaml"):
        os.mkfifo(tmp_path / name)
    for path in ("top", "top/pipe.yaml", "top/*", "overlay"):
        assert "pipe.yaml: is a FIFO, not a regular file" in repo.refusal(path)
    with pytest.raises(InputError, match="is a FIFO"):
        Kubeconfig.read([str(tmp_path / "top/other")])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *(
            (f"{HEAD}password: {value}\n", "f.yaml:4: a value that starts with ! is a YAML tag")
            for value in (
                "!hunter2",
                "!!hunter2",
                "!unsafe hunter2",
                "!hunter2 {a: b}",
                "!vault [hunter2]",
                "{!hunter2 a: b}",
            )
        ),
        (f"{HEAD}password: !vault hunter2\n", "f.yaml:4: a !vault value must start with $ANSIBLE_VAULT;"),
        (f"{HEAD}password: {vault_value(b'hunter2' + bytes([255]))}", "f.yaml:4: this !vault value is not UTF-8 text"),
        (encrypted(HEAD, "another"), "f.yaml: is encrypted with Ansible Vault, and none of the run's vault secrets"),
        (encrypted(HEAD)[:-10], "or the text damaged"),
        (f"---\n{encrypted(HEAD)}", "f.yaml:2: is Ansible Vault text, which is decrypted only if the file starts"),
        ("$ANSIBLE_VAULT;", "or the text damaged"),
        ("$ANSIBLE_VAULT;1.1;ROT13\nhunter2", "or the text damaged"),
        (encrypted(f"{HEAD}a: hunter2: c\n"), "f.yaml:4: invalid YAML"),
        (f"{HEAD}data: {{a: 'ENC[AES256_GCM,data:x]'}}\nsops: {{mac: x}}\n", "f.yaml:1: is encrypted with SOPS"),
        (json.dumps({"data": "ENC[AES256_GCM,data:x]", "sops": {"mac": "x"}}), "f.yaml:1: is encrypted with SOPS"),
    ],
    ids=lambda value: "",
)
def test_what_cannot_be_decrypted_is_an_error_that_names_the_cause(repo, text, message):
    repo.write({"f.yaml": text})
    assert message in repo.refusal("f.yaml")
    assert "hunter2" not in repo.refusal("f.yaml")


def test_what_is_meant_to_stay_encrypted_does(repo):
    objects = [resource("SopsSecret", "a", sops={"mac": "x"}), config_map("b", vault=encrypted("text"))]
    assert [one.body for one in repo.read(inline=objects)] == objects


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_vaulted_files_and_values_as_editors_save_them(repo, saved):
    repo.write({"a.yaml": saved(encrypted(f"{HEAD}v: é\n")), "b.yaml": saved(f"{HEAD}v: {vault_value('é')}")})
    assert [one.body["v"] for one in repo.read("*.yaml")] == ["é", "é"]


def test_a_vaulted_field_is_hidden_in_earlier_versions_and_in_any_order(repo):
    head = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  image: nginx\n  env:\n  - name: A\n    value: "
    repo.write({"f.yaml": head + vault_value("hunter2")})
    (new,) = (one.body for one in repo.read("f.yaml"))
    old = resource("Pod", "a", "default", spec={"image": "nginx", "env": [{"name": "B"}, {"value": "hunter1"}]})
    assert masked(old)["spec"] == {"image": "nginx", "env": [{"name": "B"}, {"value": "(hidden)"}]}
    assert masked(new, old)["spec"] == {"image": "nginx", "env": [{"name": "A", "value": "(hidden)"}]}
    assert scrubbed("nginx hunter1 hunter2", old) == "nginx (hidden) (hidden)"


def test_vaulted_kubeconfigs_and_keys_are_read_and_never_written_back(repo, tmp_path):
    users = "users:\n- name: me\n  user:\n    token: "
    repo.write({"plain": f"{users}a\n", "part": users + vault_value("a"), "whole": encrypted("a")})
    with vault.decrypting_with(lambda ciphertext: b"a"):
        plain, part = (Kubeconfig.read([str(tmp_path / name)]).entry("user", "me") for name in ("plain", "part"))
        assert pem({"client-key": str(tmp_path / "whole")}, "client-key") == "a"
        with pytest.raises(InputError, match="which this kind of file cannot be"):
            read_text("whole", tmp_path)
    assert (plain.fields, plain.file, part.file) == (part.fields, str(tmp_path / "plain"), "")


def test_an_absolute_pattern_matches_only_that_path():
    exclude = Exclude(["/reports", "/src/*/build"], Path("/src"))
    paths = ("deploy/reports", "../reports", "a/build", "a/src/b/build")
    assert list(map(exclude.matches, paths)) == [False, True, True, False]
