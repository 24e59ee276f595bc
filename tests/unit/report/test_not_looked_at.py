"""Every format says what a run did not look at."""

import json

import pytest

from ansible_collections.bulwark.k8s.plugins.module_utils.report.formats.markdown import to_markdown
from ansible_collections.bulwark.k8s.plugins.module_utils.report.json_report import to_json
from ansible_collections.bulwark.k8s.plugins.module_utils.report.terminal import fleet_lines
from tests.support.reporting import finding, result, since

FLEET = since(
    [result("a", finding(), run_id="41"), result("b", namespaces=["shop"], run_id="41")],
    result("a", policies_run=["another"]),
    result("b", namespaces=["shop"]),
    left_out=["b", "c"],
)


@pytest.mark.parametrize("text", ["\n".join(fleet_lines(FLEET, [])), to_markdown(FLEET), to_json(FLEET)], ids=range(3))
def test_the_notes_name_the_clusters_the_namespaces_and_the_policies(text):
    assert "Left out of this run: c." in text
    assert "Only the namespace shop was audited: b." in text
    assert "1 earlier finding is no longer checked, as no-host changed or did not run: a." in text


def test_what_is_no_longer_checked_is_listed_apart_from_what_is_fixed():
    report = json.loads(to_json(FLEET))
    assert report["summary"]["no_longer_checked"] == 1
    assert report["clusters"][0]["no_longer_checked_findings"] == [finding().as_dict()]
    assert report["clusters"][0]["fixed_findings"] == []
    assert [line for line in to_markdown(FLEET).splitlines() if line.startswith("## ")] == ["## No longer checked (1)"]
