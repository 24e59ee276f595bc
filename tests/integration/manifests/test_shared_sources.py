"""Each reading here stands for a host of one run."""

import os
import shutil

import pytest

from ansible_collections.bulwark.k8s.plugins.module_utils.base.sharing import sharing
from ansible_collections.bulwark.k8s.plugins.module_utils.manifests.helm import chart_files
from ansible_collections.bulwark.k8s.plugins.module_utils.policy.engines import opa
from ansible_collections.bulwark.k8s.plugins.module_utils.policy.engines.cue import Cue
from ansible_collections.bulwark.k8s.plugins.module_utils.policy.engines.program import Program
from ansible_collections.bulwark.k8s.plugins.module_utils.secrets import vaulted
from tests.support.builders import config_map
from tests.support.sources import forget_vaulted_values, new_store, repository_with_programs, vault_value

CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata:\n  value: %s\n"
CHART = {"chart/Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}", "chart/values.yaml": "value: one"}
OVERLAY = {"overlay/kustomization.yaml": "resources: [../base]", "base/kustomization.yaml": "resources: [map.yaml]"}
VALUE = '{{ .Files.Get "config/.env" | default .Values.value }}'
CHARTS = [{"chart": "chart"}]


@pytest.fixture
def store(tmp_path):
    with sharing(store := new_store(tmp_path / "store")):
        yield store


@pytest.fixture
def repository(lab, store, tmp_path, monkeypatch):
    repository = repository_with_programs(lab, tmp_path / "repository", monkeypatch)
    repository.write(CHART | OVERLAY | {"chart/templates/map.yaml": CONFIG_MAP % VALUE})
    repository.write({"base/map.yaml": config_map("base"), "plain/a.yaml": config_map("a")})
    return repository


@pytest.fixture
def runs(repository, tmp_path, monkeypatch):
    """Gives the verb of each run of helm or kustomize so far."""
    (folder := tmp_path / "bin").mkdir()
    for name in ("helm", "kustomize"):
        (folder / name).write_text(f'#!/bin/sh\necho "$1" >> {folder}/log\nexec {shutil.which(name)} "$@"\n')
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=":")
    return lambda: (folder / "log").read_text().split()


def value_of(repository, **values):
    return repository.read(charts=[{"chart": "chart", "values": values}])[0].body["data"]["value"]


def test_a_host_with_other_values_renders_only_that_chart(repository, runs):
    readings = [repository.read("overlay", charts=CHARTS) for _ in range(4)]
    assert readings[0] == readings[3]
    assert runs() == ["build", "show", "template", "template"]
    assert repository.read("overlay", charts=[{"chart": "chart", "values": {"value": "two"}}]) != readings[0]
    assert runs()[4:] == ["template"]


def test_a_chart_that_draws_values_is_rendered_for_each_host(repository):
    repository.write({"chart/templates/map.yaml": CONFIG_MAP % "x{{ randAlpha 20 }}"})
    assert len({value_of(repository) for _ in range(4)}) == 4


def test_a_chart_that_reads_only_the_date_is_rendered_for_each_host(repository, runs):
    repository.write({"chart/templates/map.yaml": CONFIG_MAP % 'x{{ now | date "2006-01-02" }}'})
    for _ in range(3):
        value_of(repository)
    assert runs().count("template") == 4


def test_each_host_learns_what_came_from_vault(repository, monkeypatch):
    repository.write({"plain/a.yaml": CONFIG_MAP % vault_value("hunter2")})
    for _ in range(3):
        forget_vaulted_values(monkeypatch)
        repository.read("plain")
        assert vaulted.values == {"hunter2"}


def test_each_host_gets_the_warnings_and_the_errors(repository):
    repository.write({"plain/empty.yaml": "", "broken/a.yaml": "a: [\n"})
    for _ in range(3):
        repository.read("plain")
        assert repository.warnings == ["plain/empty.yaml: is empty, or holds only comments"]
        assert repository.refusal("broken").startswith("broken/a.yaml:2: ")


@pytest.mark.parametrize(
    ("file", "text", "named"),
    [
        ("plain/a.yaml", CONFIG_MAP % "new", "plain/a.yaml"),
        ("plain/b.yaml", CONFIG_MAP % "new", "plain"),
        ("base/map.yaml", CONFIG_MAP % "new", "base/map.yaml"),
        ("chart/values.yaml", "value: new", "chart"),
        ("chart/templates/more.yaml", CONFIG_MAP % "new", "chart"),
        ("chart/config/.env", "new", "chart"),
    ],
)
def test_a_change_during_the_run_is_noticed(repository, store, file, text, named):
    repository.read("plain", "overlay", charts=CHARTS)
    repository.write({file: text})
    said, refusal = f"{named}: has changed during this run", repository.refusal("plain", "overlay", charts=CHARTS)
    assert said in refusal
    assert file.rpartition("/")[2] in refusal
    with sharing(store._replace(on_change="warn")):
        bodies = [one.body for one in repository.read("plain", "overlay", charts=CHARTS)]
    assert {"value": "new"} in [body["data"] for body in bodies]
    assert said in repository.warnings[0]


