"""Which earlier run a cluster is compared with, and which runs a report must remember for the next."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from .fleet import ClusterResult
from .results import NO_BASELINE, NO_GATE

_MOST_RUNS_KEPT = 6


class History:
    """What earlier runs found, as a Cluster for each run that checked it."""

    def __init__(self, runs: Iterable[ClusterResult] = ()) -> None:
        self._latest_first: dict[str, list[ClusterResult]] = defaultdict(list)
        for run in sorted(runs, key=lambda one: one.finished or "", reverse=True):
            known = self._latest_first[run.name]
            if run.status != "not checked" and not any(_is_same_result(run, one) for one in known):
                known.append(run)

    def __bool__(self) -> bool:
        """Whether there was an earlier run, even one that checked no cluster."""
        return bool(self._latest_first)

    def before(self, now: ClusterResult) -> ClusterResult | None:
        """The last other run that saw as much of the cluster, or else the last other run.

        An earlier result with the same run id counts only if there is no other, as when every run is given one id.
        """
        earlier = self._others(now)
        others = [one for one in earlier if not _is_same_run(one, now)] or earlier
        return next((one for one in others if saw_as_much(one, now)), others[0] if others else None)

    def used_waivers(self, checked: Iterable[str]) -> set[str]:
        """Those that the other clusters needed when they were last checked."""
        left_out = self._latest_first.keys() - set(checked)
        return {used for name in left_out for last in self._latest_first[name][:1] for used in last.used_waivers}

    def worth_keeping(self, clusters: Sequence[ClusterResult]) -> list[ClusterResult]:
        """Beside `clusters`, which are in the report anyway. It includes the clusters that this run left out."""
        checked = {cluster.name: cluster for cluster in clusters if cluster.status != "not checked"}
        kept = []
        for name, earlier in sorted(self._latest_first.items()):
            now = checked.get(name)
            kept += [run for run in _needed([now, *self._others(now)] if now else earlier) if run is not now]
        return kept

    def _others(self, now: ClusterResult) -> list[ClusterResult]:
        return [one for one in self._latest_first.get(now.name, ()) if not _is_same_result(one, now)]


def saw_as_much(before: ClusterResult, now: ClusterResult) -> bool:
    """Whether a finding that `before` lacks was really not there."""
    if before.truncated or is_another_cluster(before, now) or before.blind_spots - now.blind_spots:
        return False
    return not any(
        all(_is_narrower(earlier, check) for earlier in same_kind)
        for check in now.checks
        if (same_kind := [one for one in before.checks if one.split()[:1] == check.split()[:1]])
    )


def is_another_cluster(before: ClusterResult, now: ClusterResult) -> bool:
    return bool(now.uid and before.uid and now.uid != before.uid)


def _is_narrower(earlier: str, check: str) -> bool:
    """Each is a Result's `check`, such as `audit with no baseline of shop, web`."""
    if any(caveat in earlier and caveat not in check for caveat in (NO_GATE, NO_BASELINE)):
        return True
    then, now = (set(one.partition(" of ")[2].split(", ")) - {""} for one in (earlier, check))
    return bool(then) and not (now and now <= then)


def _needed(latest_first: Sequence[ClusterResult]) -> list[ClusterResult]:
    """A run is needed until two later ones saw as much: the last may be reported again, and needs the one before."""
    kept: list[ClusterResult] = []
    for run in latest_first:
        later = {one.run_id or id(one) for one in kept if saw_as_much(one, run) or is_another_cluster(one, run)}
        if len(later) < 2 and sum(_is_same_run(one, run) for one in kept) < 2:
            kept.append(run)
    return kept[:_MOST_RUNS_KEPT]


def _is_same_run(first: ClusterResult, second: ClusterResult) -> bool:
    return bool(first.run_id) and first.run_id == second.run_id


def _is_same_result(first: ClusterResult, second: ClusterResult) -> bool:
    """A result with neither a run id nor a time cannot be recognised."""
    if (first.run_id, first.finished) != (second.run_id, second.finished) or not (first.run_id or first.finished):
        return False
    return first.checks == second.checks and _found(first) == _found(second)


def _found(cluster: ClusterResult) -> set[tuple[object, ...]]:
    """Without the warnings of unused waivers, which depend on the other clusters of a report."""
    findings = (one for one in cluster.findings if not one.unused)
    return {(one.result, one.policy, one.rule, one.resource, one.path) for one in findings}
