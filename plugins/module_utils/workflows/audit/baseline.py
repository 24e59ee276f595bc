"""Holds the cluster against the objects that it should have."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from ...cluster.api import Api, StatusError, UnreachableError
from ...cluster.discovery import Discovery
from ...cluster.parallel import in_parallel
from ...cluster.store import get_object
from ...core.findings import Finding, Result, Verdict, own_error
from ...core.objects import Manifest
from ..gate.batch import locate, prepare
from ..gate.change import Change
from .drift import differences

_REMEDY = "Apply the baseline, or change it to match."


class Baseline:
    def __init__(self, manifests: Iterable[Manifest]) -> None:
        self._changes = prepare(manifests, deleting=False)

    def __bool__(self) -> bool:
        return bool(self._changes)

    def compare(self, api: Api, discovery: Discovery, default_namespace: str, namespaces: Collection[str]) -> Verdict:
        """If the connection is lost, what was found until then is kept, beside an error."""
        verdict = Verdict()
        try:
            locate(self._changes, discovery, default_namespace)
            changes = [change for change in self._changes if not namespaces or change.identity.home in namespaces]
            for findings in in_parallel(lambda change: list(_findings(api, change)), changes):
                verdict.add(Verdict(1, int(not findings), findings))
        except UnreachableError as error:
            verdict.findings.append(own_error("connection", str(error)))
        return verdict


def _findings(api: Api, change: Change) -> Iterator[Finding]:
    def finding(result: Result, rule: str, message: str, path: str = "") -> Finding:
        remedy = _REMEDY if result == "fail" else ""
        return Finding(
            result, "baseline", rule, "high", message, change.identity, change.manifest.source, path, "", remedy
        )

    if not change.path:
        yield from (finding("error", "read", refusal.message) for refusal in change.findings)
        return
    try:
        live = get_object(api, change.path)
    except StatusError as error:
        yield finding("error", "read", f"cannot be read: {error}")
        return
    if live is None:
        yield finding("fail", "missing", "is in the baseline, and not in the cluster")
    else:
        for path in differences(change.desired(live), live):
            yield finding("fail", "drift", "differs from the baseline", path)
