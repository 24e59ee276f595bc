"""Turns the connection options into a connection, to the cluster that they mean."""

from __future__ import annotations

from ..cluster.api import Api
from ..cluster.connection import Connection
from ..cluster.identity import cluster_uid
from ..core.data import Object
from ..core.errors import BulwarkError
from .task import Task


def given_connection(task: Task, options: Object | None = None) -> Connection:
    """Records who answered. No other request is made before the pin has been checked."""
    options = options or task.params
    connection, pinned = Connection(options), options["cluster_uid"]
    task.cluster = {"server": connection.host, "uid": None}
    if not connection.is_encrypted:
        outcome = ", so the kubeconfig's credentials are not sent" if connection.withholds_credentials else ""
        task.warn(f"The connection to {connection.host} is not encrypted{outcome}.")
    elif not connection.verifies_tls:
        task.warn(f"The certificate of {connection.host} is not verified.")
    task.cluster["uid"] = uid = cluster_uid(Api(connection), required=bool(pinned))
    if pinned and pinned.strip().lower() != uid:
        raise BulwarkError(f"{connection.host} is the wrong cluster: its UID is {uid}, and cluster_uid is {pinned}")
    return connection
