"""Recorded profiles, merged into files that people have worked on."""

import json
from itertools import permutations

import pytest
import yaml

from ansible_collections.bulwark.k8s.plugins.module_utils.base.errors import InputError
from ansible_collections.bulwark.k8s.plugins.module_utils.components.spod.export.files import ProfileFiles
from ansible_collections.bulwark.k8s.plugins.module_utils.components.spod.export.merge import joined_spec
from tests.support.spod_specs import of_the_operator, seccomp, selinux

HEAD = """\
# Reviewed.
apiVersion: v1
kind: ConfigMap
metadata: {name: beside}
---
apiVersion: security-profiles-operator.x-k8s.io/v1
kind: SeccompProfile
metadata: {name: web}
spec:
  defaultAction: SCMP_ACT_KILL
  syscalls:
    - {action: SCMP_ACT_ERRNO, names: [ptrace]}  # Never.
    - action: SCMP_ACT_ALLOW
"""
RECORDED = seccomp("web", "accept", "open", "ptrace", "read", "writev")


def export(folder, *profiles, dest="."):
    files = ProfileFiles(dest, folder)
    exported = [files.merge(one | {"spec": joined_spec({}, one["spec"])}).as_dict() for one in profiles]
    files.write()
    return exported


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[close, read]  # Both.", "[accept, close, open, read, writev]  # Both."),
        ("[read, close]", "[read, close, accept, open, writev]"),
        (
            "\n        - close  # Of files.\n        # Of sockets.\n        - read",
            "\n        - accept\n        - close  # Of files.\n        - open\n        # Of sockets.\n        - read"
            "\n        - writev",
        ),
        (
            "[\n        close,  # Of files.\n        read\n      ]",
            "[\n        accept,\n        close,  # Of files.\n        open,\n        read,\n        writev\n      ]",
        ),
    ],
)
def test_new_syscalls_go_in_their_place_and_all_else_stays(tmp_path, before, after, newline):
    file = tmp_path / "any-name.yaml"
    file.write_bytes(f"{HEAD}      names: {before}\n".replace("\n", newline).encode())
    [exported] = export(tmp_path, RECORDED)
    assert file.read_bytes() == f"{HEAD}      names: {after}\n".replace("\n", newline).encode()
    assert exported["new_syscalls"] == ["accept", "open", "writev"]
    assert exported["withheld_syscalls"] == ["ptrace"]
    assert not export(tmp_path, RECORDED)[0]["changed"]


@pytest.mark.parametrize("indent", [None, 2])
def test_json_stays_json(tmp_path, indent):
    (tmp_path / "web.json").write_text(json.dumps(seccomp("web", "close", "read"), indent=indent))
    export(tmp_path, seccomp("web", "open", "write"))
    expected = seccomp("web", "close", "open", "read", "write")
    assert (tmp_path / "web.json").read_text() == json.dumps(expected, indent=indent)


def test_the_order_of_the_clusters_plays_no_part(tmp_path):
    recorded = [
        seccomp("web", "write", "read", architectures=["SCMP_ARCH_X86_64"]),
        seccomp("web", "open", architectures=["SCMP_ARCH_AARCH64"]),
        selinux("web", allow={"var_t": {"file": ["read"]}}),
        selinux("web", allow={"etc_t": {"dir": ["search"]}, "var_t": {"file": ["open"]}}),
    ]
    texts = set()
    for index, order in enumerate(permutations(recorded)):
        for profile in order:
            export(tmp_path, profile, dest=f"{index}.yaml")
        texts.add((tmp_path / f"{index}.yaml").read_text())
    [text] = texts
    first, second = yaml.safe_load_all(text)
    assert first["spec"]["syscalls"][0]["names"] == ["open", "read", "write"]
    assert second["spec"]["allow"] == {"etc_t": {"dir": ["search"]}, "var_t": {"file": ["open", "read"]}}


def test_two_profiles_of_one_name_share_a_file_with_what_was_there(tmp_path):
    (tmp_path / "web.yaml").write_text("# To do.")
    export(tmp_path, seccomp("web", "read"), selinux("web", allow={"var_t": {"file": ["read"]}}))
    text = (tmp_path / "web.yaml").read_text()
    assert text.startswith("# To do.\n")
    assert [one["kind"] for one in yaml.safe_load_all(text)] == ["SeccompProfile", "SelinuxProfile"]


def apparmor(network=None, **filesystem):
    abstract = {"filesystem": filesystem, "network": network}
    return of_the_operator("AppArmorProfile", "web", abstract={key: one for key, one in abstract.items() if one})


def test_a_path_that_one_replica_reads_and_another_writes_is_for_both():
    one, other = apparmor(readOnlyPaths=["/b", "/d"]), apparmor(readOnlyPaths=["/a"], writeOnlyPaths=["/b"])
    joined = apparmor(readOnlyPaths=["/a", "/d"], readWritePaths=["/b"])
    assert joined_spec(one["spec"], other["spec"]) == joined["spec"]


