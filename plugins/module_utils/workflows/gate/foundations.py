"""Which objects of a batch rest on its Namespaces and CRDs."""

from __future__ import annotations

from ...cluster.api import StatusError
from ...core.data import dig
from ...core.objects import CRD, NAMESPACE, defined_kind
from .change import Change

_SCHEMA_MISMATCH = (400, 404, 422, 500)  # Server-side apply answers 500 for a field that the schema lacks.


class Foundations:
    """The Namespaces and the CRDs' schemas that a batch creates or updates."""

    def __init__(self, foundations: list[Change]) -> None:
        changing = [change for change in foundations if change.action != "none"]
        self._namespaces = {one.identity.name: one.action for one in changing if one.identity.group_kind == NAMESPACE}
        self._kinds = {defined_kind(one.manifest.body) for one in changing if _changes_a_schema(one)}

    def define(self, change: Change) -> bool:
        return change.identity.group_kind in self._kinds

    def underlie(self, change: Change) -> bool:
        return self.define(change) or change.identity.namespace in self._namespaces

    def excuse(self, change: Change, error: StatusError) -> str | None:
        if self.define(change):
            may_cure = error.code in _SCHEMA_MISMATCH
        else:
            may_cure = error.code == 404 and self._namespaces.get(change.identity.namespace) == "create"
        return "its Namespace or CRD" if may_cure else None


def _changes_a_schema(change: Change) -> bool:
    before, after = (dig(body, "spec", "versions") for body in (change.live, change.stored or change.manifest.body))
    return change.identity.group_kind == CRD and before != after
