"""Keeps the text of an apply set's record in ConfigMaps. It is a stored format.

A text that fits stands in one ConfigMap, the head. A longer one is compressed, and what the head has no room for goes
into parts. They have two sides: a save fills the side that is not in use, and then turns the head to it in one write.
"""

from __future__ import annotations

import base64
import gzip
import hashlib
import json
import secrets
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from io import BytesIO

from ...base.data import Object, dig
from ...base.errors import BulwarkError
from ...base.objects import Identity
from ...base.validation import integer, one_of, record, string
from ...cluster.api import StatusError, UnreachableError
from ...cluster.store import Store
from ...report.stored import versioned

FORMAT = "bulwark.k8s/apply-set"
PREFIX = "bulwark-set-"
LABEL = ("app.kubernetes.io/managed-by", "bulwark.k8s")
KEY = "members.json"

_PACKED_VERSION = 2
_PART_PREFIX = "bulwark-part-"
_PART_KEY = "packed"
_SAVE = "bulwark.k8s/save"
_MOST_BYTES = 1_000_000  # A ConfigMap holds 1 MiB.
_MOST_UNPACKED = 128 * 2**20
"""A prune reads the records of all namespaces, whoever has written them."""
_ATTEMPTS = 5
_UNFINISHED = json.dumps({"format": FORMAT, "version": 1, "members": [], "unfinished": True})
"""A head that is there only to own the parts of the first save."""
_HEADER = versioned(FORMAT, _PACKED_VERSION, record({}, closed=False))
_PACKING = {"side": one_of("a", "b"), "parts": integer(range(200)), "sha256": string, "packed": string}
_PACKED = record(_PACKING, required=_PACKING, closed=False)

Getter = Callable[[Identity], Object | None]


class RecordError(BulwarkError):
    """The record cannot be read, understood or written."""


