"""The one type in which every check reports."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from .data import Object
from .errors import InputError
from .interruption import reason_for
from .objects import Identity, Source

Result = Literal["fail", "error", "warn", "skip"]

SEVERITIES = ("critical", "high", "medium", "low", "info")
RESULTS: tuple[Result, ...] = ("fail", "error", "warn", "skip")

BAD_INPUT = "Bad input"
"""The title of the finding for a run that its own input has stopped."""
NOT_RENDERED = "not-rendered"
"""The rule of the findings for what a check could not see."""
NOT_APPROVED = "not-approved"
EMPTY_SOURCE, LOST_SOURCE = "empty-source", "lost-source"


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
    waiver: Object | None = field(default=None, hash=False)
    container: str = ""
    value: Any = field(default=None, hash=False)
    """What the field holds, unless that may be a secret."""
    keyed_path: str = ""
    """The path with each list item's key in place of its position, if that differs."""
    position: tuple[int, int] | None = None
    """The line and column of the field in the file, or of its nearest parent."""
    is_in_object: bool = field(default=True, compare=False)
    """False if `path` is in something that the rule looked up. It is not stored."""
    unused: dict[str, str] | None = field(default=None, hash=False)
    """For an unused waiver: the resources that it did not cover here, by their ids."""
    owners: tuple[Identity, ...] = field(default=(), compare=False)
    """The workloads that an audit has shown the object to come from, the nearest first. They are not stored."""
    hidden_container: str = field(default="", compare=False, repr=False)
    """In place of `container`, a name that may not be shown. Waivers match it, and it is not stored."""
    path_in_template: str = field(default="", compare=False)
    """For a Pod's volume, the path with the position that it has in the owner's template. It is not stored."""
    behind: tuple[Finding, ...] = field(default=(), compare=False, repr=False)
    """Those of later rules that count only once this one's rule is waived. They are not stored."""

    @property
    def blocks(self) -> bool:
        return self.result in ("fail", "error")

    @property
    def is_not_rendered(self) -> bool:
        return (self.policy, self.rule) == ("bulwark", NOT_RENDERED)

    @property
    def fingerprint(self) -> str:
        """The same in every run, wherever the object moves in its file and however the message is worded."""
        parts = [self.policy, self.rule, self.resource.key if self.resource else None, self.path]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]

    @property
    def place(self) -> str:
        """The file, with the most exact position that is known."""
        if self.source and self.position:
            return f"{self.source.file}:{self.position[0]}:{self.position[1]}"
        return str(self.source or "")

    @property
    def value_text(self) -> str:
        return "" if self.value is None else json.dumps(self.value, ensure_ascii=False)

    @property
    def field_text(self) -> str:
        return f"{self.path}, which is {self.value_text}" if self.value_text else self.path

    @classmethod
    def from_dict(cls, written: Object) -> Finding:
        fields = {name: value for name, value in written.items() if name in cls.__slots__ and value is not None}
        fields.pop("position", None)
        if resource := fields.get("resource"):
            fields["resource"] = Identity.from_dict(resource)
        if source := fields.get("source"):
            fields["source"] = Source(source["file"], source["line"], source.get("via") or "")
            if source.get("field_line"):
                fields["position"] = source["field_line"], source.get("field_column") or 1
        return cls(**fields)

    def as_dict(self) -> Object:
        optional = {
            "container": self.container,
            "keyed_path": self.keyed_path,
            "title": self.title,
            "remedy": self.remedy,
            "rule_digest": self.rule_digest,
            "waiver": self.waiver,
            "source": self._source_as_dict(),
            "unused": self.unused,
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
            **({} if self.value is None else {"value": self.value}),
            **({} if self.waivable else {"waivable": False}),
        }

    def _source_as_dict(self) -> Object | None:
        if not self.source:
            return None
        written: Object = {"file": self.source.file, "line": self.source.line}
        if self.source.via:
            written["via"] = self.source.via
        return written | dict(zip(("field_line", "field_column"), self.position or (), strict=False))

    def __str__(self) -> str:
        container = self.container and f"(container {self.container})"
        subject = " ".join(str(part) for part in (self.place, self.resource, container) if part)
        said = f"{subject}: {self.message}" if subject else self.message
        where = f" at {self.field_text}." if self.path else ""
        line = f"{self.result.upper()} {said} [{self.policy}/{self.rule}]{where}"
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
    policies: set[str] = field(default_factory=set, compare=False)
    """The policies and built-in checks that ran."""
    used_waivers: set[str] = field(default_factory=set, compare=False)
    """The id of each waiver's resource that covered a finding."""
    policy_digests: dict[str, str] = field(default_factory=dict, compare=False)
    unseen_pods: set[tuple[str, str]] = field(default_factory=set, compare=False)
    """Each policy and kind of workload that it checks only by what a controller makes, which this check did not see."""

    @classmethod
    def from_stored(cls, result: Object) -> Verdict:
        summary, findings = result["summary"], list(map(Finding.from_dict, result["findings"]))
        ran, used = (set(result.get(name) or ()) for name in ("policies_run", "used_waivers"))
        return cls(summary["resources"], summary["pass"], findings, ran, used, result.get("policy_digests") or {})

    def coverage(self) -> Object:
        """What a result file holds for a report, beside the summary and the findings."""
        return {
            "policies_run": sorted(self.policies),
            "policy_digests": dict(sorted(self.policy_digests.items())),
            "used_waivers": sorted(self.used_waivers),
        }

    @property
    def passed(self) -> bool:
        return not any(finding.blocks for finding in self.findings)

    @property
    def is_approvable(self) -> bool:
        return sum(finding.blocks for finding in self.findings) == len(awaiting_confirmation(self.findings))

    def add(self, other: Verdict) -> None:
        self.resources += other.resources
        self.passes += other.passes
        self.findings += other.findings
        self.policies |= other.policies
        self.policy_digests |= other.policy_digests
        self.used_waivers |= other.used_waivers
        self.unseen_pods |= other.unseen_pods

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


def awaiting_confirmation(findings: Iterable[Finding]) -> list[Finding]:
    """They block only until someone says that the deletions are meant. An empty folder alone is a mistake."""
    own = [one for one in findings if one.policy == "bulwark" and one.rule in (EMPTY_SOURCE, LOST_SOURCE)]
    return own if any(one.rule == LOST_SOURCE for one in own) else []
