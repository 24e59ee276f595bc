"""What a caller asks of the gate."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields

from ...cluster.store import NAMESPACE_NAME
from ...core.data import Object
from ...core.errors import refuse
from ...core.schema import list_of, matching, one_of, then, word
from ..changes.ignore import IgnoreFields
from .change_set import ChangeSet
from .storage import PROTECTED_KINDS

_LONGEST_SECONDS = 86400
_SET_NAME = matching(
    r"(?=.{1,200}$)[a-z0-9](?:[-a-z0-9]*[a-z0-9])?(?:\.[a-z0-9](?:[-a-z0-9]*[a-z0-9])?)*",
    "must be a lower-case DNS name of at most 200 characters",
)


@dataclass(frozen=True)
class BatchOptions:
    """For a caller whose batch is a whole source: what is not in it has been taken out on purpose."""

    apply_set: str = ""
    apply_set_namespace: str = "kube-system"
    lease_timeout: float = 120
    prune: bool = False
    prune_kinds: Sequence[str] = ()
    allow_empty: bool = False
    wait: bool = False
    wait_timeout: float = 300

    @classmethod
    def of(cls, params: Object) -> BatchOptions:
        options = cls(**{one.name: params[one.name] for one in fields(cls) if params.get(one.name) not in (None, "")})
        refuse(options._problems())
        return options

    def _problems(self) -> Iterator[str]:
        if self.apply_set:
            yield from _SET_NAME(self.apply_set, "apply_set")
        elif self.prune:
            yield "prune: needs apply_set, whose record says what may be deleted"
        yield from then(word, NAMESPACE_NAME)(self.apply_set_namespace, "apply_set_namespace")
        yield from list_of(one_of(*PROTECTED_KINDS))(list(self.prune_kinds), "prune_kinds")
        for name in ("lease_timeout", "wait_timeout"):
            if not 0 <= getattr(self, name) <= _LONGEST_SECONDS:
                yield f"{name}: must be between 0 and {_LONGEST_SECONDS} seconds"


@dataclass(frozen=True)
class GateOptions:
    deleting: bool = False
    check_mode: bool = False
    force_conflicts: bool = False
    field_manager: str = "bulwark"
    namespace: str = "default"
    accept_profile_loss: bool = False
    rolls_back: bool = False
    record: Callable[[ChangeSet], None] = lambda change_set: None
    """Keeps what may have been written, for a run that gets no further. It is called before the writes, and after."""
    tell_progress: Callable[[str], None] = lambda line: None
    adopt: bool = False
    exclusive: bool = False
    recreate: bool = False
    create_namespaces: bool = False
    ignore_fields: IgnoreFields = field(default_factory=IgnoreFields)
    batch: BatchOptions = field(default_factory=BatchOptions)

    @classmethod
    def of(
        cls,
        params: Object,
        *,
        deleting: bool,
        check_mode: bool,
        record: Callable[[ChangeSet], None] = record,
        tell_progress: Callable[[str], None] = tell_progress,
    ) -> GateOptions:
        """A module without `apply_set` has no batch options, and may have a `wait` of its own."""
        return cls(
            deleting,
            check_mode,
            params["force_conflicts"],
            params["field_manager"],
            params["namespace"] or cls.namespace,
            params["accept_profile_loss"],
            params["on_failure"] == "rollback",
            record,
            tell_progress,
            bool(params.get("adopt")),
            bool(params.get("exclusive")),
            bool(params.get("recreate")),
            bool(params.get("create_namespaces")),
            IgnoreFields.of(params.get("ignore_fields")),
            BatchOptions.of(params if "apply_set" in params else {}),
        )
