"""Kustomizations among the paths, built by the real kustomize and kubectl."""

import base64
import shutil

import pytest

from ansible_collections.bulwark.k8s.plugins.module_utils.manifests.kustomize import inputs
from ansible_collections.bulwark.k8s.plugins.module_utils.manifests.writer import to_yaml
from ansible_collections.bulwark.k8s.plugins.module_utils.secrets.masking import masked
from tests.support.builders import config_map, resource
from tests.support.sources import NO_NODE_PORT, SERVICE, encrypted, repository_with_programs, vault_value

PROD = "app/overlays/prod/kustomization.yaml"
DEV = "app/overlays/dev/kustomization.yaml"
SECRET = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n"


@pytest.fixture
def repo(lab, tmp_path, monkeypatch):
    repo = repository_with_programs(lab, tmp_path, monkeypatch)
    repo.write(
        {
            "app/base/kustomization.yaml": "resources: [service.yaml]\n",
            "app/base/service.yaml": SERVICE,
            DEV: "namePrefix: dev-\nresources: [../../base]\n",
            PROD: "namePrefix: prod-\nresources: [../../base]\npatches: [{path: open.yaml, target: {kind: Service}}]\n",
            "app/overlays/prod/open.yaml": [{"op": "add", "path": "/spec/type", "value": "NodePort"}],
        }
    )
    return repo


def built(manifests):
    return sorted((one.source.via or str(one.source), one.identity.name) for one in manifests)


def test_a_finding_is_about_what_the_overlay_builds_and_names_it(repo, module):
    result = module("policy_evaluate", env=repo.env, policies=[NO_NODE_PORT], resource_paths=["app"])
    (finding,) = result["findings"]
    assert (finding["result"], finding["source"]["via"], finding["resource"]["name"]) == ("fail", PROD, "prod-web")
    assert result["summary"]["resources"] == 2
    assert f"FAIL app/base/service.yaml:1 (via {PROD}) Service default/prod-web" in result["msg"]


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["app/overlays/prod"], [(PROD, "prod-web")]),
        ([PROD], [(PROD, "prod-web")]),
        (["app/overlays/prod/*.yaml"], [(PROD, "prod-web")]),
        (["app/**/*.yaml"], [(DEV, "dev-web"), (PROD, "prod-web")]),
        (["app/overlays/*", "app/overlays/dev"], [(DEV, "dev-web"), (PROD, "prod-web")]),
        (["app/base", "app/overlays/dev"], [("app/base/kustomization.yaml", "web"), (DEV, "dev-web")]),
        (["app/base/service.yaml"], [("app/base/service.yaml:1", "web")]),
    ],
)
def test_what_a_path_builds(repo, paths, expected):
    assert built(repo.read(*paths)) == expected
    assert repo.warnings == []


def test_a_write_takes_one_overlay_of_a_folder_and_no_more(repo, gate, lab, namespace):
    repo.write({"app/settings.yaml": config_map("settings")})
    options = {"env": repo.env, "resource_paths": ["app"], "namespace": namespace}
    refused = gate(**options)
    assert "app: holds 2 kustomizations that no other includes (app/overlays/dev, app/overlays/prod)" in refused["msg"]
    assert refused["failed"]
    assert not refused["changed"]
    assert gate(**options, exclude=["prod"])["changed"]
    live = lab.get("services,configmaps", "--namespace", namespace)["items"]
    assert [one["metadata"]["name"] for one in live] == ["dev-web", "settings"]


def test_an_audit_compares_the_cluster_with_the_build(repo, module, gate, lab, namespace):
    options = {"env": repo.env, "namespace": namespace}
    assert gate(resource_paths=["app/overlays/dev"], **options)["changed"]
    audit = {"policies": [NO_NODE_PORT], "namespaces": [namespace], **options}
    assert module("policy_audit", baseline_paths=["app/overlays/dev"], **audit)["passed"]
    (missing,) = module("policy_audit", baseline_paths=["app/overlays/prod"], **audit)["findings"]
    assert (missing["rule"], missing["source"]["via"]) == ("missing", PROD)


def test_what_no_build_uses_is_a_warning(repo):
    repo.write(
        {
            "app/base/forgotten.yaml": SERVICE,
            "app/debug/kustomization.yaml": "kind: Component\nresources: [pod.yaml]\n",
            "app/debug/pod.yaml": config_map("debug"),
            "app/idle/Kustomization": "namespace: idle\nresources: []\n",
        }
    )
    assert len(repo.read("app")) == 2
    assert sorted(repo.warnings) == [
        "app/base/forgotten.yaml: is not read, because it is in the folder of a kustomization that does not use it",
        "app/debug/kustomization.yaml: is not read, because no kustomization that is built includes it",
        "app/idle/Kustomization: builds no objects",
    ]


def test_a_name_that_is_also_a_folder_includes_nothing(repo):
    repo.write(
        {
            "top/kustomization.yaml": "namespace: shop\nresources: [../app/base]\n",
            "top/shop/kustomization.yaml": "resources: [../../app/overlays/prod]\n",
        }
    )
    assert [name for _, name in built(repo.read("t*"))] == ["web", "prod-web"]


def test_a_setting_that_is_a_path_names_no_input(repo):
    repo.write({DEV: "configMapGenerator: [{name: a, literals: [LOG=/dev/zero, UP=../prod]}]\n"})
    assert repo.read(DEV)[0].body["data"] == {"LOG": "/dev/zero", "UP": "../prod"}


