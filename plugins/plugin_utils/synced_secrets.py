"""AWX's inventory sync decrypts vaulted files, and gives jobs their variables as plain text. This reads them anew."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from ansible.errors import AnsibleError

from ..module_utils.base.data import plain
from ..module_utils.base.errors import InputError
from ..module_utils.base.sharing import shared, sharing
from ..module_utils.secrets.vault import is_encrypted_file
from .shared_store import private_store

_VARIABLE_FOLDERS = ("group_vars", "host_vars")
_KEYS_OF_A_GROUP = {"hosts", "vars", "children"}


class _VaultedFile(NamedTuple):
    path: Path
    content: Any
    is_decrypted: bool


def synced_secrets(variables: Mapping[str, Any], loader: Any) -> list[Any]:
    return [file.content for file in _vaulted_files(variables, loader)]


def unknown_secrets(variables: Mapping[str, Any], loader: Any) -> Iterator[str]:
    for file in _vaulted_files(variables, loader):
        mine = {"all", variables["inventory_hostname"], *variables["group_names"]}
        if not file.is_decrypted and mine & _owners(file.path):
            yield (
                f"{file.path}: AWX passes on the variables of this vaulted file as plain text. The job has to read "
                "the file to know what to hide, so add its Vault credential to the job template."
            )


def _vaulted_files(variables: Mapping[str, Any], loader: Any) -> list[_VaultedFile]:
    return _in_project(loader) if "awx_inventory_id" in variables else []


@cache
def _in_project(loader: Any) -> list[_VaultedFile]:
    with sharing(private_store()):
        return shared("vaulted files of the project", partial(_read_project, loader))


def _read_project(loader: Any) -> list[_VaultedFile]:
    found = []
    for path in _encrypted_files():
        try:
            content = plain(loader.load_from_file(str(path.absolute()), unsafe=True))
        except (AnsibleError, InputError):
            found.append(_VaultedFile(path, None, is_decrypted=False))
        else:
            if _owners(path) or _is_an_inventory(content):
                found.append(_VaultedFile(path, content, is_decrypted=True))
    return found


def _encrypted_files() -> Iterator[Path]:
    """A job runs in the project's folder."""
    for folder, subfolders, names in os.walk("."):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        paths = (Path(folder, name) for name in sorted(names))
        yield from (path for path in paths if is_encrypted_file(str(path)))


def _owners(path: Path) -> set[str]:
    """The names that the group or the host of a file of variables may have."""
    for folder, entry in zip(path.parts, path.parts[1:], strict=False):
        if folder in _VARIABLE_FOLDERS:
            return {entry, Path(entry).stem}
    return set()


def _is_an_inventory(content: Any) -> bool:
    groups = content.values() if isinstance(content, dict) else ()
    return any(isinstance(group, dict) and group and group.keys() <= _KEYS_OF_A_GROUP for group in groups)
