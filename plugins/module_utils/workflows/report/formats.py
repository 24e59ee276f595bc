"""Chooses the files of a report, and renders each."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import quote

from ...core.errors import InputError
from ...core.manifests.writer import to_yaml
from ...report.document import to_json
from ...report.fleet import Fleet
from ...report.html.page import to_html
from ...report.junit import to_junit
from ...report.markdown import to_markdown
from ...report.policy_reports import ReportSet
from ...report.sarif import UriOf, to_sarif

FILE_NAMES = {
    "json": "report.json",
    "junit": "report.xml",
    "sarif": "report.sarif",
    "html": "report.html",
    "markdown": "report.md",
    "policyreport": "report.yaml",
}


def destinations(root: Path, dest: str | None, one: str | None, several: Sequence[str]) -> dict[str, Path]:
    """The file for each format. `dest` is a folder for several formats, and a file for one."""
    if one and several:
        raise InputError("format, formats: give only one of them")
    if not dest:
        if one or several:
            raise InputError("dest: is required with a format")
        return {}
    if several:
        return {name: root / dest / FILE_NAMES[name] for name in several}
    by_suffix = {Path(file).suffix: name for name, file in FILE_NAMES.items()}
    if chosen := one or by_suffix.get(Path(dest).suffix):
        return {chosen: root / dest}
    raise InputError(f"format: is required, unless dest ends in one of {', '.join(by_suffix)}")


def render(fleet: Fleet, name: str, root: Path, report_set: ReportSet) -> str:
    renderers: dict[str, Callable[[Fleet], str]] = {
        "json": to_json,
        "junit": to_junit,
        "sarif": lambda fleet: to_sarif(fleet, report_set.name, _uris_under(root)),
        "html": to_html,
        "markdown": to_markdown,
        "policyreport": lambda fleet: to_yaml(one for cluster in fleet.clusters for one in report_set.reports(cluster)),
    }
    return renderers[name](fleet)


def _uris_under(root: Path) -> UriOf:
    """Code scanning wants paths from the top of the checkout, which may lie above `root`."""
    root = root.resolve()
    top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)

    def uri_of(file: str) -> str:
        path = Path(os.path.normpath(root / file))
        return quote(path.relative_to(top).as_posix()) if path.is_relative_to(top) else path.as_uri()

    return uri_of
