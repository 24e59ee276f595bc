"""What an apply changes, as results and reports store it."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any, Literal, NamedTuple

from ..base.data import Object
from ..base.objects import Identity
from ..base.validation import anything, boolean, integer, list_of, one_of, record, string
from .stored import IDENTITY

State = Literal["planned", "refused", "written", "not written", "perhaps written", "rolled back", "left"]

VERSION = 1
ACTIONS = ("delete", "recreate", "update", "create")
"""Those that destroy something come first."""
GENERATED = "(generated)"
"""Stands for a value that a chart makes anew in every rendering."""
MOST_FIELDS = 2000
"""An object's further fields are not stored."""

MACHINE_CHANGES = "machine_changes"
"""Where a result has the changes to a server's files, beside the `changes` to objects."""

_LISTS = ("generated", "value_digests", "generated_lines")

CHANGE_SET_VERSION = integer(range(1, VERSION + 1))
FIELDS = list_of(
    record({"path": string, "old": anything, "new": anything, "diff": string, "exact": boolean}, ["path"], closed=False)
)
CHANGE = record(
    {
        "action": one_of(*ACTIONS),
        "resource": IDENTITY,
        "fields": FIELDS,
        **dict.fromkeys(["generated", "value_digests"], list_of(string)),
        "generated_lines": list_of(integer()),
        **dict.fromkeys(["written", "rolled_back", "as_written"], boolean),
        **dict.fromkeys(["left", "doubt", "uid", "digest", "lines_digest"], string),
    },
    required=["action", "resource"],
    closed=False,
)


class FieldChange(NamedTuple):
    path: str
    old: Any = None
    new: Any = None
    """Like `old`, None if the field is absent."""
    diff: str = ""
    """For a text of several lines, in place of the two values."""
    exact: bool = True
    """False if a part of a value is hidden or cut."""

    @classmethod
    def from_dict(cls, written: Object) -> FieldChange:
        return cls(**{name: written[name] for name in cls._fields if written.get(name) is not None})

    def as_dict(self) -> Object:
        values = {"diff": self.diff} if self.diff else {"old": self.old, "new": self.new}
        return {"path": self.path, **values, **({} if self.exact else {"exact": False})}


@dataclass(frozen=True)
class ObjectChange:
    action: str
    resource: Identity
    fields: tuple[FieldChange, ...] = ()
    written: bool | None = False
    """None if a write was sent and its outcome is unknown."""
    rolled_back: bool = False
    left: str = ""
    """Why a rollback did not undo the write, or not all of it."""
    doubt: str = ""
    """Why an object that is pruned may be missing from the source by accident."""
    as_written: bool = False
    """The server could not dry-run it yet, so the fields are those in which the manifest differs."""
    uid: str = ""
    """Of the live object, if that is deleted."""
    generated: tuple[str, ...] = ()
    """The paths in the manifest whose values a chart generates."""
    digest: str = ""
    """Of the manifest."""
    value_digests: tuple[str, ...] = ()
    """One for each field whose values are not given exactly."""
    lines_digest: str = ""
    """Of the fixed lines in the generated fields."""
    generated_lines: tuple[int, ...] = ()
    """The positions of their other lines."""

    @property
    def destroys(self) -> bool:
        return self.action in ("delete", "recreate")

    def state(self, *, check_mode: bool, passed: bool) -> State:
        if check_mode:
            return "planned" if passed else "refused"
        if self.rolled_back:
            return "rolled back"
        if self.left:
            return "left"
        if self.written is None:
            return "perhaps written"
        return "written" if self.written else "not written"

    @classmethod
    def from_dict(cls, written: Object) -> ObjectChange:
        known: Object = {one.name: written[one.name] for one in fields(cls) if written.get(one.name) is not None}
        known["resource"], known["written"] = Identity.from_dict(written["resource"]), written.get("written")
        known["fields"] = tuple(map(FieldChange.from_dict, known.get("fields", ())))
        known |= {name: tuple(known.get(name, ())) for name in _LISTS}
        return cls(**known)

    def as_dict(self) -> Object:
        optional = {name: getattr(self, name) for name in ("doubt", "as_written", "uid", "digest", "lines_digest")}
        optional |= {name: list(getattr(self, name)) for name in _LISTS}
        return {
            "action": self.action,
            "resource": self.resource.as_dict(),
            "written": self.written,
            **({"rolled_back": self.rolled_back, "left": self.left or None} if self.rolled_back or self.left else {}),
            "fields": [field.as_dict() for field in self.fields],
            **{name: value for name, value in optional.items() if value},
        }
