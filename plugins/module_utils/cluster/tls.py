"""Whom a connection trusts, and the certificate that it shows."""

from __future__ import annotations

import base64
import ssl
import tempfile
from pathlib import Path

from ..core import vault
from ..core.data import Object
from ..core.errors import InputError
from ..core.manifests.files import decrypted_file
from .missing import exists, no_such_file


def tls_context(cluster: Object) -> ssl.SSLContext:
    # Not Python's default context, which from 3.13 refuses the CAs of older clusters that kubectl accepts.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    if cluster.get("insecure-skip-tls-verify"):
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    elif (authorities := pem(cluster, "certificate-authority")) is None:
        context.load_default_certs()
    else:
        try:
            context.load_verify_locations(cadata=authorities.decode("ascii", "ignore"))
        except (ssl.SSLError, ValueError):
            where = "certificate-authority-data"
            where = where if where in cluster else cluster["certificate-authority"]
            raise InputError(f"{where}: holds no CA certificate in PEM") from None
    return context


def pem(fields: Object, name: str) -> bytes | None:
    """What a kubeconfig gives as `name-data`, or else in the file `name`."""
    try:
        if f"{name}-data" in fields:
            return base64.b64decode(fields[f"{name}-data"])
    except ValueError:
        raise InputError(f"{name}-data: is not base64") from None
    return file_content(fields, name) if name in fields else None


def file_content(fields: Object, name: str) -> bytes:
    if "-----BEGIN" in fields[name]:
        raise InputError(f"{name}: must be a file's path, not its content")
    if not exists(fields[name]):
        raise InputError(f"{name}: {no_such_file(fields[name])}")
    try:
        content = Path(fields[name]).read_bytes()
    except OSError as error:
        raise InputError(f"{name}: cannot read {fields[name]}: {error.strerror}") from None
    text = content.decode(errors="replace")
    return decrypted_file(text, f"{name}: {fields[name]}") if vault.is_encrypted(text) else content


def show_certificate(context: ssl.SSLContext, certificate: bytes | None, key: bytes | None) -> None:
    if not certificate or not key:
        raise InputError("a client certificate and its key go together, and one of them is missing or empty")
    # OpenSSL takes a key only from a file. This one is private, and gone in a moment.
    with tempfile.NamedTemporaryFile() as file:
        file.write(certificate + b"\n" + key)
        file.flush()
        try:
            context.load_cert_chain(file.name, password="")
        except ssl.SSLError:
            raise InputError("the client certificate and key are not a matching, unencrypted pair in PEM") from None
