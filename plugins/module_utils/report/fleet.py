"""What every format shows: the clusters, each with its verdict and findings."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from ..core.data import Object
from ..core.findings import RESULTS, SEVERITIES, Finding

Status = Literal["not checked", "failed", "passed"]

STATUSES: tuple[Status, ...] = ("not checked", "failed", "passed")
COUNTS = ("resources", "pass", *RESULTS)


def is_lapse(finding: Finding) -> bool:
    """The check did not start, or did not finish."""
    is_own_error = finding.result == "error" and finding.policy == "bulwark" and finding.resource is None
    return is_own_error and finding.rule in ("not-checked", "connection")


def is_blind_spot(finding: Finding) -> bool:
    """Something was not looked at. Waiving the error does not change that."""
    return "error" in (finding.result, (finding.waiver or {}).get("result"))


def _may_hide_others(finding: Finding) -> bool:
    is_about_one_object = finding.resource and finding.resource.name and finding.policy != "api-server"
    return is_blind_spot(finding) and (finding.rule == "*" or not is_about_one_object)


def _rank(finding: Finding) -> tuple[bool, int, int]:
    return not is_lapse(finding), RESULTS.index(finding.result), SEVERITIES.index(finding.severity)


@dataclass
class Cluster:
    name: str
    findings: list[Finding] = field(default_factory=list)
    """Worst first."""
    counts: Counter[str] = field(default_factory=Counter)
    """They include the findings that were cut."""
    truncated: bool = False
    checks: list[str] = field(default_factory=list)
    """What each result checked: its mode, or else its module."""
    namespaces: list[str] = field(default_factory=list)
    """If a check looked at only some."""
    server: str | None = None
    uid: str | None = None
    finished: str | None = None
    changes: int | None = None
    new: set[Finding] | None = None
    fixed: list[Finding] | None = None
    """Like `new`, None if there is no telling."""

    @property
    def reason(self) -> str:
        """Why it was not checked."""
        lapses = filter(is_lapse, self.findings)
        return "; ".join(dict.fromkeys(lapse.message or lapse.rule for lapse in lapses))

    @property
    def status(self) -> Status:
        if self.reason:
            return "not checked"
        return "failed" if self.counts["fail"] or self.counts["error"] else "passed"

    @property
    def is_complete(self) -> bool:
        """Whether the absence of a finding says anything."""
        return not self.truncated and not any(map(_may_hide_others, self.findings))

    def is_new(self, finding: Finding) -> bool:
        # A waived finding is never new, and cannot be hashed.
        return bool(self.new and not finding.waiver and finding in self.new)

    def summary(self) -> dict[str, int]:
        return {name: self.counts[name] for name in COUNTS}

    def overview(self) -> Object:
        return {
            "name": self.name,
            "status": self.status,
            "reason": self.reason,
            "summary": self.summary(),
            "truncated": self.truncated,
            "new": None if self.new is None else sum(map(self.is_new, self.findings)),
            "fixed": None if self.fixed is None else len(self.fixed),
            "changes": self.changes,
            "server": self.server,
            "uid": self.uid,
        }


@dataclass
class Fleet:
    clusters: list[Cluster]
    """Worst first."""
    run_id: str | None = None
    notes: list[str] = field(default_factory=list)
    """What a reader must know to weigh the verdict."""
    compared: bool = False

    @property
    def passed(self) -> bool:
        return bool(self.clusters) and all(cluster.status == "passed" for cluster in self.clusters)

    @property
    def verdict(self) -> str:
        return "Passed" if self.passed else "Not passed"

    @property
    def finished(self) -> str | None:
        return max((cluster.finished for cluster in self.clusters if cluster.finished), default=None)

    def findings(self) -> list[tuple[Cluster, Finding]]:
        """Of all the clusters, worst first, and nothing is worse than not having looked."""
        pairs = [(cluster, finding) for cluster in self.clusters for finding in cluster.findings]
        return sorted(pairs, key=lambda pair: _rank(pair[1]))

    def summary(self) -> dict[str, int]:
        overviews = [cluster.overview() for cluster in self.clusters]
        statuses = Counter(overview["status"] for overview in overviews)
        trends = ("new", "fixed") if self.compared else ()
        return {
            "clusters": len(overviews),
            **{f"clusters_{status.replace(' ', '_')}": statuses[status] for status in STATUSES},
            **{name: sum(cluster.counts[name] for cluster in self.clusters) for name in COUNTS},
            **{name: sum(overview[name] or 0 for overview in overviews) for name in trends},
        }

    def tally(self) -> str:
        """Such as `3 clusters: 1 failed, 2 passed`."""
        statuses = Counter(cluster.status for cluster in self.clusters)
        parts = ", ".join(f"{statuses[status]} {status}" for status in STATUSES if statuses[status])
        return f"{len(self.clusters)} cluster{'s' * (len(self.clusters) != 1)}: {parts}"
