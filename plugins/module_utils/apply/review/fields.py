"""The fields in which an object changes, with values that are fit to show."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from ...base.data import Object
from ...base.pointers import pointer
from ...kube.field_details import item_key
from ...report.changes import GENERATED, FieldChange
from ...secrets.concealment import concealed
from ...secrets.masking import HIDDEN, HIDDEN_CHANGED
from ..ownership.differences import is_equal
from ..ownership.live_fields import Field, Owners
from ..ownership.managers import Manager

Words = tuple[str, ...]
"""A path in which a list's item goes by its key, such as `[name=web]`."""

_LONGEST_VALUE = 20_000
_CONTEXT_LINES = 2
_SCHEMA = "openAPIV3Schema"


class Side(NamedTuple):
    """A value before or after the change, beside its masked copy."""

    field: Field
    shown: Any

    @classmethod
    def of(cls, body: Object | None, shown: Object | None, manifest: Object | None = None) -> Side:
        return cls(Field.root(body, manifest), shown) if body else _ABSENT

    @property
    def value(self) -> Any:
        return self.field.live

    def fit_to_show(self, words: Words) -> Any:
        return None if self.value is None else concealed(words, self.shown)

    def entry(self, name: str) -> Side:
        return Side(
            self.field.entry(name), self.shown.get(name, HIDDEN) if isinstance(self.shown, dict) else self.shown
        )

    def items(self) -> list[Side]:
        parts = list(self.field.parts())
        shown = self.shown if isinstance(self.shown, list) else [self.shown] * len(parts)
        return [Side(*pair) for pair in zip(parts, shown, strict=True)]


_ABSENT = Side(Field(None, None, Owners()), None)


class ChangedField(NamedTuple):
    shown: FieldChange
    values: tuple[Any, Any]
    """The old and the new one, unmasked."""
    is_secret: bool = False
    is_generated: bool = False
    is_a_controllers: bool = False
    """Whether a controller has written the old value."""

    @property
    def content(self) -> list[Any]:
        return [self.shown.path, *self.values]


class FieldDiff:
    def __init__(
        self, generated: Collection[tuple[str, str]], controllers: set[Manager], *, has_defaults: bool
    ) -> None:
        """`generated` has the key and the JSON of each value that a chart generates.

        Unless the new side `has_defaults`, a field that nobody owns is not taken for removed.
        """
        self._generated, self._controllers, self._has_defaults = generated, controllers, has_defaults
        self._has_owners = False

    def between(self, old: Side, new: Side) -> list[ChangedField]:
        self._has_owners = bool(new.field.managers)
        return list(self._in_entries((), old, new))

    def _in(self, words: Words, old: Side, new: Side) -> Iterator[ChangedField]:
        if is_equal(old.value, new.value) or self._is_left_to_the_cluster(old, new):
            return
        values = [one for one in (old.value, new.value) if one is not None]
        is_whole_schema = words[-1] == _SCHEMA and len(values) == 1
        if old.value and new.value in ({}, []) and (self._has_defaults or old.field.managers):
            # An empty selector or rule matches everything, so it must not read as one that is removed.
            yield self._whole(words, old, new)
        elif all(isinstance(one, dict) for one in values) and any(values) and not is_whole_schema:
            changed = list(self._in_entries(words, old, new))
            # Such as `emptyDir: {}`, to which the server has added a default.
            is_bare = not changed and old.value is None and new.field.wanted == {}
            yield from [self._whole(words, old, Side(new.field._replace(live={}), {}))] if is_bare else changed
        elif all(isinstance(one, list) and all(isinstance(item, dict) for item in one) for one in values) and any(
            values
        ):
            yield from self._in_items(words, old, new)
        elif new.value is not None or self._has_defaults or old.field.managers:
            yield self._whole(words, old, new)

    def _is_left_to_the_cluster(self, old: Side, new: Side) -> bool:
        """Defaults, allocated ports and what webhooks add have no owner, and may be new in every dry run."""
        is_ours = new.field.managers or new.field.wanted is not None or old.field.managers
        return self._has_owners and new.value is not None and not is_ours

    def _in_entries(self, words: Words, old: Side, new: Side) -> Iterator[ChangedField]:
        for name in sorted({*(old.value or ()), *(new.value or ())}):
            yield from self._in((*words, name), old.entry(name), new.entry(name))

    def _in_items(self, words: Words, old: Side, new: Side) -> Iterator[ChangedField]:
        before, after = _by_key(old.items()), _by_key(new.items())
        if before is None or after is None:
            yield from self._by_position(words, old.items(), new.items())
            return
        after = {
            key: item for key, item in after.items() if key in before or not self._is_left_to_the_cluster(_ABSENT, item)
        }
        for key in before | after:
            yield from self._in((*words, key), before.get(key, _ABSENT), after.get(key, _ABSENT))
        if list(after) != [key for key in before | after if key in after]:
            order = FieldChange(pointer(*words), list(before), list(after))
            yield ChangedField(order, (order.old, order.new))

    def _by_position(self, words: Words, before: list[Side], after: list[Side]) -> Iterator[ChangedField]:
        """An item that is put in or taken out does not make those after it differ."""
        count = sum(not self._is_left_to_the_cluster(_ABSENT, item) for item in after)
        if before and count and len(before) not in (count, len(after)):
            # It tells a new item from a new field of an item.
            counts = FieldChange(pointer(*words), f"({len(before)} in the list)", f"({count} in the list)")
            yield ChangedField(counts, (counts.old, counts.new), is_a_controllers=self._is_a_controllers(before[-1]))
        old_texts, new_texts = ([json.dumps(item.value, sort_keys=True) for item in items] for items in (before, after))
        for sort, start, end, new_start, new_end in SequenceMatcher(None, old_texts, new_texts).get_opcodes():
            for offset in range(0 if sort == "equal" else max(end - start, new_end - new_start)):
                old = before[start + offset] if start + offset < end else _ABSENT
                new = after[new_start + offset] if new_start + offset < new_end else _ABSENT
                position = start + offset if new is _ABSENT else new_start + offset
                yield from self._in((*words, str(position)), old, new)

    def _whole(self, words: Words, old: Side, new: Side) -> ChangedField:
        path = pointer(*words)
        before, after = old.fit_to_show(words), new.fit_to_show(words)
        is_secret = (before, after) != (old.value, new.value)
        if _are_texts_of_lines(old.value, new.value, before, after):
            shown = FieldChange(path, diff=line_diff(old.value, new.value, (before, after)), exact=False)
        elif words[-1] == _SCHEMA:
            shown = FieldChange(path, before and "(a schema)", after and "(a schema)", exact=False)
            is_secret = False
        else:
            after = _marking_changed((old.value, new.value), before, after)
            cut = _cut(before), _cut(after)
            shown = FieldChange(path, *cut, exact=cut == (old.value, new.value))
        items = new.value if isinstance(new.value, list) else [new.value]
        are_generated = [bool(self._generated) and (words[-1], json.dumps(one)) in self._generated for one in items]
        # Where it takes another value's place, the fixed text around a generated part may be what has changed.
        if any(are_generated) and old.value is None:
            shown = FieldChange(path, new=_marking_generated(after, are_generated))
        return ChangedField(shown, (old.value, new.value), is_secret, any(are_generated), self._is_a_controllers(old))

    def _is_a_controllers(self, old: Side) -> bool:
        return bool(old.field.managers) and old.field.managers <= self._controllers


