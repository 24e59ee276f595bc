"""Changes as plain lines for a terminal."""

from __future__ import annotations

import json
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from ..base.lines import abridged
from .changes import MOST_FIELDS, FieldChange, ObjectChange, State
from .distinct_changes import DistinctChange, count_by_action
from .text import clipped, some, visible

_CHANGES_SHOWN = 50
_LINES_OF_A_CHANGE = 12
_VALUE_LENGTH = 120
_PAST_TENSE = {"create": "created", "update": "updated", "recreate": "recreated", "delete": "deleted"}


def change_lines(changes: Sequence[DistinctChange], clusters: Collection[str] = (), *, whole: bool) -> list[str]:
    """`clusters` are the whole fleet. Unless it is to be `whole`, it cuts long lists and values."""
    others = [change for change in changes if not change.needs_attention]
    cut = set() if whole else set(others[_CHANGES_SHOWN:])
    lines: list[str] = []
    for change in changes:
        if change not in cut:
            lines += map(visible, headings(change, clusters, whole=whole))
            lines += [f"    {line}" for line in detail_lines(change, whole=whole)]
    if cut:
        lines.append(f"... and {len(cut)} more creations and updates; --diff shows them all")
    return lines


def tally_of(changes: Sequence[DistinctChange]) -> str:
    """Such as `1 deletion, 20 updates, 0 creations`."""
    counts = count_by_action(changes)
    nouns = {"delete": "deletion", "recreate": "recreation", "update": "update", "create": "creation"}
    shown = (action for action, count in counts.items() if count or action != "recreate")
    return ", ".join(f"{counts[action]} {nouns[action]}{'' if counts[action] == 1 else 's'}" for action in shown)


def headings(change: DistinctChange, clusters: Collection[str], *, whole: bool = False) -> Iterator[str]:
    """A line for each thing that has become of it."""
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for cluster, state, made in change.clusters:
        names[_sentence(made, state)][cluster] = None
    for sentence, named in names.items():
        where = places(named, clusters, whole=whole or change.needs_attention)
        yield f"{sentence} (on {where})" if len(clusters) > 1 else sentence


def places(names: Collection[str], everywhere: Collection[str], *, whole: bool = False) -> str:
    others = set(everywhere).difference(names)
    listed = (lambda some_names: ", ".join(sorted(some_names))) if whole else some
    if len(names) <= 2 or len(names) <= len(others):
        return listed(names)
    return f"{len(names)} clusters: all but {listed(others)}" if others else f"all {len(names)} clusters"


def detail_lines(change: DistinctChange, *, whole: bool) -> list[str]:
    """Of a creation, only what sets it apart from the usual one, unless it is to be `whole`."""
    fields = list(change.differing)
    if whole or change.action != "create":
        differing = {field.path for field in change.differing}
        fields += [field for field in change.fields if field.path not in differing]
    lines = [f"Check this: {doubt}." for doubt in dict.fromkeys(one.doubt for _, _, one in change.clusters) if doubt]
    if change.lacking:
        lines.append(f"unlike the above, without {some(change.lacking)}")
    length = sys.maxsize if whole else _VALUE_LENGTH
    lines += [line for field in fields for line in field_lines(field, length)]
    if len(change.fields) >= MOST_FIELDS and lines:
        lines.append(f"... and perhaps more, since only {MOST_FIELDS} fields are kept")
    if change.action == "update" and not change.fields:
        lines.append("no value that the manifest gives changes, as when only its field managers do")
    lines = [visible(line).replace("\n", "\\n") for line in lines]
    return lines if whole else abridged(lines, _LINES_OF_A_CHANGE, "lines")


def field_lines(field: FieldChange, length: int = _VALUE_LENGTH) -> list[str]:
    if field.diff:
        return [f"~ {field.path}:", *(f"    {clipped(line, length)}" for line in field.diff.split("\n"))]
    if field.old is None:
        return [f"+ {field.path}: {_text(field.new, length)}"]
    if field.new is None:
        return [f"- {field.path}: {_text(field.old, length)}"]
    old, new = _from_the_difference(_text(field.old, sys.maxsize), _text(field.new, sys.maxsize), length)
    return [f"~ {field.path}: {clipped(old, length)} -> {clipped(new, length)}"]


def _from_the_difference(old: str, new: str, length: int) -> tuple[str, str]:
    """Two long values that start alike would be cut to the same text."""
    differences = (at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    start = next(differences, 0) - length // 3
    if start <= len("...") or max(len(old), len(new)) <= length:
        return old, new
    return f"...{old[start:]}", f"...{new[start:]}"


def _text(value: Any, length: int) -> str:
    return clipped(json.dumps(value, ensure_ascii=False), length)


def _sentence(change: ObjectChange, state: State) -> str:
    if state == "planned":
        return f"would {change.action} {change.resource}"
    if state == "refused":
        return f"refused to {change.action} {change.resource}"
    certainty = {True: "", False: "not ", None: "perhaps "}[change.written]
    sentence = f"{certainty}{_PAST_TENSE[change.action]} {change.resource}"
    if change.rolled_back:
        return f"{sentence}, and rolled back" + (f", but {change.left}" if change.left else "")
    return f"{sentence}, and left: {change.left}" if change.left else sentence
