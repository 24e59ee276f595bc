"""Turns the connection options into a connection."""

from __future__ import annotations

from ..cluster.connection import Connection
from .module import BulwarkModule


def given_connection(module: BulwarkModule) -> Connection:
    connection = Connection(module.params)
    if not connection.verifies_tls:
        module.warn(f"The certificate of {connection.host} is not verified.")
    return connection
