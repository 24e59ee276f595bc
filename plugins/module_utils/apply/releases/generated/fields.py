"""The fields in which two renderings of an object differ, and their counterparts in the live object."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ....base.data import Object, dig
from ....base.objects import Manifest
from ....base.pointers import pointer
from ....secrets.masking import is_secret
from .pattern import Pattern, UnclearError

Keys = tuple[str | int, ...]

_READABLE = re.compile(r"[ -~]{6,}")
_PEM = re.compile(r"-----BEGIN .*?-----END ", re.DOTALL)
_PEM_IN_BASE64 = base64.b64encode(b"-----BEGI").decode()


class VaryingField(NamedTuple):
    manifest: Manifest
    keys: Keys
    first: Any
    second: Any

    def __str__(self) -> str:
        return f"{pointer(*self.keys)} of {self.manifest.identity}"

    @property
    def is_pod_annotation(self) -> bool:
        """Such as a checksum, whose only purpose is to restart pods."""
        return self.keys[-4:-1] == ("template", "metadata", "annotations")

    @property
    def lines(self) -> list[str | None]:
        """None for each that varies. Those of keys and certificates are left out, since some match by chance."""
        first, second = (_PEM.sub("", self.text(one)).split("\n") for one in (self.first, self.second))
        common = set(second)
        return [line if line in common else None for line in first if line.strip()]

    def text(self, value: object) -> str:
        """What the value says, with any base64 undone."""
        text = _decoded(str(value)) if self._is_encoded else str(value)
        return _decoded(text) if self._is_encoded_by_the_chart else text

    def spelled(self, text: str) -> str:
        text = _encoded(text) if self._is_encoded_by_the_chart else text
        return _encoded(text) if self._is_encoded else text

    def live_value(self, live: Object | None) -> Any:
        """As the manifest would spell it. None also if it cannot be told which item of a list it is."""
        with suppress(UnclearError):
            return self.certain_live_value(live)
        return None

    def certain_live_value(self, live: Object | None) -> Any:
        if self.keys[0] == "stringData" and is_secret(self.manifest.body):
            encoded = dig(live, "data", *map(str, self.keys[1:]))
            return _decoded(encoded) if isinstance(encoded, str) else None
        given: Any = self.manifest.body
        found: Any = live
        for index, key in enumerate(self.keys):
            items, given = given, given.get(key) if isinstance(given, dict) else given[key]
            if isinstance(key, str):
                found = dig(found, key)
            elif not isinstance(found, list):
                return None
            elif dig(given, "name") and self.keys[index + 1 :] != ("name",):
                found = next((item for item in found if dig(item, "name") == given["name"]), None)
            elif isinstance(given, str):
                found = self._among(found, items, key)
            elif len(found) != len(items) and len(found) > 0:
                raise UnclearError
            else:
                found = found[key] if found else None
        return found

    def _among(self, live: list[Any], given: list[Any], index: int) -> Any:
        """Such as an argument, whose neighbours may have come or gone."""
        unclaimed = [item for item in live if item not in given]
        start = Pattern.of(str(self.first), str(self.second)).fixed[0]
        alike = [item for item in unclaimed if str(item).startswith(start) and len(str(item)) == len(given[index])]
        is_in_place = len(live) == len(given) and live[index] in unclaimed
        if is_in_place and (live[index] in alike or not alike):
            return live[index]
        if len(alike) == 1 and len(unclaimed) >= sum(
            item not in live for item in given if len(str(item)) == len(alike[0])
        ):
            return alike[0]
        if unclaimed:
            raise UnclearError
        return None

    def set(self, value: object) -> None:
        """In the manifest's body. None removes the field."""
        holder: Any = self.manifest.body
        for key in self.keys[:-1]:
            holder = holder[key]
        if value is None and isinstance(holder, dict):
            holder.pop(self.keys[-1], None)
        elif value is not None:
            holder[self.keys[-1]] = value

    @property
    def _is_encoded(self) -> bool:
        is_data = self.keys[0] == "binaryData" or (self.keys[0] == "data" and is_secret(self.manifest.body))
        return is_data or str(self.first).startswith(_PEM_IN_BASE64)

    @property
    def _is_encoded_by_the_chart(self) -> bool:
        """Such as `user:password` for a header."""
        texts = [_decoded(str(one)) if self._is_encoded else str(one) for one in (self.first, self.second)]
        return all(_encoded(plain := _decoded(text)) == text and _READABLE.fullmatch(plain) for text in texts)


def differences(manifest: Manifest, other: Object) -> list[VaryingField]:
    return [VaryingField(manifest, *found) for found in _differing(manifest.body, other, ())]


def _differing(first: Any, second: Any, keys: Keys) -> Iterator[tuple[Keys, Any, Any]]:
    if first == second:
        return
    if isinstance(first, dict) and isinstance(second, dict):
        for key in first | second:
            yield from _differing(first.get(key), second.get(key), (*keys, key))
    elif isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
        for index, (one, other) in enumerate(zip(first, second, strict=True)):
            yield from _differing(one, other, (*keys, index))
    else:
        yield keys, first, second


def _encoded(text: str) -> str:
    return base64.b64encode(text.encode(errors="surrogateescape")).decode()


def _decoded(encoded: str) -> str:
    with suppress(ValueError):
        return base64.b64decode(encoded).decode(errors="surrogateescape")
    return encoded
