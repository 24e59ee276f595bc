"""The one type in which every check reports."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Literal

from .data import Object
from .errors import InputError
from .interruption import reason_for
from .objects import Identity, Source

Result = Literal["fail", "error", "warn", "skip"]

SEVERITIES = ("critical", "high", "medium", "low", "info")
RESULTS: tuple[Result, ...] = ("fail", "error", "warn", "skip")

BAD_INPUT = "Bad input"
"""The title of the finding for a run that its own input has stopped."""


@dataclass(frozen=True, slots=True)
class Finding:
    result: Result
    policy: str
    rule: str
    severity: str
    message: str
    resource: Identity | None = None
    source: Source | None = None
    path: str = ""
    title: str = ""
    remedy: str = ""
    rule_digest: str = ""
    """Tells an unnamed rule from another that takes its place."""
    waivable: bool = True
    waiver: Object | None = None

    @property
    def blocks(self) -> bool:
        return self.result in ("fail", "error")

    @property
    def fingerprint(self) -> str:
        """The same in every run, wherever the object moves in its file and however the message is worded."""
        parts = [self.policy, self.rule, self.resource.key if self.resource else None, self.path]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]

    @classmethod
    def from_dict(cls, written: Object) -> Finding:
        fields = {name: value for name, value in written.items() if name in cls.__slots__ and value is not None}
        if resource := fields.get("resource"):
            fields["resource"] = Identity(*map(resource.get, ("apiVersion", "kind", "namespace", "name")))
        if source := fields.get("source"):
            fields["source"] = Source(source["file"], source["line"])
        return cls(**fields)

    def as_dict(self) -> Object:
        optional = {
            "title": self.title,
            "remedy": self.remedy,
            "rule_digest": self.rule_digest,
            "waiver": self.waiver,
            "source": self.source and self.source._asdict(),
        }
        return {
            "result": self.result,
            "policy": self.policy,
            "rule": self.rule,
            "severity": self.severity,
            "message": self.message,
            "resource": self.resource and self.resource.as_dict(),
            "path": self.path,
            "fingerprint": self.fingerprint,
            **{name: value for name, value in optional.items() if value},
            **({} if self.waivable else {"waivable": False}),
        }

    def __str__(self) -> str:
        subject = " ".join(str(part) for part in (self.source, self.resource) if part)
        said = f"{subject}: {self.message}" if subject else self.message
        line = f"{self.result.upper()} {said} [{self.policy}/{self.rule}]" + (f" at {self.path}." if self.path else "")
        if self.waiver:
            return f"{line} Waived until {self.waiver['expires']}: {self.waiver['reason']}"
        return f"{line} Remedy: {self.remedy}" if self.remedy else line


def own_error(rule: str, message: str) -> Finding:
    """A check could not be made, through no fault of any one object or policy."""
    return Finding("error", "bulwark", rule, "high", message, waivable=False)


def not_checked(error: BaseException) -> Finding:
    """The run ended early."""
    finding = own_error("not-checked", reason_for(error))
    return replace(finding, title=BAD_INPUT) if isinstance(error, InputError) else finding


@dataclass
class Verdict:
    """Everything that one check found. Passes are only counted."""

    resources: int = 0
    passes: int = 0
    findings: list[Finding] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not any(finding.blocks for finding in self.findings)

    def add(self, other: Verdict) -> None:
        self.resources += other.resources
        self.passes += other.passes
        self.findings += other.findings

    def summary(self) -> dict[str, int]:
        counts = Counter(finding.result for finding in self.findings)
        return {"resources": self.resources, "pass": self.passes, **{result: counts[result] for result in RESULTS}}

    def ordered(self) -> list[Finding]:
        """Worst first, so that a truncated list shows what matters. The order of the input plays no part."""
        return sorted(
            self.findings,
            key=lambda finding: (
                RESULTS.index(finding.result),
                SEVERITIES.index(finding.severity),
                finding.policy,
                finding.rule,
                finding.resource or (),
                finding.source or (),
                finding.path,
                finding.message,
            ),
        )
