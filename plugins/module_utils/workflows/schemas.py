"""The schemas of a live cluster."""

from __future__ import annotations

from collections.abc import Iterable

from ..cluster.discovery import Discovery
from ..cluster.openapi import OpenApi
from ..core.data import Object
from ..core.objects import CRD, Identity
from ..schema.registry import Schemas


def cluster_schemas(discovery: Discovery | None, coming: Iterable[Object] = ()) -> Schemas:
    """The CRDs among the objects that are `coming` count as being there. With no cluster, they are all there is."""
    schemas = Schemas(fetch=OpenApi(discovery).schemas if discovery else None)
    for body in coming:
        if Identity.of(body).group_kind == CRD:
            schemas.define(body)
    return schemas
