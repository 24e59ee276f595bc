"""What every module does around its job: report findings, and fail without a traceback."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..core.data import Object
from ..core.errors import BulwarkError, InputError
from ..core.findings import Finding, Verdict, own_error
from ..core.lines import abridged
from .options import RECORD, ArgumentSpec
from .result_file import write_result

_FAILING_RESULTS = {"violation": ("fail", "error"), "error": ("error",), "never": ()}
_FINDINGS_IN_MESSAGE = 20


@dataclass
class Report:
    verdict: Verdict
    details: Object = field(default_factory=dict)
    """The module's own return values."""
    lines: Sequence[str] = ()
    """What happened, to open the message."""
    changed: bool = False
    diff: list[dict[str, str]] | None = None
    private: Object = field(default_factory=dict)
    """Return values that replace those of `details`, and stay out of `dest`."""
    notes: Sequence[str] = ()
    """To close the message."""


Job = Callable[["Task"], Report | Object]
"""Gives a report if the module has the result options, and otherwise the task's result itself."""


@dataclass
class Task:
    """One run of a module, in a process of its own or in the controller's."""

    module: str
    argument_spec: ArgumentSpec
    params: Object
    check_mode: bool
    diff: bool
    no_log: bool
    warn: Callable[[str], None]
    tell_progress: Callable[[str], None] = lambda line: None
    """A module in a process of its own has no way to."""
    cluster: Object = field(default_factory=dict)
    """The server that answered, and its UID."""

    def perform(self, job: Job) -> Object:
        result = self._perform(job)
        return result | {"cluster": self.cluster} if self.cluster and "cluster_uid" in self.argument_spec else result

    def _perform(self, job: Job) -> Object:
        # Ansible lets an explicit null through in place of the default.
        for name, option in self.argument_spec.items():
            if self.params.get(name) is None:
                self.params[name] = option.get("default")
        try:
            if self.params.get("max_findings", 0) < 0:
                raise InputError("max_findings: must not be negative")
            done = job(self)
        except BulwarkError as error:
            if not self.argument_spec.keys() >= RECORD.keys():
                return {"failed": True, "msg": str(error)}
            # Reported as a result too, so that `dest` does not keep an earlier run's pass.
            return self._result(Report(Verdict(findings=[own_error("not-checked", str(error))])), failure=str(error))
        return self._result(done) if isinstance(done, Report) else done

    def _result(self, report: Report, failure: str | None = None) -> Object:
        findings = report.verdict.ordered()
        result = {"passed": report.verdict.passed, "summary": report.verdict.summary(), **report.details}
        lines = [failure] if failure else [*report.lines, *_described(result["summary"], findings), *report.notes]
        failing = _FAILING_RESULTS[self.params.get("fail_on", "violation")]
        failed = bool(failure) or any(finding.result in failing for finding in findings)
        if self.params["dest"]:
            try:
                whole = {
                    **result,
                    "notes": [*report.lines, *report.notes],
                    "findings": [one.as_dict() for one in findings],
                }
                write_result(Path(self.params["dest"]), self.module, self._origin() | whole)
                result["result_file"] = self.params["dest"]
            except BulwarkError as error:
                lines.append(str(error))
                result["passed"], failed = False, True
        shown = findings[: self.params["max_findings"]]
        return {
            **result,
            "findings": [finding.as_dict() for finding in shown],
            "truncated": len(shown) < len(findings),
            **report.private,
            **({"diff": report.diff} if report.diff else {}),
            "msg": "\n".join(lines),
            "changed": report.changed,
            "failed": failed,
        }

    def _origin(self) -> Object:
        cluster = {**self.cluster, "name": self.params["cluster_name"]}
        return {"run_id": self.params["run_id"], "cluster": cluster if any(cluster.values()) else None}


def _described(summary: dict[str, int], findings: list[Finding]) -> list[str]:
    counts = ", ".join(f"{count} {name}" for name, count in summary.items() if name != "resources")
    return [f"{summary['resources']} checked: {counts}.", *abridged(findings, _FINDINGS_IN_MESSAGE, "findings")]
