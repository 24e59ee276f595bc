"""Tells the YAML and JSON of a repository that is plainly no manifest from a manifest that is broken."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from ..base.data import dig
from ..base.errors import InputError
from ..base.typos import near_miss
from .document import ParseError
from .file_content import read_content
from .stream import documents

_TOP_FIELDS = ("apiVersion", "kind", "metadata", "spec")
_WORDS_OF_A_MANIFEST = re.compile(r"\bapiVersion\b|^(?:metadata|spec) *:", re.MULTILINE | re.IGNORECASE)
_PLANNED = re.compile(r"(.+?)(?:\.policies)?\.yaml")


def is_plainly_no_manifest(file: str, root: Path, *, may_be_a_template: bool = False) -> bool:
    try:
        text = read_content(file, root, may_change=True).text
    except (InputError, OSError):
        return False
    if may_be_a_template and "{{" in text:
        return True
    try:
        return not any(_is_like_a_manifest(document.value) for document in documents(text))
    except ParseError:
        return not _WORDS_OF_A_MANIFEST.search(text)


def is_our_output(file: str, root: Path) -> bool:
    """The objects that a plan or a report has written. The other files of an output folder are no manifests."""
    path = root / file
    if path.name == "report.yaml":
        return path.parent.parent.name == "reports" and (path.parent / "report.json").exists()
    if planned := _PLANNED.fullmatch(path.name):
        return path.with_name(f"{planned[1]}.plan.json").exists()
    return False


def _is_like_a_manifest(value: Any) -> bool:
    """A chart's values may well have a `kind`, and a JSON patch a whole object as its `value`."""
    if isinstance(value, list):
        return any(map(_is_like_a_manifest, value))
    if not isinstance(value, dict):
        return isinstance(value, str) and bool(_WORDS_OF_A_MANIFEST.search(value))
    fields = {near_miss(key.strip(), _TOP_FIELDS) for key in value} - {None}
    has_a_pod = any(dig(value, "spec", name) for name in ("containers", "jobTemplate", "template"))
    return len(fields) > 1 or has_a_pod or bool(dig(value, "metadata", "name"))
