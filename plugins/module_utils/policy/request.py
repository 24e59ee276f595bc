"""What a rule is asked, and what it may consult to answer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from ..core.cue import CueError
from ..core.data import Object
from ..core.errors import EvaluationError
from ..core.findings import Result
from ..core.objects import Manifest
from ..core.queries import FindObject
from ..core.web import WebReply, WebRequest


class Request(NamedTuple):
    """What an admission webhook would be asked."""

    manifest: Manifest
    operation: str
    old: Object | None = None

    def old_object(self) -> Object | None:
        """None unless this is an UPDATE."""
        if self.operation == "UPDATE" and self.old is None:
            raise EvaluationError("reads the old object, and old_resources does not have it")
        return self.old


class Objection(NamedTuple):
    """Why a request does not pass a rule."""

    result: Result
    message: str
    path: str = ""


class CueEngine(Protocol):
    """Both methods raise EvaluationError if there is no `cue` to run."""

    version: str | None

    def check(self, program: str) -> CueError | None: ...

    def export(self, program: str, expression: str, inputs: Sequence[Object]) -> list[Any]: ...


class Engines(NamedTuple):
    cue: CueEngine
    fetch: Callable[[WebRequest], WebReply]


@dataclass(frozen=True, slots=True)
class Outside:
    """What lies beyond one request: all the input and output that an evaluation does, and what it has noticed."""

    engines: Engines
    find_object: FindObject
    resolved: dict[object, bool] = field(default_factory=dict)
    """For each wildcard reference that was read, whether any object had its path."""
