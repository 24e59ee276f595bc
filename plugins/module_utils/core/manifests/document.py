"""What the parsers hand to the reader."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..errors import BulwarkError


class Document(NamedTuple):
    value: Any
    line: int
    item_lines: Sequence[int] = ()
    """Where each entry of a top-level `items` list starts."""


class ParseError(BulwarkError):
    """Its text never quotes the input, which may be a Secret."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(reason)
        self.line = line
