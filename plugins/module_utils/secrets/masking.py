"""Keeps the values of Secrets, and credentials in other objects, out of diffs, rendered files and messages."""

from __future__ import annotations

import base64
import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from ..base.data import Object, as_bytes, dig, plain, strings_in
from ..base.objects import SECRET, Identity
from ..base.validation import Check, map_of, record, satisfies, string, then
from . import vaulted
from .field_record import recorded_fields
from .fields import WHOLE, Leaf, leaves
from .guesses import is_chart_value, is_credential, is_free_text, is_ordinary, is_trifle
from .logins import credentials_in, policy_credentials, with_credentials_replaced
from .spellings import SHORT, SecretFinder

HIDDEN = "(hidden)"
HIDDEN_CHANGED = "(hidden, changed)"

_HARMLESS_FIELDS = ("apiVersion", "kind", "type", "immutable")
_HARMLESS_METADATA = ("name", "generateName", "namespace", "labels", "finalizers", "ownerReferences")
_DATA_FIELDS = ("data", "stringData")
_KEY = re.compile(r"[-._A-Za-z0-9]{1,253}")
_GO_VALUE = re.compile(r"(?<=, got )&.*?(?=\n +\.|\Z)", re.DOTALL)
"""How the API server quotes a field of the wrong type, with all that is in it."""
_COPY = re.compile(r"last-applied|/(?:original|applied|rewritten)$|checksum")
"""Annotations with an earlier version of the object, or a digest against which a guess at a secret could be tested."""
_SHA256 = re.compile("[0-9a-f]{64}")


def is_secret(body: Object) -> bool:
    return Identity.of(body).group_kind == SECRET


def _decode(encoded: str) -> bytes | None:
    try:
        return base64.b64decode(encoded.replace("\r", "").replace("\n", ""), validate=True)
    except ValueError:
        return None


def text_of_data(encoded: str) -> str:
    """Of a value in a Secret's `data`. What is no base64, such as ciphertext, stays as it is."""
    data = _decode(encoded)
    return encoded if data is None else data.decode(errors="replace")


def doubtful_keys(data: Any) -> list[str]:
    """Those that may be a part of a value. YAML reads `{password:hunter2}` as one key, and `{a: hun,ter2}` as two."""
    entries = data.items() if isinstance(data, dict) else ()
    return [key for key, value in entries if value is None or not _KEY.fullmatch(key)]


def _data(value_check: Check) -> Check:
    def check(data: Any, path: str) -> Iterator[str]:
        doubtful = set(doubtful_keys(data))
        for number, key in enumerate(data if doubtful else (), 1):
            if key in doubtful and data[key] is None:
                yield f"{path}: key {number} has no value; put a space after its colon, and the value in quotes"
            elif key in doubtful:
                yield f"{path}: key {number} may hold only letters, digits, -, _ and ."
        sound = {key: value for key, value in data.items() if key not in doubtful} if doubtful else data
        yield from map_of(value_check)(sound, path)

    return check


_BASE64 = then(string, satisfies(lambda text: _decode(text) is not None, "must be base64; use stringData for text"))
# Checked before sending, because the API server quotes a malformed key or value in its error.
SECRET_SCHEMA = record({"data": _data(_BASE64), "stringData": _data(string)}, closed=False)


def with_string_data_encoded(secret: Object) -> Object:
    """Fold `stringData` into `data`.

    The server tracks the owners of `data` keys only. One applied as `stringData` would never conflict or be removed.
    """
    encoded = {key: base64.b64encode(text.encode()).decode() for key, text in (secret.get("stringData") or {}).items()}
    folded = {key: value for key, value in secret.items() if key != "stringData"}
    return {**folded, "data": {**(secret.get("data") or {}), **encoded}} if encoded else folded


def secret_data(secret: Object) -> dict[str, bytes]:
    """What a Secret would hold once stored. A malformed value counts as empty."""
    data, text = (part if isinstance(part, dict) else {} for part in map(secret.get, _DATA_FIELDS))
    decoded = {key: _decode(str(value or "")) or b"" for key, value in data.items()}
    return decoded | {key: str(value or "").encode() for key, value in text.items()}


