"""Answers `k8s` and `owner` references from objects that are at hand."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from ..core.data import Object, dig
from ..core.errors import EvaluationError
from ..core.memo import memoized
from ..core.objects import Identity
from ..core.queries import FindObject, ObjectQuery, first_by_name


class Catalog:
    def __init__(self, bodies: Iterable[Object]) -> None:
        """Of two versions of one object, the later counts."""
        self._by_key = {Identity.of(body).key: body for body in bodies}
        # Under its kind and namespace, and under each of its labels too, so that no lookup reads every object.
        self._index: dict[tuple[str | None, ...], list[Object]] = defaultdict(list)
        for (group, kind, namespace, _), body in self._by_key.items():
            labels = [(key, value or "") for key, value in (dig(body, "metadata", "labels") or {}).items()]
            for scope in (namespace, None):
                for label in ((), *labels):
                    self._index[(group, kind, scope, *label)].append(body)
        self.find: FindObject = memoized(self._find)

    def _find(self, query: ObjectQuery) -> Object | None:
        found = self._named(query) if query.name else first_by_name(filter(query.matches_labels, self._near(query)))
        if found and found["apiVersion"] != query.api_version:
            raise EvaluationError(f"{Identity.of(found)} is given as {found['apiVersion']}, not {query.api_version}")
        return found

    def _named(self, query: ObjectQuery) -> Object | None:
        identity = query.identity
        return self._by_key.get(identity.key) or self._by_key.get(identity._replace(namespace="").key)

    def _near(self, query: ObjectQuery) -> Iterable[Object]:
        exact = next((label for label in query.labels if label.operator == "In"), None)
        labels = [(exact.key, value) for value in exact.values] if exact else [()]
        for scope in (query.namespace, "") if query.namespace else (None,):
            for label in labels:
                yield from self._index.get((*query.identity.group_kind, scope, *label), [])
