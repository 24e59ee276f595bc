"""Adds generated waivers to a file, and keeps what it holds."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from ..base.data import Object
from ..base.decoding import encoded_like
from ..base.errors import InputError, refuse
from ..base.findings import Finding
from ..base.replace_file import replace_file
from ..manifests.file_content import read_text
from ..manifests.reader import distinct_files
from ..manifests.writer import to_yaml
from ..waivers.generate import waivers_for
from ..waivers.register import Waivers
from ..waivers.waiver import read_waivers
from .result_file import read_findings


class Extension(NamedTuple):
    file: Path
    before: str | None
    after: str
    waived: int

    @property
    def changes(self) -> bool:
        return self.before != self.after

    def write(self) -> None:
        replace_file(self.file, encoded_like(self.after, self.file.read_bytes() if self.before else b""))


def extend_waiver_file(
    dest: str, results: Collection[str], root: Path, covers: Collection[str], terms: Object
) -> Extension:
    if not dest.endswith((".yaml", ".yml")) or os.path.isdir(root / dest):
        raise InputError("dest: must be a file whose name ends in .yaml or .yml")
    if not results:
        raise InputError("results: must not be empty")
    exists = os.path.exists(root / dest)
    existing = Waivers(read_waivers(paths=[dest] if exists else [], root=root))
    added = waivers_for(_findings(results, root), existing, covers, terms)
    before = read_text(dest, root) if exists else None
    text = before or ""
    if added and text and not text.endswith("\n"):
        text += "\n"
    text += "".join(f"---\n{to_yaml([waiver])}" for waiver in added)
    return Extension(root / dest, before, text, sum(len(waiver["resources"]) for waiver in added))


def _findings(results: Iterable[str], root: Path) -> list[Finding]:
    problems: list[str] = []
    findings = []
    files = list(distinct_files(results, root, problems))
    # An output folder also holds rendered objects, and reports.
    for file in [file for file in files if not file.endswith((".yaml", ".yml"))] or files:
        found = read_findings(file, root, in_a_folder=len(files) > 1)
        problems += [
            f"{file}: that run did not finish: {one.message}" for one in found if one.blocks and not one.resource
        ]
        findings += [finding for finding in found if finding.waivable]
    refuse(problems)
    return findings
