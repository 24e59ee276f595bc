"""A manifest file as it would be after some edits. Nothing here writes."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from ...base.decoding import decoded, encoded_like
from ...base.errors import BulwarkError, InputError
from ...base.objects import Manifest
from ...kube.field_details import Steps
from ...manifests.document import ParseError
from ...manifests.editing.editor import edited
from ...manifests.editing.edits import Edit, obstacle
from ...manifests.editing.syntax import File, YamlDocument
from ...manifests.file_content import read_bytes
from ...manifests.reader import document_manifests
from ...manifests.sops import is_sops_encrypted
from ...manifests.stream import documents
from ...manifests.warnings import collected_warnings
from ...secrets import vault
from ...secrets.fields import leaves
from ...secrets.guesses import is_trifle, may_be_secret
from ...secrets.masking import HIDDEN, holds_secrets, scrubbed
from .patch import unified_diff
from .redaction import redacted

_LINES_OF_CONTEXT = 3


class NotEditableError(BulwarkError):
    """Its text is the reason why a finding is left."""


@dataclass(frozen=True)
class Draft:
    name: str
    on_disk: bytes
    text: str

    @classmethod
    def read(cls, name: str, root: Path) -> Draft:
        data, path = read_bytes(name, root), (root / name).resolve()
        draft = cls(name, data, decoded(data, name))
        if vault.is_encrypted(draft.text):
            raise NotEditableError("the file is encrypted with Ansible Vault; fix it with ansible-vault edit")
        if "sops" in draft.text and any(is_sops_encrypted(one.value) for one in documents(draft.text)):
            raise NotEditableError("the file is encrypted with SOPS; fix it with sops edit")
        if re.search(r"\r(?!\n)", draft.text):
            raise NotEditableError("the file has lines that end in a bare CR; save it with LF or CRLF")
        if not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
            raise NotEditableError("the file or its folder is read-only")
        return draft

    @property
    def data(self) -> bytes:
        return encoded_like(self.text, self.on_disk)

    @cached_property
    def manifests(self) -> list[Manifest]:
        """As the next run will read them. If it could not, there are none."""
        problems: list[str] = []
        try:
            with collected_warnings():
                parts = documents(decoded(self.data, self.name))
                read = [one for document in parts for one in document_manifests(document, self.name, problems)]
        except (ParseError, InputError):
            return []
        return [] if problems else read

    def obstacle(self, position: int, edits: Iterable[Edit]) -> str | None:
        """`position` is that of an object among the file's."""
        if not (place := self.place(position)):
            return "the object cannot be told from another on its line"
        document, steps = place
        return next(filter(None, (obstacle(document, Edit((*steps, *one.steps), one.value)) for one in edits)), None)

    def edited(self, edits: Mapping[int, Sequence[Edit]]) -> Draft:
        by_document: dict[YamlDocument, list[Edit]] = defaultdict(list)
        for position, found in edits.items():
            if place := self.place(position):
                by_document[place[0]] += (Edit((*place[1], *one.steps), one.value) for one in found)
        return replace(self, text=edited(self.text, by_document))

    def patch(self) -> str:
        """It has no lines of context where they might show a secret, and its changed lines are redacted."""
        original = replace(self, text=decoded(self.on_disk, self.name))
        drafts, bodies = (original, self), [one.body for one in original.manifests]
        starts = ([one.source.line for one in draft.manifests if one.source] for draft in drafts)
        suspects = {leaf.text for body in bodies for leaf in leaves(body) if may_be_secret(leaf)}
        secrets = {text for text in suspects if not is_trifle(text)}
        shown = [redacted(draft._file, draft.text, secrets) for draft in drafts]
        diff = partial(unified_diff, self.name, (original.text, self.text), shown, sorted(zip(*starts, strict=True)))
        patch = diff(_LINES_OF_CONTEXT)
        if HIDDEN in patch or any(map(holds_secrets, bodies)):
            return scrubbed(diff(0), *bodies)
        return scrubbed(patch)

    @cached_property
    def _file(self) -> File:
        return File(self.text)

    def place(self, position: int) -> tuple[YamlDocument, Steps] | None:
        manifest = self.manifests[position]
        return self._file.find(manifest.source.line, manifest.identity) if manifest.source else None
