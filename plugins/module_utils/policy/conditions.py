"""A template condition, and the verdict that it gives on one request."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from ..core.data import Object
from ..core.objects import Manifest
from .operators import COMPARISONS, PRESENCE_TESTS, EvaluationError, as_number, described, parse_decimal
from .paths import ABSENT, FieldPath

ARITHMETIC: dict[str, Callable[[Any, Fraction], Fraction]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}


class Request(NamedTuple):
    """What an admission webhook would be asked."""

    manifest: Manifest
    operation: str
    old: Object | None = None


@dataclass(frozen=True, slots=True)
class Constant:
    value: Any

    def read(self, request: Request) -> Any:
        return self.value


@dataclass(frozen=True, slots=True)
class Reference:
    root: str
    path: FieldPath

    def read(self, request: Request) -> Any:
        if self.root == "current":
            return self.path.find(request.manifest.body)
        if request.operation != "UPDATE":
            return ABSENT
        if request.old is None:
            raise EvaluationError("reads the old object, and old_resources does not have it")
        return self.path.find(request.old)


@dataclass(frozen=True, slots=True)
class Processed:
    """A right side after `valueProcess`."""

    source: Constant | Reference
    operation: str
    operand: Fraction

    def read(self, request: Request) -> Any:
        value = self.source.read(request)
        if value is ABSENT:
            return ABSENT
        number = as_number(value)
        if number is None:
            raise EvaluationError(f"valueProcess needs a number, not {described(value)}")
        if self.operation == "/" and not self.operand:
            raise EvaluationError("valueProcess divides by zero")
        return ARITHMETIC[self.operation](number, self.operand)


def parse_operand(written: int | str) -> Fraction:
    text = str(written)
    return parse_decimal(text[:-1]) / 100 if text.endswith("%") else parse_decimal(text)


@dataclass(frozen=True, slots=True)
class Condition:
    cond: str
    left: Reference
    right: Constant | Reference | Processed | None
    rejects_on_hit: bool
    message: str

    @property
    def pointer(self) -> str:
        return self.left.path.pointer

    def rejection(self, request: Request) -> str | None:
        """The reason for rejecting the request, or None if it passes."""
        try:
            return self.message if self._hits(request) == self.rejects_on_hit else None
        except EvaluationError as error:
            raise EvaluationError(f"{self.cond} on {self.pointer}: {error}") from None

    def _hits(self, request: Request) -> bool:
        left = self.left.read(request)
        if self.right is None:
            return (left is not ABSENT) == PRESENCE_TESTS[self.cond]
        right = self.right.read(request)
        return left is not ABSENT and right is not ABSENT and COMPARISONS[self.cond](left, right)


@dataclass(frozen=True, slots=True)
class Unsupported:
    """A part of the policy language that this release cannot run. It never passes."""

    feature: str
    pointer: str = ""

    def rejection(self, request: Request) -> str | None:
        raise EvaluationError(f"not evaluated: this release does not support {self.feature}")
