"""Keeps the values of Secrets out of diffs, rendered files and messages."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterator

from .data import Object, dig
from .objects import SECRET, Identity
from .schema import map_of, record, satisfies, string, then

HIDDEN = "(hidden)"
HIDDEN_CHANGED = "(hidden, changed)"


def is_secret(body: Object) -> bool:
    return Identity.of(body).group_kind == SECRET


def _decode(encoded: str) -> bytes | None:
    try:
        return base64.b64decode(encoded.replace("\r", "").replace("\n", ""), validate=True)
    except ValueError:
        return None


# Checked before sending, because the API server quotes a malformed value in its error.
SECRET_SCHEMA = record(
    {
        "data": map_of(
            then(string, satisfies(lambda text: _decode(text) is not None, "must be base64; use stringData for text"))
        ),
        "stringData": map_of(string),
    },
    closed=False,
)


def with_string_data_encoded(secret: Object) -> Object:
    """Fold `stringData` into `data`.

    The server tracks the owners of `data` keys only. One applied as `stringData` would never conflict or be removed.
    """
    encoded = {key: base64.b64encode(text.encode()).decode() for key, text in (secret.get("stringData") or {}).items()}
    folded = {key: value for key, value in secret.items() if key != "stringData"}
    return {**folded, "data": {**(secret.get("data") or {}), **encoded}} if encoded else folded


def masked(body: Object, previous: Object | None = None) -> Object:
    """The object, fit to show. A Secret keeps its keys, and marks each value that differs from `previous`."""
    if not is_secret(body):
        return body

    def mask(*path: str) -> object:
        values, before = dig(body, *path), dig(previous, *path) or {}
        if not isinstance(values, dict):
            return HIDDEN
        return {key: HIDDEN if before.get(key, value) == value else HIDDEN_CHANGED for key, value in values.items()}

    shown = {**body, **{name: mask(name) for name in ("data", "stringData") if body.get(name) is not None}}
    # kubectl and other tools keep whole copies of a Secret, old ones too, in its annotations.
    if dig(body, "metadata", "annotations"):
        shown["metadata"] = {**body["metadata"], "annotations": mask("metadata", "annotations")}
    return shown


def scrubbed(text: str, *bodies: Object | None) -> str:
    """The text without any value of the Secrets among `bodies`, which hold no `stringData`."""
    spellings = {spelling for body in bodies if body and is_secret(body) for spelling in _spellings(body)}
    # A placeholder first, so that a short value is not found again inside HIDDEN.
    for spelling in sorted(filter(None, spellings), key=len, reverse=True):
        text = text.replace(spelling, "\0")
    return text.replace("\0", HIDDEN)


def _spellings(secret: Object) -> Iterator[str]:
    values = list((dig(secret, "metadata", "annotations") or {}).values())
    for encoded in (secret.get("data") or {}).values():
        values += [encoded, (_decode(encoded or "") or b"").decode(errors="replace")]
    for value in filter(None, values):
        for part in (value, *(line.strip() for line in value.splitlines())):
            yield from (part, json.dumps(part)[1:-1], json.dumps(part, ensure_ascii=False)[1:-1])
