"""Chooses the files of a report, and renders each."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ...core.errors import InputError
from ...report.document import to_json
from ...report.fleet import Fleet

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


def render(fleet: Fleet, name: str) -> str:
    return {"json": to_json}[name](fleet)
