"""Remembers what came out of Ansible Vault, so that `masking` can hide it.

This lasts as long as the process, which is one task. Fields are remembered as well as values, because a diff also
shows the value that a field had before.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from ..base.data import Object
from ..base.objects import Identity
from .field_record import RECORD_PATH, recorded_fields
from .fields import ANY, WHOLE, FieldPath, FieldSet, Leaf, in_any_entry, leaves
from .guesses import is_a_name, is_a_token, is_common_word, is_credential, is_ordinary, is_trifle
from .known import KnownSecrets
from .spellings import SHORT, SecretFinder

NEVER_HIDDEN = frozenset([("apiVersion",), ("kind",), ("metadata", "name"), ("metadata", "namespace"), RECORD_PATH])

_JINJA = re.compile(r"\{[{%].*?[%}]\}", re.DOTALL)

_known = KnownSecrets()
values = _known.values
"""They are secret wherever they turn up, except the common words among them."""
words = _known.words
"""They look ordinary, so names and labels may show them. So may messages, unless they are among the values too."""


class _Marks(NamedTuple):
    hidden: dict[FieldPath, bool]
    """For each field that is to be hidden, whether Vault is the reason."""
    given: set[FieldPath]
    """All the fields that the source gives the object."""


_fields: dict[tuple[str, ...], _Marks] = {}


def remember(variables: Any) -> None:
    """Vaulted variables, which may be harmless: people encrypt a whole file for the sake of one password."""
    # In a table of tokens, the keys are the secrets.
    values.update(filter(is_a_token, _keys_of_values(variables)))
    for leaf in leaves(variables):
        if is_credential(leaf) or not is_ordinary(leaf.text):
            remember_secret(leaf.text)
        elif not is_trifle(leaf.text):
            words.add(leaf.text)
        # A variable may itself be a template.
        literals = _JINJA.split(leaf.text) if _JINJA.search(leaf.text) else ()
        values.update(one for one in literals if len(one) > SHORT and not is_ordinary(one))


def _keys_of_values(value: Any, above: tuple[str, ...] = ()) -> Iterator[str]:
    if isinstance(value, dict):
        for key, entry in value.items():
            yield from _keys_of_values(entry, (*above, str(key)))
    elif isinstance(value, list):
        for entry in value:
            yield from _keys_of_values(entry, above)
    elif value is not None:
        yield from above


def remember_secret(text: str) -> None:
    values.add(text)
    if is_common_word(text):
        words.add(text)


def knows_anything() -> bool:
    return bool(values or words or _fields)


def common_values() -> set[str]:
    """Passwords such as `postgres`. To hide them from what does not use them would give them away."""
    return set(_known.common_values.index().secrets)


def keep_to(arguments: Any) -> Object:
    """Forgets the ordinary values that a task's arguments do not hold, and gives all that they do hold."""
    text = "\n".join(leaf.text for leaf in leaves(arguments)) if values or words else ""
    used = finder(with_words=True).found_in(text)
    for unused in filter(is_ordinary, values - used):
        values.discard(unused)
    for unused in words - used:
        words.discard(unused)
    return {"values": sorted(values & used), "words": sorted(words)} if used else {}


def take_over(kept: Object) -> None:
    """What `keep_to` has given in another process."""
    values.update(kept.get("values", ()))
    words.update(kept.get("words", ()))


def finder(*, with_words: bool = False) -> SecretFinder:
    others = _known.all_words if with_words else _known.common_values
    return SecretFinder((), _known.uncommon_values.index(), others.index())


def finder_of_uncommon(*more: str) -> SecretFinder:
    index = _known.uncommon_values.index()
    return SecretFinder(set(more) - index.secrets, index)


def _holding_known() -> Callable[[Leaf], bool]:
    return _holding(finder_of_uncommon(), SecretFinder((), _known.all_words.index()))


