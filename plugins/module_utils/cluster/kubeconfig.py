"""Reads kubeconfigs and merges them as kubectl does. Reading one runs nothing and contacts nothing.

The `kubernetes` client's own reader will not do: it lets the last file choose the current context, carries on without
credentials when it finds none, and leaves private keys in temporary files.
"""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..base.data import Object, plain, without_nulls
from ..base.errors import InputError, refuse
from ..base.typos import suggestion
from ..base.validation import Check, boolean, list_of, map_of, one_of, record, set_of, string, word
from ..manifests.file_content import read_content
from ..manifests.files import exists
from ..manifests.reader import file_documents
from ..secrets import vault
from .missing import no_such_file

_FILE_FIELDS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")


# Tools keep fields of their own in a kubeconfig, so unknown ones are let through.
_fields = partial(record, closed=False)

_EXEC: dict[str, Check] = {
    "apiVersion": word,
    "command": word,
    "args": list_of(string),
    "env": list_of(_fields({"name": word, "value": string}, ["name"])),
    "installHint": string,
    "interactiveMode": string,
    "provideClusterInfo": boolean,
}
_CLUSTER = {
    **dict.fromkeys(["server", "tls-server-name", "proxy-url"], string),
    **dict.fromkeys(["certificate-authority", "certificate-authority-data"], string),
    "insecure-skip-tls-verify": boolean,
    "extensions": list_of(_fields({"name": string})),
}
_USER = {
    **dict.fromkeys(["token", "tokenFile", "username", "password", "as", "as-uid"], string),
    **dict.fromkeys(["client-certificate", "client-certificate-data", "client-key", "client-key-data"], string),
    "as-groups": list_of(string),
    "as-user-extra": map_of(list_of(string)),
    "exec": _fields(_EXEC, ["apiVersion", "command"]),
    "auth-provider": _fields({"name": word, "config": map_of(string)}, ["name"]),
}
_SECTIONS: dict[str, dict[str, Check]] = {
    "context": dict.fromkeys(["cluster", "user", "namespace"], string),
    "cluster": _CLUSTER,
    "user": _USER,
}
_LISTS = {
    f"{section}s": set_of(_fields({"name": string, section: _fields(fields)}, ["name"]), key="name")
    for section, fields in _SECTIONS.items()
}
_KUBECONFIG = _fields({"kind": one_of("", "Config"), "current-context": string, **_LISTS})


class Entry(NamedTuple):
    """A context, cluster or user, without its empty fields, and with its paths made absolute."""

    name: str
    fields: Object
    file: str = ""
    """Where a refreshed token may be saved, which is never a file with vaulted text."""


class Kubeconfig:
    def __init__(self, description: str) -> None:
        self.description = description
        self.current_context = ""
        self.entries: dict[str, dict[str, Entry]] = {section: {} for section in _SECTIONS}

    @classmethod
    def inline(cls, content: Object, root: Path) -> Kubeconfig:
        kubeconfig = cls("the inline kubeconfig")
        kubeconfig._merge(plain(content), root.absolute())
        return kubeconfig

    @classmethod
    def read(cls, files: list[str]) -> Kubeconfig:
        """A file that does not exist is passed over, as long as one does."""
        present = [file for file in files if exists(file)]
        if not present:
            raise InputError(f"cannot use the kubeconfig: {no_such_file(files[0] if files else os.pathsep)}")
        kubeconfig = cls(f"the kubeconfig {os.pathsep.join(present)}")
        for file in present:
            contents, is_vaulted = _contents(file)
            for content in contents:
                kubeconfig._merge(content, Path(file).absolute().parent, file, is_writable=not is_vaulted)
        return kubeconfig

    def entry(self, section: str, name: str) -> Entry:
        entries = self.entries[section]
        if name not in entries:
            raise InputError(f"it has no {section} {name!r}{suggestion(name, entries)}")
        return entries[name]

    def _merge(self, content: Any, folder: Path, file: str = "", *, is_writable: bool = False) -> None:
        """The first to give a name, or a current context, wins."""
        where = file or "kubeconfig"
        if not isinstance(content, dict):
            raise InputError(f"{where}: is not a kubeconfig, which is a map with clusters, contexts and users")
        refuse(f"{where}: {problem}" for problem in _KUBECONFIG(content, ""))
        content = without_nulls(content)
        self.current_context = self.current_context or content.get("current-context", "")
        for section, entries in self.entries.items():
            for given in content.get(f"{section}s", ()):
                fields = _resolved(given.get(section, {}), folder)
                entries.setdefault(given["name"], Entry(given["name"], fields, file if is_writable else ""))


def kubeconfig_files(paths: str | None, root: Path) -> list[str]:
    """The files in a list such as KUBECONFIG holds. With none, those that kubectl would read."""
    if not paths:
        paths, root = os.environ.get("KUBECONFIG") or "~/.kube/config", Path()
    if "\n" in paths or paths.lstrip().startswith("{"):
        raise InputError("kubeconfig: give a path or a dictionary; pass a file's text through from_yaml")
    return [str(root / os.path.expanduser(path)) for path in paths.split(os.pathsep) if path]


def _contents(file: str) -> tuple[list[Any], bool]:
    """Its document, if it has one, and whether any of it is vaulted."""
    try:
        text, was_encrypted = read_content(file, Path(), may_change=True)
    except OSError as error:
        raise InputError(f"{file}: cannot be read: {error.strerror}") from None
    found = file_documents(text, file)
    if len(found) > 1:
        raise InputError(f"{file}:{found[1].line}: a second document starts here; give each a file of its own")
    return [document.value for document in found], was_encrypted or vault.HEADER in text


def _resolved(given: Object, folder: Path) -> Object:
    fields = {name: value for name, value in given.items() if value != ""}
    for name in _FILE_FIELDS:
        if isinstance(fields.get(name), str):
            fields[name] = str(folder / fields[name])
    plugin = fields.get("exec")
    if isinstance(plugin, dict) and os.sep in str(plugin.get("command")):
        fields["exec"] = {**plugin, "command": str(folder / str(plugin["command"]))}
    return fields
