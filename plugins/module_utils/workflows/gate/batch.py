"""Turns manifests into changes that each have one address on the cluster."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ...cluster.api import StatusError
from ...cluster.discovery import Discovery
from ...cluster.store import ADDRESSABLE, NAMESPACE_NAME
from ...core.credentials import policy_credentials
from ...core.errors import refuse
from ...core.objects import CRD, Manifest, repeats
from ...core.schema import then, word
from ...core.secrets import HIDDEN, SECRET_SCHEMA, is_secret, with_string_data_encoded
from .change import Change, without_server_metadata
from .kinds import change_type


def prepare(manifests: Iterable[Manifest], *, deleting: bool) -> list[Change]:
    """Everything that needs no cluster."""
    given = list(manifests)
    refuse(f"{manifest.origin}: {problem}" for manifest in given for problem in _problems(manifest))
    return [(Change if deleting else change_type(one))(_sendable(one), deleting) for one in given]


def locate(changes: list[Change], discovery: Discovery, default_namespace: str) -> None:
    refuse(then(word, NAMESPACE_NAME)(default_namespace, "namespace"))
    for change in changes:
        if change.identity.group_kind == CRD:
            discovery.expect(change.manifest.body)
    for change in changes:
        try:
            endpoint = discovery.endpoint(change.identity)
        except StatusError as error:
            change.report("error", "discovery", str(error))
            continue
        change.manifest = change.manifest.placed(namespaced=endpoint.namespaced, default_namespace=default_namespace)
        change.path = endpoint.path(change.identity)
    # Two versions of one object would each be dry-run without the other, and undo each other on every run.
    refuse(repeats(change.manifest for change in changes))


def _problems(manifest: Manifest) -> Iterator[str]:
    yield from ADDRESSABLE(manifest.body, "")
    if is_secret(manifest.body):
        yield from SECRET_SCHEMA(manifest.body, "")
    yield from change_type(manifest).problems(manifest.body)
    if HIDDEN in policy_credentials(manifest.body):
        yield f"its credentials are {HIDDEN}, so it is a copy that was made for showing"


def _sendable(manifest: Manifest) -> Manifest:
    """A manifest saved from `kubectl get` carries metadata that an apply must not."""
    body = without_server_metadata(manifest.body)
    return manifest._replace(body=with_string_data_encoded(body) if is_secret(body) else body)
