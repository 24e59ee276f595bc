"""The change sets in a JSON report, and reading them back as an approval."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

from ..base.data import Object, dig
from ..base.errors import InputError, refuse
from ..base.validation import anything, boolean, list_of, record, string, then
from . import stored
from .changes import CHANGE, CHANGE_SET_VERSION, FIELDS, VERSION, FieldChange, ObjectChange
from .distinct_changes import DistinctChange
from .fleet import ClusterResult, Fleet
from .merge import merge
from .results import result_from

_HEADER = stored.versioned(stored.REPORT_FORMAT, stored.REPORT_VERSION, anything)
_OF_A_CLUSTER = ("name", "uid", "server", "change_set")
_CHANGE_SET = then(
    record({"version": CHANGE_SET_VERSION}, required=["version"], closed=False),
    record(
        {
            **dict.fromkeys(["check_mode", "approvable"], boolean),
            "changes": list_of(then(CHANGE, record({"distinct": stored.count}, ["distinct"], closed=False))),
        },
        required=["check_mode", "approvable", "changes"],
        closed=False,
    ),
)
_CLUSTERS = list_of(record(dict.fromkeys(["name", "uid", "server"], string), required=["name"], closed=False))
_REVIEW = record({"clusters": _CLUSTERS, "changes": list_of(record({}, closed=False))}, ["clusters"], closed=False)


class ClusterAddress(NamedTuple):
    uid: str | None
    server: str | None


class Reviewed(NamedTuple):
    """One cluster's part of a review."""

    address: ClusterAddress
    is_approvable: bool
    changes: list[ObjectChange]


def stored_changes(fleet: Fleet) -> tuple[list[Object], dict[str, Object]]:
    """Each distinct change with its fields, and each cluster's change set, which names those by their position."""
    positions = {id(made): at for at, change in enumerate(fleet.changes) for _, _, made in change.clusters}
    change_sets = {one.name: _change_set(one, positions) for one in fleet.clusters if one.changes is not None}
    return list(map(_distinct, fleet.changes)), change_sets


def review_of(fleet: Fleet) -> Object:
    """As much of its JSON report as an approval needs."""
    distinct, change_sets = stored_changes(fleet)
    clusters = [
        {"name": one.name, "uid": one.uid, "server": one.server, "change_set": change_sets.get(one.name)}
        for one in fleet.clusters
    ]
    return {"run_id": fleet.run_id, "changes": distinct, "clusters": clusters}


def _distinct(change: DistinctChange) -> Object:
    return {
        "action": change.action,
        "resource": change.resource.as_dict(),
        "fields": [field.as_dict() for field in change.fields],
        "clusters": sorted({name for name, _, _ in change.clusters}),
    }


def _change_set(cluster: ClusterResult, positions: dict[int, int]) -> Object:
    entries = []
    for _, state, change in cluster.change_states():
        entry = change.as_dict()
        del entry["fields"]
        entries.append(entry | {"state": state, "distinct": positions[id(change)]})
    return {
        "version": VERSION,
        "check_mode": cluster.is_preview,
        "approvable": cluster.is_approvable,
        "changes": entries,
    }


class Review:
    """What an `apply --check` has reported."""

    def __init__(self, document: Any, origin: str) -> None:
        """The result of one module will do too. The report of an approved apply stands for its approval."""
        self._origin = origin
        if dig(document, "format") == stored.FORMAT:
            document = _as_a_report(document, origin)
        else:
            refuse(f"{origin}: {problem}" for problem in _HEADER(document, "report"))
            document = document.get("approved") or document
        refuse(f"{origin}: {problem}" for problem in _REVIEW(document, "report"))
        self._distinct: list[Object] = document.get("changes") or []
        self._clusters: list[Object] = document["clusters"]
        self.run_id = document.get("run_id")
        if not any(dig(cluster, "change_set", "check_mode") for cluster in self._clusters):
            raise InputError(f"{origin}: is not the report of an apply in check mode that reached a cluster")

    def as_dict(self) -> Object:
        """As much as an approval needs."""
        clusters = [{name: cluster.get(name) for name in _OF_A_CLUSTER} for cluster in self._clusters]
        return {"run_id": self.run_id, "changes": self._distinct, "clusters": clusters}

    @property
    def clusters_to_change(self) -> set[str]:
        return {one["name"] for one in self._clusters if dig(one, "change_set", "changes")}

    def of(self, cluster: str | ClusterAddress) -> Reviewed | None:
        """A cluster with no name is known by its UID, or else by its server."""
        if isinstance(cluster, str):
            key, wanted = "name", cluster
        else:
            key, wanted = ("uid", cluster.uid) if cluster.uid else ("server", str(cluster.server))
        found = [position for position, one in enumerate(self._clusters) if one.get(key) == wanted]
        if len(found) > 1:
            raise InputError(f"{self._origin}: has this cluster under several names, so cluster_name is required")
        return self._reviewed(found[0]) if found else None

    def _reviewed(self, position: int) -> Reviewed:
        cluster, path = self._clusters[position], f"report.clusters[{position}].change_set"
        address, change_set = ClusterAddress(cluster.get("uid"), cluster.get("server")), cluster.get("change_set")
        if change_set is None:
            return Reviewed(address, is_approvable=False, changes=[])
        refuse(f"{self._origin}: {problem}" for problem in _CHANGE_SET(change_set, path))
        return Reviewed(address, change_set["approvable"], list(map(self._change, change_set["changes"])))

    def _change(self, entry: Object) -> ObjectChange:
        path = f"report.changes[{entry['distinct']}]"
        if entry["distinct"] >= len(self._distinct):
            raise InputError(f"{self._origin}: {path}: is missing")
        distinct = self._distinct[entry["distinct"]]
        refuse(f"{self._origin}: {problem}" for problem in FIELDS(distinct.get("fields"), f"{path}.fields"))
        return replace(ObjectChange.from_dict(entry), fields=tuple(map(FieldChange.from_dict, distinct["fields"])))


def _as_a_report(document: Object, origin: str) -> Object:
    result = result_from(document, origin, origin)
    if not result.readable:
        raise InputError(result.findings[0].message)
    return review_of(merge([result]))
