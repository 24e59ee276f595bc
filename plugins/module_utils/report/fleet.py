"""What every format shows: the clusters, each with its verdict and findings."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from ..base.data import Object
from ..base.findings import RESULTS, SEVERITIES, Finding, awaiting_confirmation
from .changes import ObjectChange, State
from .distinct_changes import DistinctChange, distinct_changes
from .names import short_names
from .text import some

Status = Literal["not checked", "failed", "passed"]

STATUSES: tuple[Status, ...] = ("not checked", "failed", "passed")
COUNTS = ("resources", "pass", *RESULTS)

_KINDS_OF_CHECK = {
    **dict.fromkeys(["audit", "policy_audit"], "live audit"),
    **dict.fromkeys(["apply", "gated_apply", "policy_install", "spod", "config_sync"], "apply"),
    "plan": "plan, with no cluster",
    "policy_evaluate": "check of manifests, with no cluster",
    "policy_fix": "fix of manifests, with no cluster",
    "policy_test": "test of policies",
}
_RUNS_SHOWN = 3


def is_not_checked(finding: Finding) -> bool:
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
    return not is_not_checked(finding), RESULTS.index(finding.result), SEVERITIES.index(finding.severity)


class RunStamp(NamedTuple):
    run_id: str | None
    finished: str | None

    def __str__(self) -> str:
        time = (self.finished or "").replace("T", " ").replace("+00:00", " UTC")
        return (f"run {self.run_id}" if self.run_id else "a run") + (f" of {time}" if time else "")


class Confinement(NamedTuple):
    """How many containers run, and how many of them a profile of the Security Profiles Operator confines."""

    containers: int
    confined: int

    def __str__(self) -> str:
        """Rounded down, so that 100% means all."""
        return f"{100 * self.confined // self.containers}%" if self.containers else "-"


@dataclass
class ClusterResult:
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
    run_id: str | None = None
    changes: list[ObjectChange] | None = None
    is_preview: bool = False
    """Whether the changes are those of check mode."""
    confinement: Confinement | None = None
    policies: set[str] = field(default_factory=set)
    """The policies and built-in checks that are known to have run."""
    states_policies: bool = False
    """Whether any other is known not to have run. A result of 0.1.0 does not say."""
    policy_digests: dict[str, str] = field(default_factory=dict)
    used_waivers: set[str] = field(default_factory=set)
    compared_with: RunStamp | None = None
    new: set[Finding] | None = None
    fixed: list[Finding] | None = None
    """Like `new`, None if there is no telling."""
    no_longer_checked: list[Finding] = field(default_factory=list)
    """Those that are gone, and whose policy has gone or changed."""

    @property
    def reason(self) -> str:
        """Why it was not checked."""
        interruptions = filter(is_not_checked, self.findings)
        return "; ".join(dict.fromkeys(interruption.message or interruption.rule for interruption in interruptions))

    @property
    def status(self) -> Status:
        if self.reason:
            return "not checked"
        return "failed" if self.counts["fail"] or self.counts["error"] else "passed"

    @property
    def is_complete(self) -> bool:
        """Whether the absence of a finding says anything."""
        return not self.truncated and not any(map(_may_hide_others, self.findings))

    @property
    def blind_spots(self) -> set[str]:
        """The fingerprints of the errors that may hide other findings."""
        return {finding.fingerprint for finding in self.findings if _may_hide_others(finding)}

    @property
    def is_approvable(self) -> bool:
        confirmable = len(awaiting_confirmation(self.findings))
        return (
            self.is_preview and self.changes is not None and self.counts["fail"] + self.counts["error"] == confirmable
        )

    def change_states(self) -> list[tuple[str, State, ObjectChange]]:
        passed = self.is_approvable
        return [(self.name, one.state(check_mode=self.is_preview, passed=passed), one) for one in self.changes or ()]

    def has_run(self, policy: str) -> bool:
        """As far as the results say. The collection's own checks are part of every run."""
        return policy in self.policies or policy == "bulwark" or not self.states_policies

    def is_new(self, finding: Finding) -> bool:
        return bool(self.new and finding in self.new)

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
            "no_longer_checked": None if self.fixed is None else len(self.no_longer_checked),
            "compared_with": self.compared_with and self.compared_with._asdict(),
            "changes": None if self.changes is None else len(self.changes),
            "deletions": None if self.changes is None else sum(change.action == "delete" for change in self.changes),
            "approvable": self.is_approvable,
            "confinement": self.confinement and self.confinement._asdict(),
            "namespaces": self.namespaces,
            "server": self.server,
            "uid": self.uid,
        }


