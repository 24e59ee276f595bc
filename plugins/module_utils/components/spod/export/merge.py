"""Merges recorded profiles with each other, and into one that people have worked on."""

from __future__ import annotations

from typing import Any

from ....base.data import Object, dig
from .globs import covers

_ALLOW = "SCMP_ACT_ALLOW"
READ, WRITE, BOTH = "readOnlyPaths", "writeOnlyPaths", "readWritePaths"


def merged_spec(own: Object, recorded: Object) -> Object:
    """What `own` has decided stands: its switches, its parents, and each syscall that it has a rule for."""
    apart = ("syscalls", "inherit") if own.get("inherit") else ("syscalls",)
    spec: Object = _union(own, {name: value for name, value in recorded.items() if name not in apart})
    if rules := _with_rules(own.get("syscalls") or [], recorded.get("syscalls") or []):
        spec["syscalls"] = rules
    return spec


def joined_spec(one: Object, other: Object) -> Object:
    """Of two recordings. It does not depend on their order."""
    spec = merged_spec(one, other)
    if filesystem := dig(spec, "abstract", "filesystem"):
        spec["abstract"] = {**spec["abstract"], "filesystem": _with_paths_settled(filesystem)}
    return spec


def syscalls_of(spec: Object) -> set[str]:
    return {name for rule in spec.get("syscalls") or () for name in rule.get("names") or ()}


def only_allows(rule: Object) -> bool:
    return rule.get("action") == _ALLOW and not rule.get("args")


def _with_rules(own: list[Object], recorded: list[Object]) -> list[Object]:
    rules, decided = list(own), syscalls_of({"syscalls": own})
    for rule in recorded:
        names = sorted(set(rule.get("names") or ()) - decided)
        at = next((at for at, one in enumerate(rules) if only_allows(one) and only_allows(rule)), None)
        if names and at is None:
            rules.append(_union({}, {**rule, "names": names}))
        elif names and at is not None:
            rules[at] = {**rules[at], "names": _union(rules[at]["names"], names)}
    return rules


def _with_paths_settled(filesystem: Object) -> Object:
    """The operator denies writing to a read-only path, and reading a write-only one, whatever else lists it."""
    read, write = (set(filesystem.get(name) or ()) for name in (READ, WRITE))
    settled: Object = _union(filesystem, {BOTH: sorted(read & write)})
    for name in (READ, WRITE):
        if kept := [path for path in settled.get(name) or () if not covers(settled.get(BOTH), path)]:
            settled[name] = kept
        else:
            settled.pop(name, None)
    return settled


def _union(own: Any, new: Any) -> Any:
    """What is sorted stays sorted. Otherwise the new entries follow the old ones."""
    if isinstance(new, dict) and isinstance(own, dict | None):
        own = own or {}
        keys = _union(list(own), [key for key, value in new.items() if not _is_empty(value)])
        return {key: _union(own.get(key), new.get(key)) for key in keys}
    if isinstance(new, list) and isinstance(own, list | None):
        own = own or []
        if not all(isinstance(item, str) for item in (*own, *new)):
            return [*own, *(item for item in new if item not in own)]
        joined = [*own, *sorted(set(new) - set(own))]
        return sorted(joined) if own == sorted(own) else joined
    return new if own is None else own


def _is_empty(value: Any) -> bool:
    return all(map(_is_empty, value.values())) if isinstance(value, dict) else value in (None, [])
