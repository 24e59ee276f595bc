"""What a file denies stays denied, whatever has been recorded."""

from __future__ import annotations

from collections.abc import Iterable
from copy import deepcopy
from typing import NamedTuple

from ....base.data import Object, dig
from .globs import covers
from .merge import BOTH, READ, WRITE, only_allows, syscalls_of

_SWITCHES = (("allowRaw",), ("allowedProtocols", "allowTcp"), ("allowedProtocols", "allowUdp"))
_ACCESS = {READ: {"read"}, WRITE: {"write"}, BOTH: {"read", "write"}}
_DENIED_BY = {READ: "write", WRITE: "read"}
"""The operator writes a deny rule for these paths, which no other entry lifts."""


class Sifted(NamedTuple):
    spec: Object
    """What may be merged."""
    syscalls: list[str]
    access: list[str]
    """These two are withheld."""


def sifted(recorded: Object, own: Object, bases: Iterable[Object]) -> Sifted:
    """A rule that does anything but allow a syscall outright has decided on it, in a base too."""
    decided = {name for spec in (own, *bases) for name in syscalls_of(spec) - _allowed(spec)} - _allowed(own)
    spec, access = deepcopy(recorded), []
    for rule in spec.get("syscalls") or ():
        rule["names"] = [name for name in rule.get("names") or () if name not in decided]
    for steps in _SWITCHES:
        if dig(own, "abstract", "network", *steps) is False and dig(recorded, "abstract", "network", *steps):
            access.append(steps[-1])
    ruled, filesystem = dig(own, "abstract", "filesystem") or {}, dig(spec, "abstract", "filesystem") or {}
    for name in filesystem.keys() & _ACCESS:
        lists = {path: {one for one in _ACCESS if covers(ruled.get(one), path)} for path in filesystem[name] or ()}
        for path, found in lists.items():
            access += (f"{verb} {path}" for verb in _ACCESS[name].intersection(map(_DENIED_BY.get, found)))
        new = [path for path, found in lists.items() if not found]
        # Such a glob would bring a deny rule for paths that the file has opened.
        opened = [path for other in _ACCESS if other != name for path in ruled.get(other) or ()]
        closing = [glob for glob in new if name in _DENIED_BY and any(covers([glob], path) for path in opened)]
        access += (f"{verb} {glob}" for glob in closing for verb in _ACCESS[name])
        filesystem[name] = [path for path in new if path not in closing]
    return Sifted(spec, sorted(_allowed(recorded) & decided), sorted(set(access)))


def with_denials_of(merged: Object, recorded: Object, new: Sifted) -> Sifted:
    """One replica's glob may bring a deny rule for a path that another replica has used."""
    return new._replace(access=sorted({*new.access, *sifted(recorded, merged, ()).access}))


def _allowed(spec: Object) -> set[str]:
    return syscalls_of({"syscalls": list(filter(only_allows, spec.get("syscalls") or ()))})