def _holding(of_values: SecretFinder, of_words: SecretFinder) -> Callable[[Leaf], bool]:
    """A test of whether a field holds one of the values, or one of the words in a place for a secret."""

    def holds(leaf: Leaf) -> bool:
        if of_values and of_values.finds(leaf.text):
            return True
        return bool(of_words) and isinstance(leaf.value, str) and of_words.finds(leaf.value) and not is_a_name(leaf)

    return holds


def fields_of(body: Object) -> set[FieldPath]:
    """Those that this task has marked in any version of the object, and those that the object itself has on record."""
    return recorded_fields(body).union(_marks(body).hidden)


def revision(body: Object) -> tuple[int, ...]:
    """It changes whenever more of the object may have to be hidden."""
    return len(values.history), len(words.history), len(_marks(body).hidden)


def hiding(body: Object, previous: Object | None = None) -> Callable[[Leaf], bool]:
    """A test of whether Vault is a reason to hide a field of the object."""
    marks, holds = _marks(body), _holding_known()
    if not (paths := (fields_of(body) | recorded_fields(previous)) - {WHOLE}):
        return holds
    # A list's entry that the source lacks may be a vaulted one under its earlier name.
    fields, renamed = FieldSet(paths), FieldSet(map(in_any_entry, marks.hidden.keys() - {WHOLE}))
    return lambda leaf: fields.covers(leaf) or (leaf.path not in marks.given and renamed.covers(leaf)) or holds(leaf)


def fields_to_record(body: Object) -> set[FieldPath]:
    """A key or an entry's name may itself be a secret, so it is not spelled out."""
    marked = [path for path, is_vaulted in _marks(body).hidden.items() if is_vaulted]
    present = {WHOLE, *(leaf.path for leaf in leaves(body))} if marked else set()
    finds = finder_of_uncommon().finds
    return {tuple(ANY if finds(step) else step for step in path) for path in marked if path in present}


def mark_whole(body: Object) -> None:
    _note(body, [WHOLE], is_vaulted=True)


def mark_known(body: Object) -> None:
    """Marks the fields that hold one of the values or words."""
    if values or words:
        _note(body, [leaf.path for leaf in filter(_holding_known(), leaves(body))], is_vaulted=True)


def mark(bodies: Iterable[Object], secrets: Iterable[str], *, are_vaulted: bool = True) -> None:
    """Marks the fields that hold one of these secrets, which concern no other objects."""
    if given := frozenset(secrets):
        common = frozenset(filter(is_common_word, given))
        holds = _holding(_finder(given - common), _finder(common))
        for body in bodies:
            _note(body, [leaf.path for leaf in filter(holds, leaves(body))], is_vaulted=are_vaulted)


def carry_over(before: Object, after: Object) -> None:
    """For an object that may have got another name."""
    hidden = _marks(before).hidden
    for is_vaulted in (True, False):
        _note(after, [path for path in hidden if hidden[path] == is_vaulted], is_vaulted=is_vaulted)


def texts_in_fields(body: Object) -> Iterator[str]:
    if paths := fields_of(body) - {WHOLE}:
        yield from (leaf.text for leaf in filter(FieldSet(paths).covers, leaves(body)))


def _note(body: Object, paths: Iterable[FieldPath], *, is_vaulted: bool) -> None:
    if secret := set(paths) - NEVER_HIDDEN:
        hidden, given = _fields.setdefault(_key(body), _Marks({}, set()))
        hidden.update({path: is_vaulted or hidden.get(path, False) for path in secret})
        given.update(leaf.path for leaf in leaves(body))


def _marks(body: Object) -> _Marks:
    return (_fields.get(_key(body)) if _fields else None) or _Marks({}, set())


@lru_cache(maxsize=8)
def _finder(secrets: frozenset[str]) -> SecretFinder:
    return SecretFinder(secrets)


def _key(body: Object) -> tuple[str, ...]:
    """Without the namespace, which an object may get later."""
    identity = Identity.of(body)
    return *identity.group_kind, identity.name
