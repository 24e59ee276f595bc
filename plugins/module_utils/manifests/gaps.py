"""Looks for signs that a source was read only in part, before an object that it no longer gives is pruned."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ..base.decoding import searchable
from ..base.errors import InputError
from ..base.objects import Identity
from ..secrets import vault
from .exclude import Exclude
from .file_content import read_bytes
from .files import KUSTOMIZATION_NAMES, has_a_manifests_name, seems_meant_as_manifest

_CONTENT = re.compile(r"^[ \t]*(?!#|---\s*$)\S", re.MULTILINE)
_READ_BY_HELM = frozenset(["crds", "templates"])
_NAME = re.compile(r"""\bname["']?\s*:\s*["']?([\w][-\w.:]*)""")


@dataclass
class Reading:
    """Where a path or a chart has its files. Nothing is looked at until there is a doubt to settle."""

    root: Path
    exclude: Exclude
    read: Collection[Path] | None = None
    """The files that the run has read. None for a chart, whose files are for Helm to choose."""
    folders: list[Path] = field(default_factory=list)
    beside: set[Path] = field(default_factory=set)
    """The folders in which a glob has matched files. Their subfolders are not its business."""
    silent: list[str] = field(default_factory=list)
    """The kustomizations that have built nothing."""
    has_templates: bool = False
    """Then the name of an object need not stand in its file."""
    _entries: dict[tuple[Path, bool], list[Path]] = field(default_factory=dict)
    _texts: dict[Path, str | None] = field(default_factory=dict)

    def doubt(self, identity: Identity, file: str) -> str:
        """Why the object may be missing by accident. `file` gave it last time, and is empty if that is not known."""
        if self.silent:
            return f"{self.silent[0]} builds no objects"
        is_built = Path(file).name in KUSTOMIZATION_NAMES
        for path in self._paths_to_look_at(file):
            shown = os.path.relpath(path, self.root)
            has_held_it = not file or Path(file).is_relative_to(shown)
            may_have_given = has_held_it or is_built
            if may_have_given and not path.exists():
                return f"{shown} is a link whose target is missing"
            if path.is_dir():
                if has_held_it:
                    return f"{shown} is an empty folder, as a submodule is until it is checked out"
            elif self._was_read(path):
                if may_have_given and has_a_manifests_name(path) and self._is_blank(path):
                    return f"{shown} is empty, or holds only comments"
            elif self._may_hold(path, identity, file):
                return f"{shown} is not read, and seems to hold objects that were applied"
        return ""

    def _paths_to_look_at(self, file: str) -> Iterator[Path]:
        yield from self._suspects
        if self.beside and file and not self._was_read(self.root / file):
            # The file, or a folder above it, may have been renamed out of the glob.
            above = next((self.root / one for one in Path(file).parents if (self.root / one).is_dir()), self.root)
            yield from self._suspects_in(above, is_deep=True)

    @cached_property
    def _suspects(self) -> list[Path]:
        places = [*((folder, True) for folder in self.folders), *((folder, False) for folder in sorted(self.beside))]
        return [path for folder, is_deep in places for path in self._suspects_in(folder, is_deep=is_deep)]

    def _suspects_in(self, folder: Path, *, is_deep: bool) -> list[Path]:
        """Each orphan is held against these, so the files that can explain none are left out."""
        if (folder, is_deep) not in self._entries:
            leaves = self._leaves(folder, set(), is_deep=is_deep)
            self._entries[folder, is_deep] = [one for one in leaves if not one.is_file() or self._is_suspect(one)]
        return self._entries[folder, is_deep]

    def _is_suspect(self, file: Path) -> bool:
        if self._was_read(file):
            return has_a_manifests_name(file) and self._is_blank(file)
        return self.read is None or file.name in KUSTOMIZATION_NAMES or seems_meant_as_manifest(str(file), self.root)

    def _leaves(self, folder: Path, visited: set[Path], *, is_deep: bool) -> Iterator[Path]:
        """Files, broken links and empty folders."""
        visited.add(folder.resolve())
        entries = sorted(entry for entry in folder.iterdir() if entry.name != ".git")
        if not entries:
            yield folder
        for entry in entries:
            if self.exclude.matches(os.path.relpath(entry, self.root)):
                continue
            if not entry.is_dir():
                yield entry
            elif is_deep and entry.resolve() not in visited:
                yield from self._leaves(entry, visited, is_deep=True)

    def _was_read(self, path: Path) -> bool:
        if self.read is None:
            return not _READ_BY_HELM.isdisjoint(path.relative_to(self.folders[0]).parts)
        return os.path.realpath(path) in self._real_paths

    @cached_property
    def _real_paths(self) -> set[str]:
        return set(map(os.path.realpath, self.read or ()))

    def _is_blank(self, path: Path) -> bool:
        text = self._text(path)
        return text is not None and not _CONTENT.search(text)

    def _may_hold(self, path: Path, identity: Identity, file: str) -> bool:
        """By its words alone, since it may not parse. `file` is the one that gave the object."""
        if self.read is None:
            return Path(file).name == path.name and not (self.root / file).exists()
        if path.name not in KUSTOMIZATION_NAMES and not seems_meant_as_manifest(str(path), self.root):
            return False
        text = self._text(path)
        if text is None or vault.is_encrypted(text):
            return True
        if self.has_templates and "{{" in text:
            return True
        names = _NAME.findall(text) if identity.kind.lower() in text.lower() else []
        # A kustomization may have added to the name.
        may_be_longer = not file or Path(file).name in KUSTOMIZATION_NAMES
        return identity.name in names or (may_be_longer and any(name in identity.name for name in names))

    def _text(self, path: Path) -> str | None:
        if path not in self._texts:
            try:
                self._texts[path] = searchable(read_bytes(str(path), self.root))
            except (InputError, OSError):
                self._texts[path] = None
        return self._texts[path]
