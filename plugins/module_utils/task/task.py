"""What every module does around its job: report findings, and fail without a traceback."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from ..core.data import Object
from ..core.errors import BulwarkError, InputError
from ..core.findings import Finding, Verdict, not_checked, own_error
from ..core.interruption import ignore_interruptions, interruptible, reason_for
from ..core.lines import abridged
from .options import RECORD, ArgumentSpec
from .result_file import write_result

_FAILING_RESULTS = {"violation": ("fail", "error"), "error": ("error",), "never": ()}
_FINDINGS_IN_MESSAGE = 20

UNFINISHED = own_error("not-checked", "the run did not finish, so the cluster may be partly written")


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

    def with_finding(self, finding: Finding) -> Report:
        return replace(self, verdict=replace(self.verdict, findings=[*self.verdict.findings, finding]))


class Writes(Protocol):
    """What a job has written to a cluster, or is about to."""

    verdict: Verdict

    @property
    def changed(self) -> bool: ...

    def details(self) -> Object: ...

    def lines(self) -> list[str]: ...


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
    is_orphaned: Callable[[], bool] = lambda: False
    """Whether the process that waits for the result has ended."""
    verbosity: int = 0
    cluster: Object = field(default_factory=dict)
    """The server that answered, and its UID."""
    so_far: Report = field(default_factory=lambda: Report(Verdict()))
    """What to report beside the reason, if the job ends early."""

    def perform(self, job: Job) -> Object:
        with interruptible(self.is_orphaned):
            result = self._perform(job)
        return result | {"cluster": self.cluster} if self.cluster and "cluster_uid" in self.argument_spec else result

    def record(self, writes: Writes) -> None:
        self.checkpoint(Report(writes.verdict, writes.details(), writes.lines(), writes.changed))

    def checkpoint(self, report: Report) -> None:
        """Leave a true record in `dest`, in case the job is killed before it can give its result."""
        if self.params["dest"]:
            self._save(report.with_finding(UNFINISHED))
        self.so_far = report

    def _perform(self, job: Job) -> Object:
        # Ansible lets an explicit null through in place of the default.
        for name, option in self.argument_spec.items():
            if self.params.get(name) is None:
                self.params[name] = option.get("default")
        try:
            if self.params.get("max_findings", 0) < 0:
                raise InputError("max_findings: must not be negative")
            done = job(self)
            ignore_interruptions()
        except BaseException as error:
            ignore_interruptions()
            if not self.argument_spec.keys() >= RECORD.keys():
                return {"failed": True, "msg": reason_for(error)}
            # Reported as a result too, so that `dest` does not keep an earlier run's pass.
            return self._result(self.so_far.with_finding(not_checked(error)), failure=reason_for(error))
        return self._result(done) if isinstance(done, Report) else done

    def _result(self, report: Report, failure: str | None = None) -> Object:
        findings = report.verdict.ordered()
        result = {"passed": report.verdict.passed, "summary": report.verdict.summary(), **report.details}
        lines = [*report.lines, *([failure] if failure else _described(result["summary"], findings)), *report.notes]
        failing = _FAILING_RESULTS[self.params.get("fail_on", "violation")]
        failed = bool(failure) or any(finding.result in failing for finding in findings)
        if self.params["dest"]:
            try:
                self._save(report)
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

    def _save(self, report: Report) -> None:
        cluster = {**self.cluster, "name": self.params["cluster_name"]}
        result = {
            "run_id": self.params["run_id"],
            "cluster": cluster if any(cluster.values()) else None,
            "passed": report.verdict.passed,
            "summary": report.verdict.summary(),
            **report.details,
            "notes": [*report.lines, *report.notes],
            "findings": [finding.as_dict() for finding in report.verdict.ordered()],
        }
        write_result(Path(self.params["dest"]), self.module, result)


def _described(summary: dict[str, int], findings: list[Finding]) -> list[str]:
    counts = ", ".join(f"{count} {name}" for name, count in summary.items() if name != "resources")
    return [f"{summary['resources']} checked: {counts}.", *abridged(findings, _FINDINGS_IN_MESSAGE, "findings")]
