"""The pages' links lead somewhere, and their YAML names only what exists."""

import importlib
import re

import pytest
import yaml

from ansible_collections.bulwark.k8s.plugins.module_utils.core.manifests.reader import read_manifests
from ansible_collections.bulwark.k8s.plugins.module_utils.engines.cue import Cue
from ansible_collections.bulwark.k8s.plugins.module_utils.policy.loader import load_policies
from tests.builders import ROOT
from tests.forking import MODULES

PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("roles/*/README.md")])
SPECS = [yaml.safe_load(file.read_text()) for file in ROOT.glob("roles/*/meta/argument_specs.yml")]
VARIABLES = {name for spec in SPECS for name in spec["argument_specs"]["main"]["options"]}
PREFIXES = ("bulwark_", "policy_", "spod_", "config_sync_", "hsts_", "server_config_", "report_")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^-\w ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def check(value):
    if isinstance(value, dict) and value.get("kind") == "ClusterValidatePolicy" and "spec" in value:
        assert load_policies(read_manifests([value]), Cue())
    for key, entry in value.items() if isinstance(value, dict) else enumerate(value if isinstance(value, list) else ()):
        if str(key).startswith("bulwark.k8s."):
            spec = importlib.import_module(f"{MODULES}.{key.rpartition('.')[2]}").ARGUMENT_SPEC
            assert {name for name in spec if spec[name].get("required")} <= set(entry or ()) <= spec.keys(), key
        else:
            assert key in VARIABLES or not str(key).startswith(PREFIXES), key
            check(entry)


@each_page
def test_examples(page):
    for block in re.findall(r"^```yaml\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE):
        check(list(yaml.safe_load_all(block.replace("!unsafe ", ""))))