def _marking_changed(values: tuple[Any, Any], before: Any, after: Any) -> Any:
    """`after`, with a mark wherever only what is hidden has changed."""
    if all(isinstance(one, list) and len(one) == len(values[0]) for one in (*values, before, after)):
        return list(map(_marking_changed, zip(*values, strict=True), before, after))
    if isinstance(after, str) and after == before and values[0] != values[1]:
        return after.replace(HIDDEN, HIDDEN_CHANGED)
    return after


def _marking_generated(shown: Any, are_generated: list[bool]) -> Any:
    if not isinstance(shown, list):
        return GENERATED
    return _cut([GENERATED if is_generated else one for one, is_generated in zip(shown, are_generated, strict=True)])


def _by_key(items: list[Side]) -> dict[str, Side] | None:
    """None unless each item has a key of its own, which is not hidden."""
    keyed = {}
    for item in items:
        field, key = item_key(item.value)
        if key is None or item_key(item.shown) != (field, key):
            return None
        keyed[f"[{''.join(field)}={key}]"] = item
    return keyed if len(keyed) == len(items) else None


def _are_texts_of_lines(old: Any, new: Any, before: Any, after: Any) -> bool:
    """And whether each of their lines has one to show."""
    if not all(isinstance(one, str) for one in (old, new, before, after)):
        return False
    return "\n" in old + new and (old.count("\n"), new.count("\n")) == (before.count("\n"), after.count("\n"))


def line_diff(old: str, new: str, shown: tuple[str, str] | None = None) -> str:
    """The real texts decide which lines differ, so that a line whose value is hidden is seen to change."""
    shown_before, shown_after = (text.split("\n") for text in shown or (old, new))
    lines = []
    for group in SequenceMatcher(None, old.split("\n"), new.split("\n")).get_grouped_opcodes(_CONTEXT_LINES):
        lines.append(f"@@ line {group[0][3] + 1}")
        for sort, start, end, new_start, new_end in group:
            if sort != "equal":
                lines += [f"-{line}" for line in shown_before[start:end]]
            lines += [f"{' ' if sort == 'equal' else '+'}{line}" for line in shown_after[new_start:new_end]]
    return str(_cut("\n".join(lines)))


def _cut(value: Any) -> Any:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if len(text) <= _LONGEST_VALUE:
        return value
    return f"{text[:_LONGEST_VALUE]} ... and {len(text) - _LONGEST_VALUE} more characters"
