"""What every module does around its job: keep secrets out of logs, report findings, fail without a traceback."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..core.data import Object
from ..core.errors import BulwarkError, InputError
from ..core.findings import Finding, Verdict, own_error
from ..core.lines import abridged
from .options import ArgumentSpec
from .result_file import write_result

# `no_log` on these would blank every string that they hold, such as "Pod" or "default", out of the whole result.
_MAY_HOLD_SECRETS = frozenset(
    ["resources", "old_resources", "references", "baseline", "crds", "policies", "http_allow", "kubeconfig", "proxy"]
)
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


class BulwarkModule(AnsibleModule):  # type: ignore[misc]  # ansible-core ships no types.
    def __init__(self, name: str, argument_spec: ArgumentSpec) -> None:
        self._module_name = name
        super().__init__(argument_spec=argument_spec, supports_check_mode=True)

    def run(self, job: Callable[[BulwarkModule], Report]) -> None:
        """Run a job that gives a verdict."""
        try:
            self._restore_defaults()
            if self.params["max_findings"] < 0:
                raise InputError("max_findings: must not be negative")
            report = job(self)
        except BulwarkError as error:
            # Reported as a result too, so that `dest` does not keep an earlier run's pass.
            self._finish(Report(Verdict(findings=[own_error("not-checked", str(error))])), failure=str(error))
        else:
            self._finish(report)

    def run_plain(self, job: Callable[[BulwarkModule], Object]) -> None:
        """Run a job that checks nothing, and gives the task's result itself."""
        try:
            self._restore_defaults()
            result = job(self)
        except BulwarkError as error:
            self.fail_json(str(error))
        else:
            self.exit_json(**result)

    def _restore_defaults(self) -> None:
        """Ansible lets an explicit null through in place of the default."""
        for name, option in self.argument_spec.items():
            if self.params[name] is None:
                self.params[name] = option.get("default")

    def _finish(self, report: Report, failure: str | None = None) -> None:
        findings = report.verdict.ordered()
        result = {"passed": report.verdict.passed, "summary": report.verdict.summary(), **report.details}
        lines = [failure] if failure else [*report.lines, *_described(result["summary"], findings), *report.notes]
        failing = _FAILING_RESULTS[self.params.get("fail_on", "violation")]
        failed = bool(failure) or any(finding.result in failing for finding in findings)
        if self.params["dest"]:
            try:
                whole = {**result, "findings": [finding.as_dict() for finding in findings]}
                write_result(Path(self.params["dest"]), self._module_name, whole)
            except BulwarkError as error:
                lines.append(str(error))
                result["passed"], failed = False, True
        shown = findings[: self.params["max_findings"]]
        result |= {"findings": [finding.as_dict() for finding in shown], "truncated": len(shown) < len(findings)}
        result |= report.private
        if report.diff:
            result["diff"] = report.diff
        (self.fail_json if failed else self.exit_json)(msg="\n".join(lines), changed=report.changed, **result)

    def exit_json(self, **result: Any) -> None:
        super().exit_json(**result | {"invocation": {"module_args": self._loggable_params()}})

    def fail_json(self, msg: str, **result: Any) -> None:
        super().fail_json(msg, **result | {"invocation": {"module_args": self._loggable_params()}})

    def log(self, msg: str, log_args: Object | None = None) -> None:
        """Ansible passes `log_args` only for the line that records the invocation in syslog."""
        super().log(msg if log_args is None else f"Invoked with {self._loggable_params()}")

    def _loggable_params(self) -> Object:
        """An option that we do not know may be a misspelt `resources`."""
        return {
            name: value if not value or (name in self.argument_spec and name not in _MAY_HOLD_SECRETS) else "NOT_LOGGED"
            for name, value in getattr(self, "params", {}).items()
        }


def _described(summary: dict[str, int], findings: list[Finding]) -> list[str]:
    counts = ", ".join(f"{count} {name}" for name, count in summary.items() if name != "resources")
    return [f"{summary['resources']} checked: {counts}.", *abridged(findings, _FINDINGS_IN_MESSAGE, "findings")]
