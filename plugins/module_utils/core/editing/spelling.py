"""Writes new values in the style of the document that gets them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from ..manifests.scalars import resolve_plain

# Text that starts with a digit is quoted, as other YAML readers take `1:30` for a number and `2030-01-31` for a date.
_PLAIN = re.compile(r"[A-Za-z_/](?:[\w./@-]| (?=\w))*|[0-9]+(?:[KMGTPE]i|m)", re.ASCII)
_NEEDS_AN_ESCAPE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class Style(NamedTuple):
    newline: str = "\n"
    indent: str = "  "
    list_indent: str = ""
    """From a key to the dashes of its list."""
    is_json: bool = False
    space: str = " "
    """After a colon or a comma."""

    def scalar(self, value: Any, quote: str = "") -> str:
        """`quote` is that of the value that it replaces."""
        if not isinstance(value, str):
            return json.dumps(value)
        if quote == "'" and value.isprintable():
            return "'" + value.replace("'", "''") + "'"
        return _text(value, is_quoted=self.is_json or quote == '"')

    def inline(self, value: Any) -> str:
        if isinstance(value, dict):
            return "{" + f",{self.space}".join(self.pair(key, self.inline(one)) for key, one in value.items()) + "}"
        if isinstance(value, list):
            return "[" + f",{self.space}".join(map(self.inline, value)) + "]"
        return self.scalar(value)

    def spread(self, value: Any, margin: str) -> str:
        """In brackets, with an entry on each line, as JSON is usually written."""
        if not is_collection(value):
            return self.inline(value)
        inner = margin + self.indent
        if isinstance(value, dict):
            brackets, entries = "{}", [self.pair(key, self.spread(one, inner)) for key, one in value.items()]
        else:
            brackets, entries = "[]", [self.spread(one, inner) for one in value]
        lines = ",".join(f"{self.newline}{inner}{entry}" for entry in entries)
        return f"{brackets[0]}{lines}{self.newline}{margin}{brackets[1]}"

    def pair(self, key: str, written_value: str) -> str:
        return f"{self.scalar(key)}:{self.space}{written_value}"

    def block(self, value: Any, margin: str = "") -> str:
        """A map or a list that is not empty, as whole lines of YAML."""
        return "".join(f"{line}{self.newline}" for line in self._lines(value, margin))

    def margin_of(self, value: Any, key_margin: str) -> str:
        return key_margin + (self.indent if isinstance(value, dict) else self.list_indent)

    def _lines(self, value: Any, margin: str) -> Iterator[str]:
        if isinstance(value, dict):
            for key, entry in value.items():
                if is_collection(entry):
                    yield f"{margin}{self.scalar(key)}:"
                    yield from self._lines(entry, self.margin_of(entry, margin))
                else:
                    yield f"{margin}{self.scalar(key)}: {self.inline(entry)}"
            return
        for item in value:
            lines = self._lines(item, f"{margin}  ") if is_collection(item) else iter([self.inline(item)])
            yield f"{margin}- {next(lines).lstrip()}"
            yield from lines


def is_collection(value: Any) -> bool:
    """A map or a list with something in it."""
    return isinstance(value, dict | list) and bool(value)


@lru_cache(maxsize=4096)
def _text(text: str, *, is_quoted: bool) -> str:
    if not is_quoted and _PLAIN.fullmatch(text) and resolve_plain(text) == text:
        return text
    quoted = json.dumps(_LONE_SURROGATE.sub("\ufffd", text), ensure_ascii=False)
    return _NEEDS_AN_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", quoted)
