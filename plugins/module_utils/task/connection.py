"""Turns the connection options into a connection."""

from __future__ import annotations

from ..cluster.connection import Connection
from .task import Task


def given_connection(task: Task) -> Connection:
    connection = Connection(task.params)
    if not connection.verifies_tls:
        task.warn(f"The certificate of {connection.host} is not verified.")
    return connection
