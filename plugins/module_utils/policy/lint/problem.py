"""What the checks of a policy report."""

from __future__ import annotations

from typing import NamedTuple


class Problem(NamedTuple):
    place: str
    """A JSON Pointer into the policy."""
    message: str
    is_certain: bool
    """If not, the author may have meant it, and can say so with `optional`."""
