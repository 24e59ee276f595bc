"""Keeps from the engine the values that it would misread."""

from __future__ import annotations

import re
from typing import Any

from ..core.errors import EvaluationError

# The engine cuts a string at its first NUL, and crashes on half a surrogate pair.
_MISREAD = re.compile("[\0\ud800-\udfff]")


def checked_size(value: Any) -> int:
    """How many strings a JSON value holds, keys included."""
    texts: list[str] = []
    pending = [value]
    for one in pending:
        kind = type(one)
        if kind is str:
            texts.append(one)
        elif kind is dict:
            texts += one
            pending += one.values()
        elif kind is list:
            pending += one
    whole = "".join(texts)
    if "\0" in whole or (not whole.isascii() and _MISREAD.search(whole)):
        raise EvaluationError("an object has a NUL character or invalid Unicode, which the CEL engine cannot read")
    return len(texts)
