"""Joins the results of the steps of one cluster's run."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..core.data import Object
from ..core.findings import Finding, Verdict, own_error
from .task import TaskResult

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
    *Verdict().coverage(),
)


def joined(steps: Sequence[TaskResult]) -> TaskResult:
    """Several steps may come upon the same thing, which then counts once."""
    verdict = Verdict()
    for step in steps:
        earlier = set(map(_key, verdict.findings)) if step.verdict.findings else set()
        findings = [finding for finding in step.verdict.findings if _key(finding) not in earlier]
        verdict.add(replace(step.verdict, findings=findings))
    return TaskResult(
        verdict,
        details={name: value for step in steps for name, value in step.details.items()},
        lines=[line for step in steps for line in step.lines],
        changed=any(step.changed for step in steps),
        diff=[diff for step in steps for diff in step.diff or ()],
        notes=[note for step in steps for note in step.notes],
    )


def stored_report(file: Path, run_id: str) -> tuple[TaskResult, Object]:
    """What this run has recorded in a result file, if anything, and the cluster that answered."""
    try:
        result = json.loads(file.read_bytes())
    except (OSError, ValueError):
        result = {}
    return (_report(result), result["cluster"]) if result.get("run_id") == run_id else (TaskResult.empty({}), {})


def joined_files(folder: Path, failure: str | None) -> tuple[TaskResult, Object]:
    """The report, and the cluster that answered. The files are used up, so that no later run counts them."""
    files = sorted(folder.glob("*"), key=lambda file: (file.name != _GATE, file.name))
    results = {file.name: json.loads(file.read_bytes()) for file in files}
    for file in files:
        file.unlink()
    report = joined(list(map(_report, results.values())))
    report.details = _report(results[_GATE]).details if _GATE in results else {}
    verdict = report.verdict
    # A task that fails on a finding only repeats it.
    is_crash = failure and not any(one.blocks and one.message in failure for one in verdict.findings)
    if is_crash or not results:
        verdict.findings.append(own_error("not-checked", failure or "no check was made"))
    elif verdict.passed and not verdict.resources:
        verdict.findings.append(own_error("nothing-evaluated", "nothing was evaluated: there are no objects"))
    return report, next((result["cluster"] for result in results.values() if result.get("cluster")), {})


def _report(result: Object) -> TaskResult:
    details = {name: value for name, value in result.items() if name not in _COMMON_FIELDS}
    return TaskResult(Verdict.from_stored(result), details, result.get("notes") or ())


def _key(finding: Finding) -> tuple[object, ...]:
    resource = finding.resource and finding.resource.key
    return finding.result, finding.policy, finding.rule, resource, finding.path, finding.message
