"""The local files of a build, with what Ansible Vault has encrypted in clear."""

from __future__ import annotations

import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...base.data import dig, one_or_many, strings_in
from ...base.decoding import decoded, searchable
from ...base.errors import InputError
from ...base.objects import Manifest
from ...base.sharing import do_not_share, shared_store
from ...secrets import vault
from ...secrets.fields import leaves
from ...secrets.guesses import is_credential, is_free_text
from ...secrets.spellings import SHORT
from ..document import Document
from ..file_content import decrypted_file, described, read_bytes
from ..files import KUSTOMIZATION_NAMES
from ..reader import document_manifests, file_documents
from ..scalars import decrypted_value
from ..sops import SOPS
from ..steadiness import expect_unchanged
from ..warnings import collected_warnings
from ..writer import to_yaml
from .kustomization import Kustomization

_IN_MEMORY = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
"""A killed run removes nothing, so what is decrypted stays off the disk where the system allows."""
_MAY_BE_A_TAG = re.compile(r"(?<![^\s\[{,])!")
_VAULT_VALUE = re.compile(r"!vault +\|[-+]?\s+(\$ANSIBLE_VAULT;[^\n]*(?:\n +[0-9a-f]+(?=\r?\n|\Z)\r?)+)")
_SOPS_VALUE = "ENC[AES256_GCM,data:"
_WITH_PATCHES = ("patches", "patchesjson6902", "patchesstrategicmerge", "transformers")
_NOT_SECRET = [("apiVersion",), ("kind",), ("metadata",), ("type",)]


