"""Writes objects to a file for people to review, with their secrets hidden."""

from __future__ import annotations

from pathlib import Path

from ..core.data import Object
from ..core.manifests.reader import read_manifests
from ..core.manifests.writer import to_yaml
from ..core.secrets import masked
from .files import present_text, replace_file


def write_manifests(dest: Path, resources: list[Object], check_mode: bool) -> tuple[bool, dict[str, str]]:
    """Whether the file changes, and the diff."""
    before = present_text(dest)
    after = to_yaml(masked(manifest.body) for manifest in read_manifests(resources))
    if before != after and not check_mode:
        replace_file(dest, after)
    return before != after, {
        "before": before or "",
        "after": after,
        "before_header": str(dest),
        "after_header": str(dest),
    }