def _time(run: RunStamp) -> str:
    return run.finished or ""


@dataclass
class Fleet:
    clusters: list[ClusterResult]
    """Worst first."""
    run_id: str | None = None
    notes: list[str] = field(default_factory=list)
    """What a reader must know to weigh the verdict."""
    compared: bool = False
    history: list[ClusterResult] = field(default_factory=list)
    """What earlier runs found, as far as a later report needs it."""
    mode: str | None = None
    """The one that was asked for, which is known even if no cluster was checked."""
    approved: Object | None = None
    """The review that the JSON report replaces, and has to keep."""
    left_out: list[str] = field(default_factory=list)
    """The clusters that the run was told not to check."""

    @cached_property
    def changes(self) -> list[DistinctChange]:
        by_name = sorted(self.clusters, key=lambda cluster: cluster.name)
        return distinct_changes(change for cluster in by_name for change in cluster.change_states())

    @property
    def has_change_sets(self) -> bool:
        return any(cluster.changes is not None for cluster in self.clusters)

    @property
    def names(self) -> list[str]:
        return [cluster.name for cluster in self.clusters]

    @property
    def passed(self) -> bool:
        return bool(self.clusters) and all(cluster.status == "passed" for cluster in self.clusters)

    @property
    def verdict(self) -> str:
        return "Passed" if self.passed else "Not passed"

    @property
    def finished(self) -> str | None:
        return max((cluster.finished for cluster in self.clusters if cluster.finished), default=None)

    @property
    def kind(self) -> str:
        """Such as `live audit`, so that nobody takes a plan for the state of the clusters."""
        checks = [check for cluster in self.clusters for check in cluster.checks] or [self.mode or "check"]
        kinds = (
            _KINDS_OF_CHECK.get(name, name) + (" in check mode" if "in check mode" in caveats else "")
            for name, _, caveats in (check.partition(" ") for check in checks)
        )
        return "; ".join(sorted(set(kinds)))

    def comparisons(self) -> list[str]:
        """A sentence for each earlier run that clusters were compared with, latest first."""
        runs: dict[str | None, list[tuple[RunStamp, str]]] = {}
        labels = short_names(cluster.name for cluster in self.clusters)
        for cluster in self.clusters:
            if run := cluster.compared_with:
                runs.setdefault(run.run_id, []).append((run, labels[cluster.name]))
        groups = [(max((run for run, _ in found), key=_time), [name for _, name in found]) for found in runs.values()]
        groups.sort(key=lambda group: _time(group[0]), reverse=True)
        checked = sum(not cluster.reason for cluster in self.clusters)
        lines = [
            f"Compared with {run}" + ("." if len(names) == checked else f": {some(names)}.")
            for run, names in groups[:_RUNS_SHOWN]
        ]
        if rest := [name for _, names in groups[_RUNS_SHOWN:] for name in names]:
            lines.append(f"Compared with older runs: {some(rest)}.")
        return lines

    def findings(self) -> list[tuple[ClusterResult, Finding]]:
        """Of all the clusters, worst first, and nothing is worse than not having looked."""
        pairs = [(cluster, finding) for cluster in self.clusters for finding in cluster.findings]
        return sorted(pairs, key=lambda pair: _rank(pair[1]))

    def summary(self) -> dict[str, int]:
        overviews = [cluster.overview() for cluster in self.clusters]
        statuses = Counter(overview["status"] for overview in overviews)
        trends = ("new", "fixed", "no_longer_checked") if self.compared else ()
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
        if self.left_out:
            parts += f"; {len(self.left_out)} more left out"
        return f"1 cluster: {parts}" if len(self.clusters) == 1 else f"{len(self.clusters)} clusters: {parts}"
