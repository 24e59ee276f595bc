"""The packages of module_utils depend on each other in one direction."""

import ast

from tests.builders import ROOT

MODULE_UTILS = ROOT / "plugins/module_utils"
SUBJECTS = {"policy", "cel", "schema", "spod", "config_sync", "openshift", "report"}
MAY_IMPORT = {
    "core": set(),
    **{package: {"core"} for package in (*SUBJECTS, "cluster", "engines")},
    "policy": {"core", "cel", "schema"},
    "workflows": {"core", "cluster", "engines", *SUBJECTS},
    "task": {"core", *SUBJECTS, "cluster", "engines"},
    "run": {"core", *SUBJECTS, "cluster", "engines", "workflows", "task"},
}


def imported_packages(file):
    depth = len(file.relative_to(MODULE_UTILS).parts)
    imports = [node for node in ast.walk(ast.parse(file.read_text())) if isinstance(node, ast.ImportFrom)]
    return {node.module.partition(".")[0] for node in imports if node.level == depth}


def test_packages_import_only_what_lies_below_them():
    found = {}
    for file in MODULE_UTILS.glob("*/**/*.py"):
        found.setdefault(file.relative_to(MODULE_UTILS).parts[0], set()).update(imported_packages(file))
    assert "cluster" in found["workflows"]
    assert {package: used - MAY_IMPORT[package] for package, used in found.items() if used - MAY_IMPORT[package]} == {}
