"""What the reader adds to kubectl's reading: places, limits and messages."""

import json

import pytest

from ansible_collections.bulwark.k8s.plugins.module_utils.base.errors import InputError
from ansible_collections.bulwark.k8s.plugins.module_utils.manifests import file_content
from ansible_collections.bulwark.k8s.plugins.module_utils.manifests.reader import read_manifests
from tests.support.builders import config_map

HEAD = "apiVersion: v1\nkind: Thing\nmetadata: {name: a}\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "f.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_manifests(paths=["f.yaml"], root=tmp_path))

    return read


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_object_keeps_its_first_line(read, newline):
    text = f"# Source: a\n\n{HEAD}---\n# empty\n---\n\n{HEAD}v: 0o7\n---\napiVersion: v1\nkind: ThingList\nitems:\n"
    text += "- metadata: {name: b}\n\n- metadata:\n    name: c\n"
    assert [str(found.source) for found in read(text.replace("\n", newline))] == [
        "f.yaml:3",
        "f.yaml:10",
        "f.yaml:18",
        "f.yaml:20",
    ]


def test_json_objects_and_list_items_keep_their_lines(read):
    one, two = json.dumps(config_map("one", items="]")), json.dumps(config_map("two"))
    text = f'\n{one}\n{{"kind": "List", "apiVersion": "v1", "items": [\n{one},\n\n{two}\n]}}\n{two}'
    assert [found.source.line for found in read(text)] == [2, 4, 6, 8]


@pytest.mark.parametrize(
    ("patterns", "expected"),
    [
        (["top"], ["top/a.yaml", "top/b.json", "top/deep/c.yml"]),
        (["top/*.yaml"], ["top/a.yaml"]),
        (["**/c.*"], ["top/deep/c.yml"]),
        (["top/notes.txt"], ["top/notes.txt"]),
        (["[odd].yaml"], ["[odd].yaml"]),
        (["top/deep/../a.yaml", "top/a.yaml"], ["top/deep/../a.yaml"]),
    ],
)
def test_files_folders_and_globs(tmp_path, patterns, expected):
    (tmp_path / "top/deep").mkdir(parents=True)
    for name in ("top/b.json", "top/a.yaml", "top/deep/c.yml", "top/notes.txt", "[odd].yaml"):
        (tmp_path / name).write_text(json.dumps(config_map("a")))
    assert [found.source.file for found in read_manifests(paths=patterns, root=tmp_path)] == expected


def test_a_link_to_a_folder_is_followed_once(tmp_path):
    for folder in ("top", "common"):
        (tmp_path / folder).mkdir()
    (tmp_path / "common/a.yaml").write_text(HEAD)
    (tmp_path / "top/link").symlink_to("../common")
    (tmp_path / "common/loop").symlink_to("../top")
    assert [found.source.file for found in read_manifests(paths=["top"], root=tmp_path)] == ["top/link/a.yaml"]


def test_all_problems_come_at_once(tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "dangling").mkdir()
    (tmp_path / "dangling/a.yaml").symlink_to("nowhere")
    (tmp_path / "bad.yaml").write_text(f"kind: Pod\n---\n{HEAD}a: b: c\n")
    with pytest.raises(InputError) as raised:
        list(read_manifests(["text"], ["missing.yaml", "*.yml", "empty", "", "bad.yaml", "dangling"], tmp_path))
    assert [problem.partition(": [Errno")[0] for problem in raised.value.problems] == [
        "resources[0]: expected a Kubernetes object, found a string",
        f"missing.yaml: matches no file in {tmp_path}",
        f"*.yml: matches no file in {tmp_path}",
        f"empty: holds no .yaml, .yml, .json file in {tmp_path}",
        "a path is empty",
        "bad.yaml:1: apiVersion: is required",
        "bad.yaml:6: invalid YAML: mapping values are not allowed in this context",
        "dangling/a.yaml: cannot be read",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{HEAD}v: {{{{ name }}}}\n", "f.yaml:4: .*put it in quotes"),
        (f"{HEAD}...\n{HEAD}", "f.yaml:5: "),
        (f"{HEAD}---\n{HEAD}".replace("\n", "\r"), "kubectl would drop this document.*bare CR"),
        (f"{HEAD}v: caf\xe9\n".encode("latin-1"), "f.yaml:4: is not UTF-8"),
        (f"---\n{HEAD}".replace("\n", "\r"), "bare CR"),
        (f"{HEAD}spec:\n\ta: 1\n", "f.yaml:5: .*indented with tabs"),
        (f"{HEAD}a:\xa01\nb: 2\n", "no-break space"),
        (f"```yaml\n{HEAD}```\n", "Markdown fence"),
        ('// note\n{\n  "kind": "A"\n}', "does not start a comment"),
        ('{\n  // note\n  "kind": "A"\n}', "does not start a comment"),
        (f"{HEAD}v: \x07\n", "f.yaml:4: invalid YAML: control characters"),
        ("apiVersion: v1\nkind: A\nmetadata: {labels: {version: 1.2}}\n", "metadata.labels.version: .*in quotes"),
        (f"{HEAD}v: {'[' * 100_000}", "nested more than 128|maximum nesting depth"),
        ('{"v": ' + "[" * 100_000, "nested more than 128"),
        ('{"v": ' + "[" * 200 + "]" * 200 + "}", "nested more than 128"),
        ("".join(f"{' ' * depth}a:\n" for depth in range(200)), "nested more than 128"),
        (f"{HEAD}a: &a {'[' * 100}{']' * 100}\nb: {'[' * 100}*a{']' * 100}\n", "nested more than 128"),
        ("l0: &l0 x\n" + "".join(f"l{n + 1}: &l{n + 1} [*l{n}, *l{n}]\n" for n in range(60)), "aliases expand"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_refusals_name_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("value", ["*hunter2", "!!int hunter2", '"hunter2', "hunter2: x", "@hunter2", "{hunter2"])
def test_a_syntax_error_does_not_quote_the_input(read, value, capfd):
    with pytest.raises(InputError) as raised:
        read(f"{HEAD}stringData:\n  password: {value}\n")
    assert "hunter2" not in str(raised.value) + "".join(capfd.readouterr())


def test_a_file_over_the_size_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(file_content, "MAX_FILE_BYTES", len(HEAD))
    assert read(HEAD)
    with pytest.raises(InputError, match="is larger than"):
        read(HEAD + "\n")


@pytest.mark.parametrize(
    ("api_version", "kind"),
    [
        ("policy.kcloudlabs.io/v1alpha1", "ClusterValidatePolicy"),
        ("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy"),
        ("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding"),
        ("policies.kyverno.io/v1", "ValidatingPolicy"),
    ],
)
def test_a_repeated_key_in_a_policy_is_an_error(read, api_version, kind):
    with pytest.raises(InputError, match=r"f\.yaml:5: .*spec"):
        read(f"apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: a}}\nspec: {{a: 1}}\nspec: {{b: 1}}\n")
