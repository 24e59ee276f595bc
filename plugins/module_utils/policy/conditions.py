"""A template's condition, the `when` and `unless` around it, and what they say to one request."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..core.errors import EvaluationError
from .operands import Operand
from .operators import COMPARISONS, PRESENCE_TESTS
from .paths import ABSENT, NO_BINDINGS, Bindings
from .references import Reference
from .request import Objection, Outside, Request


@dataclass(frozen=True, slots=True)
class Condition:
    cond: str
    left: Reference
    right: Operand | None

    def items(self, request: Request, outside: Outside, bindings: Bindings) -> Iterable[tuple[Bindings, Any]]:
        """The left side: one value, or one for each item that its wildcards stand for."""
        return self.left.path.expand(self.left.document(request, outside), bindings)

    def hits(self, left: Any, request: Request, outside: Outside, bindings: Bindings) -> bool:
        if self.right is None:
            return (left is not ABSENT) == PRESENCE_TESTS[self.cond]
        right = self.right.read(request, outside, bindings)
        return left is not ABSENT and right is not ABSENT and COMPARISONS[self.cond](left, right)


class Guard(NamedTuple):
    keyword: str
    """`when` or `unless`."""
    condition: Condition

    def admits(self, request: Request, outside: Outside, bindings: Bindings = NO_BINDINGS) -> bool:
        condition = self.condition
        try:
            items = condition.items(request, outside, bindings)
            hit = any(condition.hits(value, request, outside, bound) for bound, value in items)
        except EvaluationError as error:
            place = condition.left.pointer(request, bindings)
            raise EvaluationError(f"{self.keyword}: {condition.cond} on {place}: {error}") from None
        return hit == (self.keyword == "when")


class Template:
    def __init__(self, condition: Condition, guards: Iterable[Guard], *, rejects_on_hit: bool, message: str) -> None:
        self.condition = condition
        self.rejects_on_hit = rejects_on_hit
        self.message = message
        # A guard that shares a wildcard with the condition is about the same item. Any other is about the object.
        self.object_guards: list[Guard] = []
        self.item_guards: list[Guard] = []
        for guard in guards:
            shares_wildcard = guard.condition.left.path.wildcards & condition.left.path.wildcards
            (self.item_guards if shares_wildcard else self.object_guards).append(guard)

    def objections(self, request: Request, outside: Outside, reached: dict[Template, bool]) -> Iterator[Objection]:
        """Notes in `reached` whether this template's wildcards have ever stood for an item."""
        condition = self.condition
        try:
            for guard in self.object_guards:
                if not guard.admits(request, outside):
                    return
            items = condition.items(request, outside, NO_BINDINGS)
        except EvaluationError as error:
            yield Objection("error", str(error), condition.left.pointer(request))
            return
        reached.setdefault(self, False)
        for bindings, value in items:
            reached[self] = True
            try:
                if self._rejects(value, request, outside, bindings):
                    yield Objection("fail", self.message, condition.left.pointer(request, bindings))
            except EvaluationError as error:
                yield Objection("error", str(error), condition.left.pointer(request, bindings))

    def _rejects(self, value: Any, request: Request, outside: Outside, bindings: Bindings) -> bool:
        for guard in self.item_guards:
            if not guard.admits(request, outside, bindings):
                return False
        try:
            return self.condition.hits(value, request, outside, bindings) == self.rejects_on_hit
        except EvaluationError as error:
            raise EvaluationError(f"{self.condition.cond}: {error}") from None
