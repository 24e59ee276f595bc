"""Joins the results that the steps of one cluster's run left behind."""

from __future__ import annotations

import json
from pathlib import Path

from ..core.data import Object
from ..core.findings import Finding, Verdict, own_error
from .task import Report

_GATE = "gate"
_COMMON_FIELDS = (
    "format",
    "version",
    "module",
    "finished",
    "run_id",
    "cluster",
    "passed",
    "summary",
    "findings",
    "notes",
)


def joined_steps(folder: Path, failure: str | None) -> tuple[Report, Object]:
    """The report, and the cluster that answered. The files are used up, so that no later run counts them."""
    files = sorted(folder.glob("*"), key=lambda file: (file.name != _GATE, file.name))
    steps = {file.name: json.loads(file.read_bytes()) for file in files}
    for file in files:
        file.unlink()
    verdict = Verdict(
        resources=sum(step["summary"]["resources"] for step in steps.values()),
        passes=sum(step["summary"]["pass"] for step in steps.values()),
        findings=_distinct_findings(steps),
    )
    # A step that failed on a finding has already said why.
    if not steps or (failure and verdict.passed):
        verdict.findings.append(own_error("not-checked", failure or "no check was made"))
    elif verdict.passed and not verdict.resources:
        verdict.findings.append(own_error("nothing-evaluated", "nothing was evaluated: there are no objects"))
    details = {name: value for name, value in steps.get(_GATE, {}).items() if name not in _COMMON_FIELDS}
    notes = [note for step in steps.values() for note in step.get("notes") or ()]
    answered = [step["cluster"] for step in steps.values() if step.get("cluster")]
    return Report(verdict, details, notes), answered[0] if answered else {}


def _distinct_findings(steps: dict[str, Object]) -> list[Finding]:
    """Several steps may come upon the same thing."""
    joined: list[Finding] = []
    for step in steps.values():
        earlier = {(one.result, one.fingerprint, one.message) for one in joined}
        found = map(Finding.from_dict, step["findings"])
        joined += [one for one in found if (one.result, one.fingerprint, one.message) not in earlier]
    return joined