class RecordStorage:
    def __init__(self, store: Store, namespace: str, name: str) -> None:
        self.identity = Identity("v1", "ConfigMap", namespace, f"{PREFIX}{name}")
        self.head: Object | None = None
        self._store, self._name = store, name
        self._side = ""
        self._parts: list[Object] = []
        """The metadata of those in use."""
        self._reserved: list[Object] = []

    @property
    def has_record(self) -> bool:
        return self.head is not None and dig(self.head, "data", KEY) != _UNFINISHED

    def read(self, get: Getter | None = None) -> Object | None:
        """The document, if there is a record. Check mode and audits hold no Lease, so a save may overtake them."""
        get = get or self._get
        self.head = get(self.identity)
        for _ in range(_ATTEMPTS):
            try:
                return self._document(get)
            except RecordError:
                before, self.head = self.head, get(self.identity)
                if self.head == before:
                    raise
        raise RecordError(f"{self.identity} keeps changing while it is read; run again")

    def write(self, text: str) -> None:
        """It fails if the record has changed since it was read. However it ends, the old or the new text is whole."""
        side, parts = "", []
        if len(text) > _MOST_BYTES:
            side, (first, *rest) = self._spare_side, self._pieces(text)
            parts = self._write_parts(side, rest) if rest else []
            packing = {"side": side, "parts": len(rest), "sha256": _sha256("".join([first, *rest])), "packed": first}
            text = json.dumps({"format": FORMAT, "version": _PACKED_VERSION, **packing})
        body = _config_map(self.identity, {KEY: text})
        self.head = self._store.apply(_path(self.identity), body, seen=self.head, force=True, dry_run=False).body
        used = {metadata["name"] for metadata in parts}
        spent = [*self._parts, *(metadata for metadata in self._reserved if metadata["name"] not in used)]
        self._side, self._parts, self._reserved = side, parts, []
        for metadata in spent:
            # One that stays is never read, and a later save writes over it.
            with suppress(StatusError, UnreachableError):
                path = _path(self.identity._replace(name=metadata["name"]))
                self._store.delete(path, seen={"metadata": metadata}, dry_run=False)

    def make_room_for(self, text: str) -> None:
        """So that a quota or a policy refuses a part now, and not once the set's objects have been written."""
        if self.head and len(text) > _MOST_BYTES:
            for identity in self._part_identities(self._spare_side, len(self._pieces(text)) - 1):
                if self._get(identity) is None:
                    self._reserved.append(self._put(identity, {_PART_KEY: ""}, _owned_by(self.head), None)["metadata"])

    def unusable(self, problems: Iterable[str]) -> RecordError:
        problem = next(iter(problems))
        return RecordError(f"{self.identity} is damaged, or a later release wrote it, so it stays as it is: {problem}")

    @property
    def _spare_side(self) -> str:
        return "b" if self._side == "a" else "a"

    def _pieces(self, text: str) -> list[str]:
        if len(text) > _MOST_UNPACKED:
            raise RecordError(f"{self.identity} would hold more than {_MOST_UNPACKED // 2**20} MiB; split the set")
        packed = base64.b64encode(gzip.compress(text.encode(), compresslevel=4, mtime=0)).decode()
        return [packed[at : at + _MOST_BYTES] for at in range(0, len(packed), _MOST_BYTES)]

    def _document(self, get: Getter) -> Object | None:
        self._side, self._parts = "", []
        if self.head is None:
            return None
        document = self._parsed(dig(self.head, "data", KEY) or "")
        if document["version"] != _PACKED_VERSION:
            return document
        if problems := list(_PACKED(document, KEY)):
            raise self.unusable(problems)
        self._side, packed = document["side"], document["packed"]
        for identity in self._part_identities(self._side, document["parts"]):
            if (part := get(identity)) is None:
                raise self.unusable([f"its part {identity.name} is missing"])
            self._parts.append(part["metadata"])
            packed += dig(part, "data", _PART_KEY) or ""
        if _sha256(packed) != document["sha256"]:
            raise self.unusable(["it does not match its checksum, so a part of it was edited or is from another save"])
        with (
            suppress(ValueError, OSError, EOFError, zlib.error),
            gzip.open(BytesIO(base64.b64decode(packed))) as stream,
        ):
            if len(text := stream.read(_MOST_UNPACKED + 1)) <= _MOST_UNPACKED:
                return self._parsed(text)
        raise self.unusable(["cannot be unpacked"])

    def _parsed(self, text: str | bytes) -> Object:
        try:
            document: Object = json.loads(text)
        except (ValueError, RecursionError):
            raise self.unusable(["is not JSON"]) from None
        if problems := list(_HEADER(document, KEY)):
            raise self.unusable(problems)
        return document

    def _write_parts(self, side: str, texts: list[str]) -> list[Object]:
        """The order guards against a run that does not hold the Lease, or has lost it.

        The mark on the head fails any save that began earlier. And since the parts were read before that, this save
        fails on any part that a later one has written.
        """
        identities = self._part_identities(side, len(texts))
        spare = list(map(self._get, identities))
        mark = {"annotations": {_SAVE: secrets.token_hex(8)}}
        kept = dig(self.head, "data", KEY) or _UNFINISHED
        self.head = self._put(self.identity, {KEY: kept}, mark, self.head)
        metadata = mark | _owned_by(self.head)
        return [
            self._put(identity, {_PART_KEY: text}, metadata, seen)["metadata"]
            for identity, text, seen in zip(identities, texts, spare, strict=True)
        ]

    def _part_identities(self, side: str, count: int) -> list[Identity]:
        return [self.identity._replace(name=f"{_PART_PREFIX}{self._name}.{side}{at + 1}") for at in range(count)]

    def _get(self, identity: Identity) -> Object | None:
        return self._store.get(_path(identity))

    def _put(self, identity: Identity, data: Object, metadata: Object, seen: Object | None) -> Object:
        body = _config_map(identity, data, **metadata)
        if seen is None:
            return self._store.create(_path(identity), body, dry_run=False).body
        return self._store.apply(_path(identity), body, seen=seen, force=True, dry_run=False).body


def members_text(entries: Iterable[Object]) -> str:
    lines = (json.dumps(entry, separators=(",", ":")) for entry in entries)
    return f'{{"format": "{FORMAT}", "version": 1, "members": [\n' + ",\n".join(lines) + "\n]}\n"


def _config_map(identity: Identity, data: Object, **more: Object) -> Object:
    metadata = {"name": identity.name, "namespace": identity.namespace, "labels": dict([LABEL]), **more}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}


def _owned_by(head: Object) -> Object:
    """Whoever deletes the head thereby deletes the parts."""
    owner = {name: head["metadata"][name] for name in ("name", "uid")}
    return {"ownerReferences": [{"apiVersion": "v1", "kind": "ConfigMap", **owner}]}


def _path(identity: Identity) -> str:
    return f"/api/v1/namespaces/{identity.namespace}/configmaps/{identity.name}"


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