def masked(body: Object, previous: Object | None = None) -> Object:
    """The object, fit to show. It keeps its keys, and marks each hidden value that differs from `previous`."""
    shown = _masked_by_kind(body, previous)
    if not (secret := list(_secret_leaves(body, previous))):
        return shown
    shown, earlier = dict(plain(shown)), defaultdict(set)
    for leaf in leaves(previous):
        earlier[leaf.path].add(leaf.value)
    for leaf, parts in secret:
        mark = HIDDEN if leaf.value in earlier.get(leaf.path, [leaf.value]) else HIDDEN_CHANGED
        if parts and all(any(part in str(one) for one in earlier.get(leaf.path, ())) for part in parts):
            mark = HIDDEN
        _put(shown, leaf, SecretFinder(parts).replace(leaf.text, mark) if parts else mark)
    return shown


def is_masked(body: Object, steps: Sequence[str | int]) -> bool:
    """Whether `masked` hides any part of this field. It does not walk the rest of the object."""
    if any(_secret_leaves(body, under=steps)):
        return True
    shown = _masked_by_kind(body, None)
    return shown is not body and list(leaves(shown, steps)) != list(leaves(body, steps))


def holds_secrets(body: Object) -> bool:
    """A tool's copy of the object is hidden in any case, and so counts only for what is in it."""
    if is_known_to_hold_secrets(body) or _is_secret_as_a_whole(body):
        return True
    return any(not _is_a_copy(leaf) or _copy_holds_secrets(leaf, body) for leaf, _ in _secret_leaves(body))


def _copy_holds_secrets(copy: Leaf, body: Object) -> bool:
    """One that cannot be read may hold anything."""
    if "checksum" in copy.path[-1]:
        return False
    try:
        earlier = json.loads(copy.text)
        annotations = {"annotations": dig(earlier, "metadata", "annotations")}
        own = {"apiVersion": body.get("apiVersion"), "kind": body["kind"], "metadata": annotations}
        return not isinstance(earlier, dict) or holds_secrets(earlier | own)
    except (ValueError, RecursionError):
        return True


def is_known_to_hold_secrets(body: Object) -> bool:
    """Without a look at each field, for the many objects that a policy may list."""
    return is_secret(body) or any(policy_credentials(body)) or bool(vaulted.fields_of(body))


def is_a_masked_copy(body: Object) -> bool:
    """The quick test comes first, since every object of every run is asked."""
    marks, content = {HIDDEN, HIDDEN_CHANGED}, as_bytes(body)
    return any(mark.encode() in content for mark in marks) and not marks.isdisjoint(secret_values(body))


def scrubbed(text: str, *bodies: Object | None) -> str:
    """The text without any vaulted value, or any value of the `bodies` that is a secret or looks like one."""
    text = _GO_VALUE.sub(HIDDEN, text)
    present = list(filter(None, bodies))
    secrets = [one for body in present for one in secret_values(body)]
    secrets += (leaf.text for body in present for leaf in leaves(body) if _is_suspect(leaf))
    if not secrets:
        return (vaulted.finder_of_uncommon() if present else vaulted.finder()).replace(text, HIDDEN)
    used = [word for word in vaulted.common_values() if any(word.strip() in one for one in secrets)]
    return vaulted.finder_of_uncommon(*used, *secrets).replace(text, HIDDEN)


