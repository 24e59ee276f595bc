"""Finds Rego files and their data files among the paths of policies."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ....base.data import Object
from ....base.errors import InputError, refuse
from ....base.objects import OWN_API_VERSION, Manifest, Provider, Source
from ....manifests.exclude import Exclude
from ....manifests.file_content import described, read_text
from ....manifests.files import (
    KUSTOMIZATION_NAMES,
    EmptyFolderError,
    all_files,
    has_a_manifests_name,
    search,
    with_home,
)
from ....manifests.passing_over import is_plainly_no_manifest
from ....manifests.reader import file_documents
from ...policy_kinds import REGO_DATA_KIND, REGO_MODULE_KIND


class RegoFiles:
    def __init__(self, paths: Sequence[str], root: Path) -> None:
        self._root = root
        self._found: dict[str, tuple[str, tuple[str, ...]]] = {}
        """By its real path: a file's name, and the folders between the path that was given and the file."""
        self.other_paths: list[str] = []
        """Those that may hold policies of other languages."""
        for path in paths:
            if not self._has_only_ours(path):
                self.other_paths.append(path)

    @property
    def taken(self) -> list[str]:
        return list(self._found)

    def documents(self) -> Iterator[Manifest]:
        problems: list[str] = []
        for file, folders in self._found.values():
            try:
                text = read_text(file, self._root)
                if not file.lower().endswith(".rego"):
                    yield from _data(file, folders, text)
                else:
                    yield _document(REGO_MODULE_KIND, Source(file), {"text": text, "root": str(self._root.absolute())})
            except (InputError, OSError) as error:
                problems.append(described(error, file))
        refuse(problems)

    def _has_only_ours(self, path: str) -> bool:
        try:
            ours, others = [file for file in all_files(path, self._root) if file.lower().endswith(".rego")], []
            with suppress(EmptyFolderError):
                others = [file for file in search(path, self._root, Exclude()).files if file not in ours]
        except (InputError, OSError, RuntimeError):
            return False  # It is reported when it is read for the other languages.
        data = list(filter(self._is_data, others))
        top = Path(with_home(path))
        for file in (*ours, *data):
            folders = Path(file).parent.relative_to(top).parts if (self._root / top).is_dir() else ()
            self._found.setdefault(os.path.realpath(self._root / file), (file, folders))
        return bool(ours or data) and data == others

    def _is_data(self, file: str) -> bool:
        if not has_a_manifests_name(Path(file)) or Path(file).name in KUSTOMIZATION_NAMES:
            return False
        return is_plainly_no_manifest(file, self._root)


def _data(file: str, folders: Sequence[str], text: str) -> Iterator[Manifest]:
    """As in conftest's `--data`, a file's folders count, and its name does not."""
    for document in file_documents(text, file):
        value = document.value
        for name in reversed(folders):
            value = {name: value}
        yield _document(REGO_DATA_KIND, Source(file, document.line), {"value": value})


def _document(kind: tuple[str, str], source: Source, fields: Object) -> Manifest:
    body = {"apiVersion": OWN_API_VERSION, "kind": kind[1], "metadata": {"name": source.file}, **fields}
    return Manifest(body, source, Provider("Rego files"))
