"""The certificates, keys and tokens that a kubeconfig holds or names."""

from __future__ import annotations

import base64
import ssl
from pathlib import Path

from ..base.data import Object
from ..base.decoding import searchable
from ..base.errors import InputError
from ..base.http.tls_context import client_context
from ..manifests.file_content import decrypted_file
from ..manifests.files import exists
from ..secrets import vault
from .missing import no_such_file


def tls_context(cluster: Object) -> ssl.SSLContext:
    if cluster.get("insecure-skip-tls-verify"):
        context = client_context(None, origin="")
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return context
    inline = "certificate-authority-data"
    origin = inline if inline in cluster else cluster.get("certificate-authority", "")
    return client_context(pem(cluster, "certificate-authority"), origin=origin)


def pem(fields: Object, name: str) -> str | None:
    """What a kubeconfig gives as `name-data`, or else in the file `name`."""
    try:
        if f"{name}-data" in fields:
            return searchable(base64.b64decode(fields[f"{name}-data"]))
    except ValueError:
        raise InputError(f"{name}-data: is not base64") from None
    return file_content(fields, name) if name in fields else None


def file_content(fields: Object, name: str) -> str:
    if "-----BEGIN" in fields[name]:
        raise InputError(f"{name}: must be a file's path, not its content")
    if not exists(fields[name]):
        raise InputError(f"{name}: {no_such_file(fields[name])}")
    try:
        content = Path(fields[name]).read_bytes()
    except OSError as error:
        raise InputError(f"{name}: cannot read {fields[name]}: {error.strerror}") from None
    text = searchable(content)
    return searchable(decrypted_file(text, f"{name}: {fields[name]}")) if vault.is_encrypted(text) else text
