"""Renders the user's `.j2` manifests with a host's variables, as the `template` module would."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ansible import template as ansible_template

from ...module_utils.base.data import Object, plain
from ...module_utils.base.decoding import searchable
from ...module_utils.base.errors import InputError, refuse
from ...module_utils.manifests.file_content import described, read_content
from ...module_utils.manifests.templates import RenderedTemplate, template_files
from ..vault import vault_secrets_of
from ..vaulted_variables import following_secrets, remember_marked
from .misplaced import lingering_variables
from .template_errors import expressions_in, file_problem, names_behind

_INCLUDED = re.compile(r"""\{%[-+]?\s*(?:extends|from|import|include)\s*["']([^"'\n]+)""")


class TemplateRenderer:
    def __init__(self, templar: Any, loader: Any, variables: Object, root: Path) -> None:
        self._templar, self._loader, self._variables, self._root = templar, loader, variables, root

    def render(self, paths: Sequence[str]) -> list[Object]:
        """A file that is named twice belongs to the first of its paths."""
        problems: list[str] = []
        files: dict[Path, tuple[str, str]] = {}
        for path in paths:
            try:
                for file in template_files(path, self._root):
                    files.setdefault((self._root / file).resolve(), (path, file))
            except (InputError, OSError) as error:
                problems.append(described(error, path))
        renderings = []
        for path, file in files.values():
            try:
                renderings.append(self._rendering(path, file)._asdict())
            except (InputError, OSError) as error:
                problems.append(described(error, file))
        refuse(problems)
        return renderings

    def _rendering(self, path: str, file: str) -> RenderedTemplate:
        with vault_secrets_of(self._loader):
            content = read_content(file, self._root)
        refuse(f"{file}: {one}" for one in lingering_variables(expressions_in(content.text), self._variables))
        # Ansible keeps what it has decrypted earlier, and does not decrypt that again.
        remember_marked([self._variables[name] for name in names_behind(content.text, self._variables)])
        try:
            with following_secrets(self._loader):
                text = self._rendered(content.text, file)
        except Exception as error:  # Lookups and filters raise what they like.
            readable = "" if content.was_encrypted else content.text
            raise InputError(f"{file}: cannot be rendered: {file_problem(error, readable, self._variables)}") from None
        omit = self._variables.get("omit")
        if isinstance(omit, str) and omit in text:
            raise InputError(f"{file}: cannot be rendered: omit means nothing in a template; use {{% if %}}")
        return RenderedTemplate(path, file, text, content.was_encrypted, self._digests(file, content.text))

    def _digests(self, file: str, text: str) -> dict[str, str]:
        folders, texts, unread = self._searched(file), {file: text}, [text]
        while unread:
            for name in _INCLUDED.findall(unread.pop()):
                found = next(filter(Path.is_file, (Path(folder, name) for folder in folders)), None)
                if found and (name := os.path.relpath(found, self._root)) not in texts:
                    texts[name] = searchable(found.read_bytes())
                    unread.append(texts[name])
        return {name: hashlib.sha256(one.encode()).hexdigest() for name, one in texts.items()}

    def _folders(self, file: str) -> list[str]:
        return [str((self._root / file).parent), str(self._root), *self._variables.get("ansible_search_path", ())]

    def _searched(self, file: str) -> list[str]:
        return [one for folder in self._folders(file) for one in (folder, f"{folder}/templates")]

    def _rendered(self, text: str, file: str) -> str:
        # None of the module's variables that differ between runs, which would make every apply a change.
        variables = {"ansible_managed": "Ansible managed", "template_path": file, **self._variables}
        variables["ansible_search_path"] = self._folders(file)
        templar = self._templar.copy_with_new_env(searchpath=self._searched(file), available_variables=variables)
        if not hasattr(ansible_template, "trust_as_template"):
            # Before ansible-core 2.19, lookups get the variables of the original, and not those of its copy.
            with self._templar.set_temporary_context(available_variables=variables):
                return str(plain(templar.do_template(text, escape_backslashes=False, fail_on_undefined=True)))
        value = plain(templar.template(ansible_template.trust_as_template(text), escape_backslashes=False))
        # A template that is one expression gives that expression's value, and an empty one gives None.
        return value if isinstance(value, str) else json.dumps(value)