def without_vaulted(value: Any) -> Any:
    """For data that is no Kubernetes object."""
    if not (vaulted.values or vaulted.words):
        return value
    if isinstance(value, dict):
        return {key: without_vaulted(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return list(map(without_vaulted, value))
    return vaulted.finder(with_words=True).replace(value, HIDDEN) if isinstance(value, str) else value


def without_values(text: str, values: Iterable[str]) -> str:
    return SecretFinder(values).replace(text, HIDDEN)


def _secret_leaves(
    body: Object, previous: Object | None = None, under: Sequence[str | int] = ()
) -> Iterator[tuple[Leaf, list[str]]]:
    """Each comes with its secret parts, or with none if all of it is secret."""
    kind, is_vaulted = body["kind"], vaulted.hiding(body, previous)
    for leaf in leaves(body, under):
        if leaf.path in vaulted.NEVER_HIDDEN:
            continue
        is_given_to_a_chart = is_chart_value(leaf, kind) and not is_trifle(leaf.text)
        is_a_key = kind == "Route" and leaf.path[:3] == ("spec", "tls", "key")
        is_of_a_misspelt_secret = leaf.path[0] == "stringData" and kind != "Secret"
        is_in_a_secret_place = is_given_to_a_chart or is_a_key or is_of_a_misspelt_secret
        if is_vaulted(leaf) or is_in_a_secret_place or is_credential(leaf) or _is_a_copy(leaf):
            yield leaf, []
        elif parts := credentials_in(leaf.text, body):
            yield leaf, parts


def _is_a_copy(leaf: Leaf) -> bool:
    return leaf.path[-2:-1] == ("annotations",) and bool(_COPY.search(leaf.path[-1]) or _SHA256.fullmatch(leaf.text))


def _is_suspect(leaf: Leaf) -> bool:
    return len(leaf.text) > SHORT and is_free_text(leaf) and not is_ordinary(leaf.text)


def _put(shown: Any, leaf: Leaf, text: str) -> None:
    """Unless it is hidden already, or something around it is."""
    with suppress(KeyError, TypeError, IndexError):
        for step in leaf.steps[:-1]:
            shown = shown[step]
        if shown[leaf.steps[-1]] not in (HIDDEN, HIDDEN_CHANGED):
            shown[leaf.steps[-1]] = text


def _is_secret_as_a_whole(body: Object) -> bool:
    return body["kind"].lower() in ("secret", "secrets") or WHOLE in vaulted.fields_of(body)


def _masked_by_kind(body: Object, previous: Object | None) -> Object:
    """Of a Secret, or an object from a vaulted file, all is hidden but the fields known to be harmless.

    `plan` shows Secrets that no server has checked for typos, and tools keep copies of a Secret in its annotations.
    """
    if _is_secret_as_a_whole(body) or WHOLE in recorded_fields(previous):
        shown = _masked_except(_HARMLESS_FIELDS, body, previous)
        for name in _DATA_FIELDS:
            for number, key in enumerate(doubtful_keys(body.get(name)), 1):
                shown[name][f"(hidden key {number})"] = shown[name].pop(key)
    elif any(policy_credentials(body)):
        shown = with_credentials_replaced(body, previous, _mask)
    else:
        return body
    if body.get("metadata"):
        shown["metadata"] = _masked_except(_HARMLESS_METADATA, body["metadata"], dig(previous, "metadata"))
    return shown


def _masked_except(harmless: Collection[str], fields: Object, previous: Any) -> Object:
    return {name: value if name in harmless else _mask(value, dig(previous, name)) for name, value in fields.items()}


def _mask(value: Any, before: Any) -> Any:
    if isinstance(value, dict):
        return {key: _mask(entry, dig(before, key)) for key, entry in value.items()}
    return HIDDEN if before in (None, value) else HIDDEN_CHANGED


def secret_values(body: Object) -> Iterator[str]:
    for leaf, parts in _secret_leaves(body):
        # A status that quotes a secret is itself a message, of which only the secret has to go.
        if parts or is_credential(leaf) or not (is_trifle(leaf.text) or leaf.path[0] == "status"):
            yield from parts or [leaf.text]
    if WHOLE in vaulted.fields_of(body):
        yield from strings_in([value for name, value in body.items() if name not in (*_HARMLESS_FIELDS, "metadata")])
        yield from strings_in(dig(body, "metadata", "annotations"))
    if not (is_secret(body) or any(policy_credentials(body))):
        return
    yield from policy_credentials(body)
    yield from strings_in([dig(body, "metadata", "annotations"), body.get("stringData")])
    yield from (key for name in _DATA_FIELDS for key in doubtful_keys(body.get(name)))
    for encoded in strings_in(body.get("data")):
        yield from (encoded, (_decode(encoded) or b"").decode(errors="replace"))
