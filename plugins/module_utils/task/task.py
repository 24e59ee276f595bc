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
from ..core.manifests.warnings import collected_warnings
from ..report.terminal import finding_lines
from .options import RECORD, ArgumentSpec
from .result_file import write_result

_FAILING_RESULTS = {"violation": ("fail", "error"), "error": ("error",), "never": ()}

UNFINISHED = own_error("not-checked", "the run did not finish, so the cluster may be partly written")


@dataclass
class TaskResult:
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

    @classmethod
    def empty(cls, details: Object) -> TaskResult:
        return cls(Verdict(), details)

    @classmethod
    def of(cls, writes: Writes) -> TaskResult:
        return cls(writes.verdict, writes.details(), writes.lines(), writes.changed)

    def returned(self, max_findings: int = RECORD["max_findings"]["default"]) -> Object:
        """As a task's result."""
        findings, summary = self.verdict.ordered(), self.verdict.summary()
        counts = ", ".join(f"{count} {name}" for name, count in summary.items() if name != "resources")
        lines = [*self.lines, f"{summary['resources']} checked: {counts}.", *finding_lines(findings), *self.notes]
        return {
            "passed": self.verdict.passed,
            "summary": summary,
            **self.details,
            "findings": [finding.as_dict() for finding in findings[:max_findings]],
            "truncated": max_findings < len(findings),
            **self.private,
            **({"diff": self.diff} if self.diff else {}),
            "msg": "\n".join(lines),
            "changed": self.changed,
            "failed": False,
        }

    def with_findings(self, *findings: Finding) -> TaskResult:
        return replace(self, verdict=replace(self.verdict, findings=[*self.verdict.findings, *findings]))


class Writes(Protocol):
    """What a job has written to a cluster, or is about to."""

    verdict: Verdict

    @property
    def changed(self) -> bool: ...

    def details(self) -> Object: ...

    def lines(self) -> list[str]: ...


Job = Callable[["Task"], TaskResult | Object]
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
    so_far: TaskResult = field(default_factory=lambda: TaskResult(Verdict()))
    """What to report beside the reason, if the job ends early."""

    def perform(self, job: Job) -> Object:
        with interruptible(self.is_orphaned):
            result = self._perform(job)
        return result | {"cluster": self.cluster} if self.cluster and "cluster_uid" in self.argument_spec else result

    def record(self, writes: Writes) -> None:
        self.checkpoint(TaskResult.of(writes))

    def checkpoint(self, report: TaskResult) -> None:
        """Leave a true record in `dest`, in case the job is killed before it can give its result."""
        if self.params["dest"]:
            self._save(report.with_findings(UNFINISHED))
        self.so_far = report

    def _perform(self, job: Job) -> Object:
        # Ansible lets an explicit null through in place of the default.
        for name, option in self.argument_spec.items():
            if self.params.get(name) is None:
                self.params[name] = option.get("default")
        try:
            if self.params.get("max_findings", 0) < 0:
                raise InputError("max_findings: must not be negative")
            with collected_warnings() as warnings:
                done = job(self)
            if isinstance(done, TaskResult):
                self._locate(done.verdict)
            ignore_interruptions()
        except BaseException as error:
            ignore_interruptions()
            if not self.argument_spec.keys() >= RECORD.keys():
                return {"failed": True, "msg": reason_for(error)}
            # Reported as a result too, so that `dest` does not keep an earlier run's pass.
            return self._result(self.so_far.with_findings(not_checked(error)), failure=reason_for(error))
        if isinstance(done, TaskResult):
            return self._result(done.with_findings(*warnings))
        for warning in warnings:
            self.warn(f"{warning.source}: {warning.message}")
        return done

    def _locate(self, verdict: Verdict) -> None:
        if any(finding.source and finding.path for finding in verdict.findings):
            from ..core.editing.positions import located  # A run with no such finding does not pay for it.

            verdict.findings = located(verdict.findings, Path(self.params.get("root") or "."))

    def _result(self, report: TaskResult, failure: str | None = None) -> Object:
        result = report.returned(self.params["max_findings"])
        if failure and len(report.verdict.findings) == 1:
            result["msg"] = "\n".join([*report.lines, failure])
        failing = _FAILING_RESULTS[self.params.get("fail_on", "violation")]
        result["failed"] = bool(failure) or any(finding.result in failing for finding in report.verdict.findings)
        if not self.params["dest"]:
            return result
        try:
            self._save(report)
        except BulwarkError as error:
            return result | {"msg": f"{result['msg']}\n{error}", "passed": False, "failed": True}
        return result | {"result_file": self.params["dest"]}

    def _save(self, report: TaskResult) -> None:
        cluster = {**self.cluster, "name": self.params["cluster_name"]}
        result = {
            "run_id": self.params["run_id"],
            "cluster": cluster if any(cluster.values()) else None,
            "passed": report.verdict.passed,
            "summary": report.verdict.summary(),
            **report.verdict.coverage(),
            **report.details,
            "notes": [*report.lines, *report.notes],
            "findings": [finding.as_dict() for finding in report.verdict.ordered()],
        }
        write_result(Path(self.params["dest"]), self.module, result)