class BuildInputs:
    """kustomize knows nothing of Vault or SOPS, and drops a tag in silence."""

    def __init__(self, kustomization: Kustomization, *, sops: bool) -> None:
        """With `sops`, ciphertext is handed on, and is no error."""
        self._tree, self._root, self._sops = kustomization.tree(), kustomization.root, sops
        self._documents = {path: name for one in self._tree for path, name in one.documents.items()}
        self._names = self._documents | {path: name for one in self._tree for path, name in one.data.items()}
        self._is_edited, self._has_decrypted = kustomization.is_edited, False
        self._edited = {one.path: to_yaml([one.fields]).encode() for one in self._tree if one.is_edited}
        self.vaulted: list[str] = []
        """The values in files that were encrypted as a whole."""
        self._contents = {path: self._read(path, name) for path, name in self._names.items()}

    @property
    def files(self) -> dict[str, bytes]:
        return {str(path): content for path, content in self._contents.items()}

    @contextmanager
    def staged(self) -> Iterator[str]:
        """Gives a private folder that stands for `/`, or nothing if the files can be built where they are."""
        if not (self._is_edited or self._has_decrypted):
            yield ""
            self._expect_still_unchanged()
            return
        with tempfile.TemporaryDirectory(prefix="bulwark-", dir=_IN_MEMORY if self._has_decrypted else None) as name:
            top = Path(name).resolve()
            for path, content in self._contents.items():
                _with_parents(top, path).write_bytes(content)
            for path, included in (pair for one in self._tree for pair in one.includes.items()):
                if not (link := _with_parents(top, path)).exists():
                    link.symlink_to(_with_parents(top, included.folder))
            yield str(top)

    def objects_in(self, path: Path) -> list[Manifest]:
        """As far as we can read them. kustomize has accepted the file."""
        name = self._names[path]
        try:
            with collected_warnings():
                found = file_documents(searchable(self._contents[path]), name, sops=True)
                return [manifest for document in found for manifest in document_manifests(document, name, [])]
        except InputError:
            return []

    def inline_patches(self) -> Iterator[tuple[str, str]]:
        """The place and the text of each."""
        for one in self._tree:
            yield from ((f"{field} of {one.file}", text) for field, text in _inline_patches(one.fields))

    def quotable(self) -> Iterator[str]:
        """The values that an error of kustomize may not quote. A file with bad YAML is refused here, with its line."""
        yield from self.vaulted
        for one in self._tree:
            for generator in one_or_many(one.fields.get("secretgenerator")):
                for literal in strings_in(dig(generator, "literals")):
                    yield from (literal, literal.partition("=")[2])
            for generator in one_or_many(one.fields.get("configmapgenerator")):
                yield from strings_in(dig(generator, "literals"))
        for place, patch in self.inline_patches():
            if ": " in patch:  # Otherwise it is the name of a file.
                yield patch
                with suppress(InputError):
                    yield from _quotable_in(file_documents(patch, place, sops=True))
        for path, name in self._names.items():
            text = searchable(self._contents[path])
            if path in self._documents:
                yield from _quotable_in(file_documents(text, name, sops=self._sops))
            else:
                yield from _values_in_data(text)

    def _expect_still_unchanged(self) -> None:
        """kustomize has read the files for itself, and later than we did."""
        for path, name in self._names.items() if shared_store() else ():
            if self._read(path, name) != self._contents[path]:
                do_not_share()

    def _read(self, path: Path, name: str) -> bytes:
        if not (content := self._edited.get(path, b"")):
            try:
                content = read_bytes(str(path), Path())
            except OSError as error:
                raise InputError(described(error, name)) from None
            expect_unchanged(name, self._root, content)
        was_encrypted = vault.is_encrypted(text := searchable(content))
        if was_encrypted:
            content, self._has_decrypted = decrypted_file(text, name), True
        if path in self._documents:
            return self._document(content, name, was_encrypted=was_encrypted)
        if _SOPS_VALUE in (text := searchable(content)) and not self._sops:
            raise InputError(f"{name}: {SOPS}")
        if was_encrypted:
            self.vaulted += _values_in_data(text)
        return content

    def _document(self, content: bytes, name: str, *, was_encrypted: bool) -> bytes:
        """Only the `!vault` values are rewritten, because kustomize reads scalars by rules of its own."""
        if not (was_encrypted or _MAY_BE_A_TAG.search(searchable(content))):
            return content
        text = decoded(content, name)
        found = [document.value for document in file_documents(text, name, sops=self._sops)]
        if was_encrypted:
            self.vaulted += [text for one in found for text in _values_in_document(one)]
        # A tag inside other text belongs to that text, unless that is a patch in a kustomization.
        kustomizations = found if Path(name).name in KUSTOMIZATION_NAMES else []
        patches = [patch for one in kustomizations for _, patch in _inline_patches(one)]
        for patch in patches:
            file_documents(patch, f"{name}: a patch")
        embedded = " ".join(text for text in strings_in(found) if text not in patches)

        def decrypted(match: re.Match[str]) -> str:
            if match[1].split()[1] in embedded:
                return match[0]
            self._has_decrypted = True
            return json.dumps(decrypted_value(match[1]), ensure_ascii=False) + "\n" * match[0].count("\n")

        return _VAULT_VALUE.sub(decrypted, text).encode()


def _inline_patches(kustomization: object) -> Iterator[tuple[str, str]]:
    """Each with its field, such as `patches[0]`."""
    for field, entries in kustomization.items() if isinstance(kustomization, dict) else ():
        for index, entry in enumerate(one_or_many(entries) if field.lower() in _WITH_PATCHES else ()):
            if isinstance(text := dig(entry, "patch") or entry, str):
                yield f"{field}[{index}]", text


def _quotable_in(documents: list[Document]) -> Iterator[str]:
    for document in documents:
        if dig(document.value, "kind") == "Secret":
            yield from _values_in_document(document.value)
        else:
            suspects = (leaf for leaf in leaves(document.value) if is_credential(leaf) or is_free_text(leaf))
            yield from (leaf.text for leaf in suspects if len(leaf.text) > SHORT or is_credential(leaf))


def _values_in_document(value: object) -> list[str]:
    return [leaf.text for leaf in leaves(value) if "annotations" in leaf.path or leaf.path[:1] not in _NOT_SECRET]


def _values_in_data(text: str) -> list[str]:
    """A generator takes the whole file, or one value from each line."""
    return [text, *(line.partition("=")[2] for line in text.splitlines())]


def _with_parents(top: Path, path: Path) -> Path:
    copy = top / path.relative_to("/")
    copy.parent.mkdir(parents=True, exist_ok=True)
    return copy