def test_a_kustomization_of_flux_is_an_object(repo):
    flux = resource("Kustomization", "apps", api_version="kustomize.toolkit.fluxcd.io/v1")
    repo.write({"flux/kustomization.yaml": flux})
    assert [one.body for one in repo.read("flux")] == [flux]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({DEV: "resources: [../../bsae]\n"}, f"{DEV}: kustomize cannot build it: accumulating resources"),
        ({DEV: "resuorces: [../../base]\n"}, 'unknown field "resuorces"'),
        ({DEV: "resources: [../../base\n"}, f"{DEV}:2: invalid YAML"),
        ({DEV: "resources: [../prod]\n", PROD: "resources: [../dev]\n"}, "cycle detected"),
        ({DEV: "patches: [{patch: 'a: !hunter2'}]\n"}, f"{DEV}: a patch:1: a value that starts with !"),
        ({DEV: "helmCharts: [{name: web}]\n"}, "list the chart under charts"),
        ({"app/base/service.yaml": "a: b: c\n"}, "app/base/service.yaml:1: invalid YAML"),
        ({"app/base/service.yaml": f"{SECRET}  a: !hunter2\n"}, "app/base/service.yaml:5: a value that starts with !"),
        ({"app/base/service.yaml": f"{SECRET}  a: b\nsops: {{mac: x}}\n"}, "is encrypted with SOPS"),
        ({DEV: "secretGenerator: [{name: a, literals: [hunter2, b=hunter2x]}]\n"}, "invalid literal source (hidden)"),
        (
            {DEV: "secretGenerator: [{name: a, envs: [e]}]\n", "app/overlays/dev/e": "a=ENC[AES256_GCM,data:x]"},
            "app/overlays/dev/e: is encrypted with SOPS",
        ),
        (
            {"app/kustomize.yaml": "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n"},
            "app/kustomize.yaml:1: is a kustomization, which must be a file named kustomization.yaml",
        ),
    ],
    ids=lambda value: value[-25:] if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(repo, files, message):
    repo.write(files)
    said = repo.refusal("app")
    assert message in said
    assert "hunter2" not in said


def test_a_line_that_is_not_utf_8_is_not_quoted_as_bytes(repo):
    generator = "secretGenerator: [{name: db, envs: [db.env]}]"
    repo.write({"latin/kustomization.yaml": generator, "latin/db.env": "PASSWORD=hunter\xa7".encode("latin-1")})
    assert "line (hidden) has invalid utf8 bytes" in repo.refusal("latin")


def test_vaulted_inputs_are_decrypted_and_then_hidden(repo, tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(inputs, "_IN_MEMORY", str(tmp_path / "tmp"))
    (tmp_path / "app/link").symlink_to("base")
    head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata:\n"
    repo.write(
        {
            "app/safe/kustomization.yaml": "namePrefix: my-\nresources: [../link, whole.yaml, part.yaml]\n"
            "generatorOptions: {disableNameSuffixHash: true}\nsecretGenerator: [{name: made, envs: [db.env]}]\n",
            "app/safe/whole.yaml": encrypted(head % "whole" + "  a: hunter1\n"),
            "app/safe/part.yaml": (head % "part" + f"  a: {vault_value('hunter2')}  b: yes\n").replace("\n", "\r\n"),
            "app/safe/db.env": encrypted("a=hunter3\n").encode("utf-8-sig"),
        }
    )
    bodies = {one.identity.name: one.body for one in repo.read("app/safe")}
    assert bodies["my-whole"]["data"] == {"a": "hunter1"}
    assert bodies["my-part"]["data"] == {"a": "hunter2", "b": "yes"}
    assert base64.b64decode(bodies["my-made"]["data"]["a"]) == b"hunter3"
    assert masked(bodies["my-whole"])["data"] == {"a": "(hidden)"}
    assert masked(bodies["my-part"])["data"] == {"a": "(hidden)", "b": "yes"}
    assert masked(bodies["my-web"]) == bodies["my-web"]
    assert list((tmp_path / "tmp").iterdir()) == []
    assert "is encrypted with Ansible Vault, and the run has no" in repo.refusal("app/safe", password=None)


def test_ciphertext_never_passes_for_a_value(repo):
    repo.write({"app/base/service.yaml": resource("Secret", "db", stringData={"a": encrypted("hunter2")})})
    assert "Secret db holds text that is still encrypted" in repo.refusal("app/base")


def test_a_vault_tag_is_decrypted_in_a_patch_and_kept_in_other_text(repo):
    embedded = f"a: {vault_value('hunter1')}"
    patch = f"- op: add\n  path: /data/patched\n  value: {vault_value('hunter2')}"
    repo.write(
        {
            "top/map.yaml": to_yaml([config_map("a", vars=embedded)]),
            "top/kustomization.yaml": to_yaml(
                [{"resources": ["map.yaml"], "patches": [{"patch": patch, "target": {"name": "a"}}]}]
            ),
        }
    )
    assert repo.read("top")[0].body["data"] == {"vars": embedded, "patched": "hunter2"}


def test_kubectl_builds_when_there_is_no_kustomize(repo, tmp_path, monkeypatch):
    expected, kubectl = repo.read("app"), shutil.which("kubectl")
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert "neither kustomize nor kubectl on PATH" in repo.refusal("app")
    (tmp_path / "bin/kubectl").symlink_to(kubectl)
    assert repo.read("app") == expected


def test_a_build_has_a_time_limit(repo, service):
    service.routes["*"] = lambda handler: service.closing.wait()
    repo.write({DEV: {"resources": [f"{service.url}/remote.yaml"]}})
    assert repo.refusal(DEV, seconds=1) == f"{DEV}: kustomize did not finish within 1 seconds; see render_timeout"