@pytest.mark.parametrize(
    ("own", "recorded", "withheld"),
    [
        (apparmor({"allowRaw": False}), apparmor({"allowRaw": True}), ["allowRaw"]),
        (*(apparmor({"allowedProtocols": {"allowUdp": one}}) for one in (False, True)), ["allowUdp"]),
        (apparmor(readOnlyPaths=["/a"]), apparmor(readWritePaths=["/a"]), ["write /a"]),
        (apparmor(writeOnlyPaths=["/a"]), apparmor(readOnlyPaths=["/a"]), ["read /a"]),
        (apparmor(readOnlyPaths=["/var/**"]), apparmor(writeOnlyPaths=["/var/log/a"]), ["write /var/log/a"]),
        (apparmor(readOnlyPaths=["/{a,b}/*.[ch]"]), apparmor(writeOnlyPaths=["/b/x.c"]), ["write /b/x.c"]),
        (apparmor(readOnlyPaths=["/a"], readWritePaths=["/a"]), apparmor(readOnlyPaths=["/a"]), []),
        (apparmor(readWritePaths=["/var/**"]), apparmor(readOnlyPaths=["/var/a"]), []),
        (apparmor(readWritePaths=["/a/last.csv"]), apparmor(readOnlyPaths=["/a/*.csv"]), ["read /a/*.csv"]),
        (apparmor(readOnlyPaths=["/a/b/c"]), apparmor(writeOnlyPaths=["/a/**"]), ["write /a/**"]),
    ],
)
def test_what_an_apparmor_profile_has_decided_stays(tmp_path, own, recorded, withheld):
    (tmp_path / "web.yaml").write_text(yaml.safe_dump(own))
    [exported] = export(tmp_path, recorded)
    assert yaml.safe_load((tmp_path / "web.yaml").read_text()) == own
    assert exported["withheld_access"] == withheld


def test_a_path_that_no_glob_covers_is_added(tmp_path):
    own, written = ["/var/*", "/{odd"], ["/var/", "/var/log/a"]
    (tmp_path / "web.yaml").write_text("# Reviewed.\n" + yaml.safe_dump(apparmor(readOnlyPaths=own)))
    export(tmp_path, apparmor(writeOnlyPaths=written))
    assert yaml.safe_load((tmp_path / "web.yaml").read_text()) == apparmor(readOnlyPaths=own, writeOnlyPaths=written)


def test_a_glob_that_reaches_further_than_the_files_is_added(tmp_path):
    (tmp_path / "web.yaml").write_text(yaml.safe_dump(apparmor(readOnlyPaths=["/sys/*"])))

    export(tmp_path, apparmor(readOnlyPaths=["/sys/**"]))

    assert yaml.safe_load((tmp_path / "web.yaml").read_text()) == apparmor(readOnlyPaths=["/sys/*", "/sys/**"])


def test_one_replicas_read_does_not_deny_what_anothers_glob_writes():
    wide = apparmor(readWritePaths=["/data/*"])["spec"]

    assert joined_spec(wide, apparmor(readOnlyPaths=["/data/db"])["spec"]) == wide


@pytest.mark.parametrize("is_new", [True, False])
@pytest.mark.parametrize(
    ("recorded", "withheld"),
    [
        (apparmor(readOnlyPaths=["/data/**"], readWritePaths=["/data/db"]), ["write /data/db"]),
        (apparmor(readOnlyPaths=["/tmp/x"], writeOnlyPaths=["/tmp/**"]), ["read /tmp/x"]),
    ],
)
def test_the_first_export_names_what_one_replicas_glob_denies_another(tmp_path, recorded, withheld, is_new):
    if not is_new:
        export(tmp_path, apparmor(readOnlyPaths=["/etc/hosts"]))

    assert export(tmp_path, recorded)[0]["withheld_access"] == withheld


def test_a_base_that_the_files_lack_is_named(tmp_path):
    profiles = seccomp("web", "read", baseProfileName="near"), seccomp("near", baseProfileName="far")
    (tmp_path / "all.yaml").write_text(yaml.safe_dump_all(profiles))

    assert ProfileFiles(".", tmp_path).merge(seccomp("web", "ptrace")).unread_base == "far"


def test_what_a_base_denies_is_withheld(tmp_path):
    bases = seccomp("near", baseProfileName="far"), seccomp("far", "open", action="KILL", baseProfileName="near")
    (tmp_path / "all.yaml").write_text(yaml.safe_dump_all([seccomp("web", "read", baseProfileName="near"), *bases]))
    [exported] = export(tmp_path, seccomp("web", "open", "write"))
    assert exported["new_syscalls"] == ["write"]
    assert exported["withheld_syscalls"] == ["open"]


def test_a_parent_is_not_inherited_twice(tmp_path):
    (tmp_path / "web.yaml").write_text(yaml.safe_dump(selinux("web", inherit=[{"name": "container"}])))
    assert not export(tmp_path, selinux("web", inherit=[{"kind": "System", "name": "container"}]))[0]["changed"]


def test_the_namespace_of_0_8_is_written_whichever_cluster_is_first(tmp_path):
    for index, order in enumerate(permutations([seccomp("web", "read"), seccomp("web", "open", namespace="shop")])):
        for profile in order:
            export(tmp_path, profile, dest=f"{index}.yaml")
    assert (tmp_path / "0.yaml").read_text() == (tmp_path / "1.yaml").read_text()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f"{HEAD}      names: &all [read]\n    - {{action: SCMP_ACT_LOG, names: *all}}\n", "anchor"),
        (f"{HEAD}      names: read\n", "must be a list"),
        (f"{HEAD}      names: [read\n", "web.yaml:"),
        (f"{HEAD}      names: [read]\n---\n" * 2, "more than once"),
    ],
)
def test_a_file_that_cannot_be_merged_stops_every_write(tmp_path, text, said):
    (tmp_path / "web.yaml").write_text(text)
    with pytest.raises(InputError, match=said):
        export(tmp_path, seccomp("first", "read"), RECORDED)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"web.yaml": text}
