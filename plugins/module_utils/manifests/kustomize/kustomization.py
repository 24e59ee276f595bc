"""Which files and folders a kustomization uses. Building it is the job of `kustomize`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...base.data import Object, dig, one_or_many
from ...base.errors import InputError
from ...base.objects import Source, group_of
from ..file_content import described, read_content
from ..files import KUSTOMIZATION_NAMES, exists
from ..reader import file_documents, repetition
from ..warnings import warn

GROUP = "kustomize.config.k8s.io"

# In lower case, since kustomize takes a field's name in any case.
_RESOURCES = ("resources", "bases", "components")
_PLUGINS = ("generators", "transformers", "validators")
_GENERATORS = ("configmapgenerator", "secretgenerator")
_OTHER_FILES = ("configurations", "crds", "openapi", "patches", "patchesjson6902", "patchesstrategicmerge")
_WITH_FILES = (*_RESOURCES, *_PLUGINS, *_GENERATORS, *_OTHER_FILES, "replacements")
_PATH_KEYS = ("env", "envs", "files", "path", "paths", "replacements", "targetfilepath")
_ONLY_GATHERING = {"apiversion", "kind", "metadata", "resources", "bases"}
_REMOTE = re.compile(r"\s*(?:git::)?(?:[a-z][a-z0-9+.-]*://|[\w.-]+@[\w.-]+[:/]|github\.com[:/])", re.IGNORECASE)


@dataclass(eq=False)
class Kustomization:
    file: str
    """As the user would name it."""
    root: Path
    folder: Path
    """With links resolved, as kustomize has it."""
    fields: Object
    is_edited: bool = False
    """The fields are not those of the file, which need not exist."""
    includes: dict[Path, Kustomization] = field(default_factory=dict)
    """By the path that names each, which may be a link."""
    documents: dict[Path, str] = field(default_factory=dict)
    """The files that are read as YAML, this one too, each with its name for messages."""
    resources: list[Path] = field(default_factory=list)
    """Those of the documents that hold its objects."""
    data: dict[Path, str] = field(default_factory=dict)
    """The files that a generator takes as they are."""
    remotes: list[str] = field(default_factory=list)
    """The URLs that kustomize would fetch."""
    opaque_plugins: list[str] = field(default_factory=list)
    """Those that are other programs, or whose settings are known only after a build."""

    @property
    def path(self) -> Path:
        return self.folder / Path(self.file).name

    @property
    def is_component(self) -> bool:
        return self.fields.get("kind") == "Component"

    @property
    def only_gathers(self) -> bool:
        return {name for name, value in self.fields.items() if value} <= _ONLY_GATHERING

    def tree(self, enters: Callable[[Kustomization], bool] = lambda one: True) -> list[Kustomization]:
        """This one, and all that it includes at any depth."""
        found, waiting = {}, [self]
        while waiting:
            one = waiting.pop()
            if one.folder not in found:
                found[one.folder] = one
                waiting += one.includes.values() if enters(one) else ()
        return list(found.values())

    def unchanged_parts(self) -> list[Kustomization]:
        """This one, and those whose objects its build gives just as their own would."""
        return self.tree(lambda one: one.only_gathers)

    def files(self) -> set[str]:
        """The real path of each file that its build reads."""
        return {os.path.realpath(path) for one in self.tree() for path in (*one.documents, *one.data)}


class Kustomizations:
    """Reads each once, however many overlays include it."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._read: dict[Path, Kustomization] = {}

    def at(self, file: str) -> Kustomization | None:
        """None for any other file, such as one of that name which holds a Kustomization object of Flux."""
        if Path(file).name not in KUSTOMIZATION_NAMES:
            return None
        folder = (self._root / file).parent.resolve()
        if folder not in self._read:
            fields = self._fields(file)
            if fields.get("apiversion") and "metadata" in fields and group_of(str(fields["apiversion"])) != GROUP:
                return None
            self._read[folder] = Kustomization(file, self._root, folder, fields)
            try:
                self._follow(self._read[folder])
            except InputError:
                del self._read[folder]
                raise
        return self._read[folder]

    def in_folder(self, folder: str) -> Kustomization | None:
        files = (os.path.normpath(Path(folder, name)) for name in KUSTOMIZATION_NAMES)
        return next((self.at(file) for file in files if (self._root / file).exists()), None)

    def edited(self, file: str, fields: Object) -> Kustomization:
        """As if the file held these fields."""
        kustomization = Kustomization(file, self._root, (self._root / file).parent.resolve(), fields, is_edited=True)
        self._follow(kustomization)
        return kustomization

    def _fields(self, file: str) -> Object:
        try:
            found = file_documents(read_content(file, self._root).text, file)
        except OSError as error:
            raise InputError(described(error, file)) from None
        if not (found and isinstance(found[0].value, dict)):
            return {}
        for repeated in found[0].repeated_keys:
            warn("repeated-key", repetition(repeated), Source(file, repeated.line))
        # In the order in which kustomize reads two spellings of one name.
        return {name.casefold(): value for name, value in sorted(found[0].value.items())}

    def _follow(self, kustomization: Kustomization) -> None:
        kustomization.documents[kustomization.path] = kustomization.file
        for name in _WITH_FILES:
            for written in _paths_in(kustomization.fields.get(name)):
                self._add(kustomization, name, written)
        for settings in self._plugin_settings(kustomization):
            if dig(settings, "apiVersion") != "builtin":
                kustomization.opaque_plugins.append(f"the plugin {dig(settings, 'kind')}")
            for written in _paths_in(settings):
                self._add(kustomization, _GENERATORS[0], written)

    def _add(self, kustomization: Kustomization, field_name: str, written: str) -> None:
        if field_name in _GENERATORS and "=" in written and not _REMOTE.match(written):
            written = written.partition("=")[2]
        if _REMOTE.match(written):
            kustomization.remotes.append(written)
            return
        path = Path(os.path.normpath(kustomization.folder / written))
        if not exists(path):
            return  # The build reports it.
        name = os.path.normpath(Path(kustomization.file).parent / written)
        if os.path.realpath(self._root / name) != os.path.realpath(path):
            name = str(path)
        if path.is_dir():
            if field_name in (*_RESOURCES, *_PLUGINS) and (included := self.in_folder(name)):
                kustomization.includes[path] = included
        elif field_name in _GENERATORS:
            kustomization.data[path] = name
        else:
            kustomization.documents[path] = name
            if field_name in _RESOURCES:
                kustomization.resources.append(path)

    def _plugin_settings(self, kustomization: Kustomization) -> Iterator[Any]:
        """They stand in the kustomization itself, in a file, or among the objects of a folder."""
        for written in _paths_in([kustomization.fields.get(name) for name in _PLUGINS]):
            path = Path(os.path.normpath(kustomization.folder / written))
            included = kustomization.includes.get(path)
            if included and not all(one.only_gathers for one in included.tree()):
                kustomization.opaque_plugins.append(f"the plugin that {included.file} builds")
            files = [file for one in included.tree() for file in one.resources] if included else [path]
            for file in files:
                with suppress(InputError, OSError):  # The build reports it.
                    text = read_content(str(file), self._root).text if exists(file) else written
                    values = [one.value for one in file_documents(text, kustomization.file)]
                    listed = (item for one in values for item in one_or_many(dig(one, "items") or one))
                    yield from (one for one in listed if isinstance(one, dict))


def _paths_in(value: Any) -> Iterator[str]:
    """An entry is a path, or a map with paths under certain keys."""
    for entry in one_or_many(value):
        if isinstance(entry, str):
            yield entry
        elif isinstance(entry, list):
            yield from _paths_in(entry)
        elif isinstance(entry, dict):
            yield from _paths_in([paths for key, paths in entry.items() if key.casefold() in _PATH_KEYS])
