"""Merges recorded profiles into the user's files, and keeps all else that those hold."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ....base.data import Object, dig
from ....base.errors import BulwarkError, InputError, refuse
from ....base.objects import Identity
from ....base.replace_file import replace_file
from ....manifests.exclude import Exclude
from ....manifests.file_content import described
from ....manifests.reader import file_manifests, joined, searched
from ....manifests.writer import to_yaml
from ....policy.fixing.draft import Draft, NotEditableError
from ....secrets.masking import masked
from ..rules.profiles import checked_profiles
from .denials import Sifted, sifted, with_denials_of
from .extension import extended
from .merge import merged_spec, syscalls_of

_YAML = (".yaml", ".yml")


class Exported(NamedTuple):
    file: str
    recorded: Sifted
    before: Object | None
    after: Object
    unread_base: str = ""

    def as_dict(self) -> Object:
        own, identity = dig(self.before, "spec") or {}, Identity.of(self.after)
        return {
            "kind": identity.kind,
            "name": identity.name,
            "file": self.file,
            "changed": self.before != self.after,
            "new_syscalls": sorted(syscalls_of(self.after["spec"]) - syscalls_of(own)),
            "withheld_syscalls": self.recorded.syscalls,
            "withheld_access": self.recorded.access,
        }

    def diff(self) -> dict[str, str]:
        """Of this profile alone, with a name on each line however the file lays them out."""
        header = f"{self.file}: {Identity.of(self.after)}"
        before, after = (to_yaml([masked(body)]) if body else "" for body in (self.before, self.after))
        return {"before_header": header, "after_header": header, "before": before, "after": after}


@contextmanager
def taking_turns(dest: str, root: Path) -> Iterator[None]:
    """The clusters of a play export side by side, and each must read what the others have written."""
    path = (root / dest).resolve()
    folder = path.parent if _is_one_file(dest, root) else path
    try:
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise BulwarkError(f"dest: cannot write {dest}: {error.strerror}") from None
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


class ProfileFiles:
    """Nothing is written until every profile has been merged."""

    def __init__(self, dest: str, root: Path) -> None:
        self._dest, self._root = dest, root
        self._drafts: dict[str, Draft] = {}
        problems: list[str] = []
        paths = [dest] if (root / dest).exists() else []
        files = joined(searched(paths, root, Exclude(), problems, empty=[]).values(), root).files
        self._held = [(file, one.identity) for file in files for one in file_manifests(file, root, problems)]
        refuse(problems)

    def merge(self, recorded: Object) -> Exported:
        identity = Identity.of(recorded)
        holders = [(file, one) for file, one in self._held if _is_same(one, identity)]
        if len(holders) > 1:
            raise InputError(f"{identity} is given more than once, in {', '.join(file for file, _ in holders)}")
        file = holders[0][0] if holders else self._file_for(identity)
        try:
            return self._extend(file, holders[0][1], recorded) if holders else self._append(file, recorded)
        except NotEditableError as error:
            raise InputError(f"{file}: {identity} cannot be merged into it: {error}") from None
        except OSError as error:
            raise InputError(described(error, file)) from None

    def write(self) -> None:
        for draft in self._drafts.values():
            replace_file(self._root / draft.name, draft.data)

    def _file_for(self, identity: Identity) -> str:
        return self._dest if _is_one_file(self._dest, self._root) else str(Path(self._dest, f"{identity.name}.yaml"))

    def _draft(self, file: str) -> Draft:
        if file in self._drafts:
            return self._drafts[file]
        return Draft.read(file, self._root) if (self._root / file).exists() else Draft(file, b"", "")

    def _append(self, file: str, recorded: Object) -> Exported:
        draft = self._draft(file)
        bodies = [*_bodies(draft), recorded]
        if not file.endswith(_YAML):
            raise NotEditableError("only a YAML file can take another document")
        if _is_as_exported(draft) and bodies[:-1] == sorted(bodies[:-1], key=_order):
            bodies.sort(key=_order)
            text = to_yaml(bodies)
        else:
            newline = "\r\n" if "\r\n" in draft.text else "\n"
            ended = draft.text if draft.text.endswith("\n") else draft.text + newline
            text = ended + f"---\n{to_yaml([recorded])}".replace("\n", newline)
        self._keep(replace(draft, text=text), bodies)
        return Exported(file, sifted(recorded["spec"], recorded["spec"], ()), None, recorded)

    def _extend(self, file: str, identity: Identity, recorded: Object) -> Exported:
        before, draft = self._read(file, identity), self._draft(file)
        bases = list(self._bases(before))
        new = sifted(recorded["spec"], before["spec"], bases)
        after = {**before, "spec": merged_spec(before["spec"], new.spec)}
        new = with_denials_of(after["spec"], recorded["spec"], new)
        # A newer operator's cluster may have exported first. People who leave the namespace out mean the default one.
        if not identity.namespace and to_yaml([before]) in draft.text.replace("\r\n", "\n"):
            after["metadata"] = before["metadata"] | recorded["metadata"]
        if after != before:
            bodies = _bodies(draft)
            position = bodies.index(before)
            bodies[position] = after
            is_ours = _is_as_exported(draft)
            self._keep(replace(draft, text=to_yaml(bodies)) if is_ours else extended(draft, position, after), bodies)
        furthest = [before["spec"], *bases][-1].get("baseProfileName") or ""
        is_held = any(one.name == furthest for _, one in self._held)
        return Exported(file, new, before, after, "" if is_held else furthest)

    def _read(self, file: str, identity: Identity) -> Object:
        read = (one for one in file_manifests(file, self._root, []) if one.identity == identity)
        return checked_profiles(read)[0].body

    def _bases(self, profile: Object) -> Iterator[Object]:
        """Their specs, as far as the files have them."""
        seen = set()
        while (name := profile["spec"].get("baseProfileName")) and name not in seen:
            seen.add(name)
            base = Identity.of(profile)._replace(name=name)
            if not (holder := next((held for held in self._held if _is_same(held[1], base)), None)):
                return
            profile = self._read(*holder)
            yield profile["spec"]

    def _keep(self, draft: Draft, bodies: list[Object]) -> None:
        if _bodies(draft) != bodies:
            raise NotEditableError("it would not read back as it should; add what is new by hand")
        self._drafts[draft.name] = draft


def _bodies(draft: Draft) -> list[Object]:
    return [one.body for one in draft.manifests]


def _is_as_exported(draft: Draft) -> bool:
    """Such a file has no comment and no layout of its own to lose."""
    return draft.text == to_yaml(_bodies(draft))


def _is_same(held: Identity, recorded: Identity) -> bool:
    """Only operator 0.8 gives a profile a namespace."""
    is_elsewhere = held.namespace and recorded.namespace and held.namespace != recorded.namespace
    return (held.group_kind, held.name) == (recorded.group_kind, recorded.name) and not is_elsewhere


def _is_one_file(dest: str, root: Path) -> bool:
    return (root / dest).is_file() or (dest.endswith(_YAML) and not (root / dest).is_dir())


def _order(body: Object) -> tuple[str, ...]:
    return Identity.of(body).key
