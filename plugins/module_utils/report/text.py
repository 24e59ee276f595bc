"""Makes users' text safe to show, and short enough."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable

_NAMES_SHOWN = 5
# Controls, which XML forbids and terminals obey, and the marks that reverse the text around them.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    """With an escape such as `\\x1b` for each character that would not show as itself. Tabs and line feeds stay."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 3]}..."


def one_line(text: str, length: int = sys.maxsize) -> str:
    return clipped(" ".join(visible(text).split()), length)


def some(names: Iterable[str]) -> str:
    ordered = sorted(names)
    rest = f" and {len(ordered) - _NAMES_SHOWN} more" if len(ordered) > _NAMES_SHOWN else ""
    return ", ".join(ordered[:_NAMES_SHOWN]) + rest
