"""Answers `k8s` and `owner` references from the cluster, each distinct one once."""

from __future__ import annotations

from collections.abc import Container

from ..core.data import Object
from ..core.errors import EvaluationError
from ..core.memo import memoized
from ..core.objects import Identity
from ..core.queries import FindObject, ObjectQuery, first_by_name
from .api import Api, StatusError, UnreachableError
from .discovery import Discovery
from .listing import list_objects
from .store import ADDRESSABLE, get_object


class Finder:
    def __init__(self, api: Api, discovery: Discovery, superseded: Container[tuple[str, ...]] = ()) -> None:
        """A label selector passes over the objects whose keys are `superseded`."""
        self._api = api
        self._discovery = discovery
        self._superseded = superseded
        self._outage: UnreachableError | None = None
        self._read: FindObject = memoized(self._look_up)

    def find(self, query: ObjectQuery) -> Object | None:
        # These come from the object that is being judged, and must not steer the request elsewhere.
        metadata = {"name": query.name or "any", "namespace": query.namespace}
        if problem := next(ADDRESSABLE({"apiVersion": query.api_version, "metadata": metadata}, ""), None):
            raise EvaluationError(f"cannot look up a {query.kind}: {problem.removeprefix('metadata.')}")
        try:
            if self._outage:
                raise self._outage.with_traceback(None)
            namespaced = self._discovery.endpoint(query.identity).namespaced
            return self._read(query if namespaced else query._replace(namespace=""))
        except (StatusError, UnreachableError) as error:
            if isinstance(error, UnreachableError):
                self._outage = error
            raise EvaluationError(f"cannot read {query.identity}: {error}") from None

    def _look_up(self, query: ObjectQuery) -> Object | None:
        endpoint = self._discovery.endpoint(query.identity)
        try:
            if not query.name:
                found = list_objects(self._api, endpoint, query.identity, ",".join(map(str, query.labels)))
                return first_by_name(body for body in found if Identity.of(body).key not in self._superseded)
            if endpoint.namespaced and not query.namespace:
                return None
            return get_object(self._api, endpoint.path(query.identity))
        except StatusError as error:
            raise EvaluationError(f"cannot read {query.identity}: {error}") from None
