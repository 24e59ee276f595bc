"""What a rule is asked, and what it may consult to answer."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from ..base.data import Object
from ..base.errors import EvaluationError
from ..base.findings import Result
from ..base.http.web_request import WebReply, WebRequest
from ..base.objects import Identity, Manifest
from ..kube.queries import ObjectSource
from ..kube.schemas.registry import Schemas
from ..secrets.masking import scrubbed
from .engines.cue_results import CueError
from .engines.program import SECONDS
from .paths import NO_BINDINGS, Item
from .pods import CONTAINERS, Pod, pods_in

OPERATIONS = ("CREATE", "UPDATE", "DELETE", "CONNECT")

_LONGEST_QUOTING_MESSAGE = 1000


@dataclass(frozen=True)
class Request:
    """What an admission webhook would be asked. What many rules read is found once."""

    manifest: Manifest
    operation: str
    old: Object | None = None
    pods_shown: Sequence[Pod] | None = None
    """If given, rules see these and not all that the object has."""
    as_written: Object | None = None
    """The object with its nulls, unless it comes from an API server, which has given it its defaults."""
    is_audit: bool = False
    """The object is in the cluster already, and this is an UPDATE that changes nothing."""
    memo: dict[Hashable, Any] = field(default_factory=dict, compare=False, repr=False)
    """What rules have worked out about it. The evaluator empties this when they are done."""

    @cached_property
    def identity(self) -> Identity:
        return self.manifest.identity

    @cached_property
    def pods(self) -> Sequence[Pod]:
        return pods_in(self.manifest.body) if self.pods_shown is None else self.pods_shown

    @cached_property
    def for_each_pod(self) -> Sequence[Request]:
        """A rule reads one pod at a time. This is empty unless the object has several."""
        return [replace(self, pods_shown=[pod], memo={}) for pod in self.pods] if len(self.pods) > 1 else ()

    @cached_property
    def pod(self) -> Pod | None:
        return self.pods[0] if self.pods else None

    @cached_property
    def containers(self) -> list[Item]:
        return CONTAINERS.expand([(NO_BINDINGS, self.pod.value)]) if self.pod else []

    def old_object(self) -> Object | None:
        """None unless this is an UPDATE."""
        if self.operation == "UPDATE" and self.old is None:
            raise EvaluationError("reads the old object, and old_resources does not have it")
        return self.old

    def quoting(self, message: str) -> str:
        """A message that may quote the object, made fit to show."""
        return scrubbed(message, self.manifest.body, self.old)[:_LONGEST_QUOTING_MESSAGE]


class Violation(NamedTuple):
    """Why a request does not pass a rule."""

    result: Result
    message: str
    """It holds no secret."""
    path: str = ""
    is_in_object: bool = False
    """The path is that of a field of the request's object, and not of another that the rule read."""
    is_unreached: bool = False
    """The policy's own engine stops at an earlier violation, on which this rule may count."""


class CueEngine(Protocol):
    """Both methods raise EvaluationError if there is no `cue` to run."""

    version: str | None

    def check(self, program: str) -> CueError | None: ...

    def export(self, program: str, expression: str, inputs: Sequence[Object]) -> list[Any]: ...


class Engines(NamedTuple):
    cue: CueEngine
    fetch: Callable[[WebRequest], WebReply]
    kubernetes_minor: int | None = None
    """Of the version that objects are meant for, if the user has named one."""
    program_seconds: float = SECONDS
    """For one run of `opa` or `kyverno`."""


@dataclass(frozen=True, slots=True)
class EvaluationContext:
    """What lies beyond one request: all the input and output that an evaluation does, and what it has noticed."""

    engines: Engines
    objects: ObjectSource
    schemas: Schemas = field(default_factory=Schemas)
    resolved: dict[str, bool] = field(default_factory=dict)
    """By the `place` of a condition or a rule that may let every object pass: whether it has applied to any."""
    default_namespace: str = "default"
    notes: dict[tuple[str, str], str] = field(default_factory=dict)
    """What the user should know of how a policy ran, by the policy's name and a subject."""
    memo: dict[Hashable, Any] = field(default_factory=dict)
    """What rules have worked out for all requests."""
    as_compiled: bool = False
    """The question is what a cluster would reject, and a compiled policy sees less of custom kinds."""
    maker: Callable[[Object], str] = lambda _: ""
    """In an audit, the user of the controller that has made an object, if one has."""
    has_user: bool = True
    """Whoever runs an audit has not made the objects, so what they are exempt from does not count."""

    def note(self, policy: str, subject: str, text: str) -> None:
        """Which of several texts is kept does not depend on the order of the objects."""
        self.notes[policy, subject] = min(text, self.notes.get((policy, subject), text))

    def user(self) -> Object:
        """Raises EvaluationError if that is not known."""
        return self.objects.user() if self.has_user else {"username": "", "uid": "", "groups": [], "extra": {}}

    def review_access(self, spec: Object) -> Object:
        return self.objects.review_access(spec) if self.has_user or "user" in spec else {"allowed": False}
