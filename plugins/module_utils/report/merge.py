"""Joins results into a fleet, and decides which clusters were not checked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain

from ..base.findings import Verdict
from .fleet import STATUSES, ClusterResult, Fleet
from .results import CHECK_MODE, NO_GATE, Result, unusable
from .text import some


def merge(
    results: Iterable[Result], expected: Collection[str] = (), run_id: str | None = None, left_out: Iterable[str] = ()
) -> Fleet:
    by_cluster: dict[str, list[Result]] = {name: [] for name in expected}
    for result in results:
        # An output folder keeps what earlier runs wrote for clusters that this one left out.
        if not expected or result.cluster in expected or not _is_stale(result, run_id):
            by_cluster.setdefault(result.cluster, []).append(result)
    counted = {name: _of_this_run(name, found, run_id) for name, found in by_cluster.items()}
    clusters = sorted((_joined(name, found) for name, found in counted.items()), key=_worst_first)
    absent = sorted(set(left_out) - counted.keys())
    notes = [f"Left out of this run: {some(absent)}."] if absent else []
    notes += _notes([result for found in counted.values() for result in found])
    return Fleet(clusters, run_id, notes, left_out=absent)


def earlier_runs(results: Iterable[Result]) -> list[ClusterResult]:
    """A cluster's results add up, unless they repeat a check: then they are of several runs."""
    by_cluster: dict[str, dict[str | None, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        by_cluster[result.cluster][result.stated["run_id"]].append(result)
    clusters = []
    for name, by_run in by_cluster.items():
        checks = [check for run in by_run.values() for check in {result.check for result in run}]
        runs = by_run.values() if len(checks) > len(set(checks)) else [list(chain(*by_run.values()))]
        clusters += [_joined(name, run) for run in runs]
    return clusters


def _is_stale(result: Result, run_id: str | None) -> bool:
    return bool(run_id and result.readable and result.stated["run_id"] != run_id)


def _of_this_run(name: str, results: Sequence[Result], run_id: str | None) -> list[Result]:
    """A stale result stands for a check that is missing, unless it is of a mode that this run was not in."""
    current = [result for result in results if not _is_stale(result, run_id)]
    modes = {result.stated.get("mode") for result in current}
    for result in results:
        mode = result.stated.get("mode")
        is_of_another_mode = mode and modes and all(modes) and mode not in modes
        if _is_stale(result, run_id) and not is_of_another_mode:
            written_by = f"from run {result.stated['run_id']}" if result.stated["run_id"] else "with no run id"
            current.append(unusable(name, result.origin, f"stale result {written_by}: {result.origin}"))
    return current or [unusable(name, "", "no result")]


def _joined(name: str, results: Sequence[Result]) -> ClusterResult:
    def stated(key: str) -> str | None:
        return max((result.stated[key] for result in results if result.stated.get(key)), default=None)

    cluster = ClusterResult(name, server=stated("server"), uid=stated("uid"), finished=stated("finished"))
    cluster.run_id = max(results, key=lambda result: result.stated.get("finished") or "").stated.get("run_id")
    cluster.findings = Verdict(findings=[finding for result in results for finding in result.findings]).ordered()
    cluster.states_policies = all(result.policies is not None for result in results)
    # Several audits of a cluster count the same containers, so the widest stands for all.
    cluster.confinement = max((result.confinement for result in results if result.confinement), default=None)
    cluster.is_preview = all(CHECK_MODE in result.caveats for result in results if result.changes is not None)
    for result in results:
        cluster.counts += result.counts
        cluster.namespaces += result.namespaces
        cluster.policies.update(result.policies or (), (finding.policy for finding in result.findings))
        cluster.policy_digests |= result.policy_digests
        cluster.used_waivers |= result.used_waivers
        cluster.truncated |= result.truncated
        if result.readable:
            cluster.checks.append(result.check)
        if result.changes is not None:
            cluster.changes = [*(cluster.changes or ()), *result.changes]
    return cluster


def _worst_first(cluster: ClusterResult) -> tuple[int, int, int, str]:
    counts = cluster.counts
    return STATUSES.index(cluster.status), -counts["fail"] - counts["error"], -counts["warn"], cluster.name


def _notes(results: Sequence[Result]) -> Iterator[str]:
    names_by_uid, uids_by_name = defaultdict(set), defaultdict(set)
    for result in results:
        if uid := result.stated.get("uid"):
            names_by_uid[uid].add(result.cluster)
            uids_by_name[result.cluster].add(uid)
    caveats = {
        "Several clusters answered for one name": {name for name, uids in uids_by_name.items() if len(uids) > 1},
        "Findings were cut, though the counts are whole": {result.cluster for result in results if result.truncated},
        "The policy gate was off": {result.cluster for result in results if NO_GATE in result.caveats},
        "Nothing was written, in check mode": {result.cluster for result in results if CHECK_MODE in result.caveats},
    }
    for result in results:
        if result.namespaces:
            audited = "namespaces {} were" if result.namespaces[1:] else "namespace {} was"
            caveat = f"Only the {audited.format(some(result.namespaces))} audited"
            caveats.setdefault(caveat, set()).add(result.cluster)
    yield from (f"{caveat}: {some(names)}." for caveat, names in caveats.items() if names)
    names_by_line = defaultdict(set)
    for result in results:
        for line in result.coverage_lines:
            names_by_line[line].add(result.cluster)
    is_fleet = len({result.cluster for result in results}) > 1
    yield from (f"{line} ({some(names)})" if is_fleet else line for line, names in sorted(names_by_line.items()))
    for uid, names in sorted(names_by_uid.items()):
        if len(names) > 1:
            yield f"One cluster (UID {uid}) answered for several names: {some(names)}."