def test_one_host_reads_a_chart_and_an_edit_that_keeps_size_and_time_is_noticed(repository, monkeypatch):
    monkeypatch.setattr(chart_files, "_LONGEST_TICK", 0)
    repository.read(charts=CHARTS)
    with monkeypatch.context() as patch:
        patch.delattr(chart_files, "hashlib")
        assert value_of(repository) == "one"
    before = (file := repository.root / "chart/values.yaml").stat()
    file.write_text("value: two")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "(see values.yaml)" in repository.refusal(charts=CHARTS)


def test_a_deleted_file_and_a_moved_link_are_noticed(repository):
    repository.write({"plain/b.yaml": config_map("b"), "overlay/kustomization.yaml": "resources: [../current]"})
    repository.write({"next/kustomization.yaml": "resources: [map.yaml]", "next/map.yaml": config_map("next")})
    (link := repository.root / "current").symlink_to("base")
    repository.read("plain", "overlay")
    (repository.root / "plain/b.yaml").unlink()
    link.unlink()
    link.symlink_to("next")
    assert "(see plain/b.yaml)" in repository.refusal("plain")
    assert repository.refusal("overlay").startswith("current/map.yaml: has changed")


@pytest.mark.parametrize("file", ["plain/a.yaml", "plain/new.yaml"])
def test_a_change_is_noticed_under_another_name(repository, file):
    for host in ("one", "two"):
        (repository.root / host).mkdir()
        (repository.root / host / "common").symlink_to("../plain")
    repository.read("one")
    repository.write({file: config_map("new")})
    assert "has changed during this run" in repository.refusal("two")


@pytest.mark.parametrize("later", [{"path": "plain", "exclude": ["debug.yaml"]}, {"path": "plain/**/*.yaml"}])
@pytest.mark.parametrize("file", ["plain/b.yaml", "plain/new.yaml", "plain/sub/c.yaml", "plain/more/new.yaml"])
def test_a_file_that_comes_or_goes_is_noticed_under_other_patterns(repository, later, file):
    repository.write({"plain/b.yaml": config_map("b"), "plain/sub/c.yaml": config_map("c")})
    repository.read("plain")
    if "new" in file:
        repository.write({file: config_map("new")})
    else:
        (repository.root / file).unlink()
    assert "has changed during this run" in repository.refusal(later["path"], exclude=later.get("exclude", ()))


def test_a_file_that_a_host_excludes_may_come_and_go(repository):
    repository.write({"plain/old.log.json": "{}"})
    repository.read("plain", exclude=["*.log.json"])
    (repository.root / "plain/old.log.json").rename(repository.root / "plain/new.log.json")
    assert len(repository.read("plain", exclude=["*.log.json"])) == 1


def test_a_base_that_changes_while_it_is_built_is_noticed(repository, runs, tmp_path):
    script = tmp_path / "bin/kustomize"
    script.write_text(script.read_text().replace("exec", f"echo >> {repository.root}/base/map.yaml; exec"))
    assert repository.refusal("overlay").startswith("base/map.yaml: has changed")


def test_an_editors_files_and_the_runs_own_results_are_no_change(repository, store):
    def read():
        with sharing(store._replace(output=str(repository.root / "plain/output"))):
            return repository.read("plain", charts=[*CHARTS, {"chart": ".", "release": "top"}])

    repository.write({"Chart.yaml": CHART["chart/Chart.yaml"], "templates/map.yaml": CONFIG_MAP % "one"})
    repository.write({".helmignore": "notes/\n", "plain/kustomization.yaml": "resources: [a.yaml]"})
    before = read()
    repository.write(dict.fromkeys(["plain/.a.yaml.swp", "chart/.values.yaml.swp", "run.log", "notes/today"], ""))
    repository.write({"plain/output/one/baseline.plan.json": "{}"})
    assert read() == before


def test_policies_are_parsed_and_checked_by_their_programs_once(store, monkeypatch):
    def checks():
        cue = Cue()
        return opa.parse("package main\nbroken {{", is_v1=True), cue.check("valid: missing"), cue.version

    first = checks()
    monkeypatch.delattr(Program, "run")
    assert all(first)
    assert checks() == first
