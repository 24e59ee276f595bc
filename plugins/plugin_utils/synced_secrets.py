"""AWX's inventory sync decrypts vaulted files, and gives jobs their variables as plain text. This reads them anew."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from ansible.errors import AnsibleError
from ansible.inventory.data import InventoryData
from ansible.plugins.loader import inventory_loader

from ..module_utils.base.data import plain
from ..module_utils.base.errors import InputError
from ..module_utils.base.sharing import shared, sharing
from ..module_utils.secrets.vault import is_encrypted_file
from .shared_store import private_store

_VARIABLE_FOLDERS = ("group_vars", "host_vars")
_KEYS_OF_A_GROUP = {"hosts", "vars", "children"}
_YAML = (".yml", ".yaml", ".json")
_NO_INVENTORY = (".cfg", ".md")


class _VaultedFile(NamedTuple):
    path: Path
    content: Any
    is_decrypted: bool


def synced_secrets(variables: Mapping[str, Any], loader: Any) -> list[Any]:
    return [file.content for file in _vaulted_files(variables, loader)]


def unknown_secrets(variables: Mapping[str, Any], loader: Any) -> Iterator[str]:
    for path in (file.path for file in _vaulted_files(variables, loader) if not file.is_decrypted):
        host, entry = variables["inventory_hostname"], _entry_of(path)
        if not entry or not {entry.name, entry.stem} & {"all", host, *variables["group_names"]}:
            continue
        listed = _hosts_listed_in(entry.parent.parent, loader)
        if not listed or host in listed:
            yield (
                f"{path}: AWX may pass on the variables of this vaulted file as plain text. The job has to read the "
                "file to know what to hide, so add its Vault credential to the job template, or use !vault values."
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
            if _entry_of(path) or _is_an_inventory(content):
                found.append(_VaultedFile(path, content, is_decrypted=True))
    return found


def _encrypted_files() -> Iterator[Path]:
    """A job runs in the project's folder. Environments often share variables through links."""
    for folder, subfolders, names in os.walk(".", followlinks=True):
        subfolders[:] = sorted(name for name in subfolders if _may_hold_variables(Path(folder, name)))
        paths = (Path(folder, name) for name in sorted(names))
        yield from (path for path in paths if is_encrypted_file(str(path)))


def _may_hold_variables(folder: Path) -> bool:
    if folder.is_symlink():
        return any(part in _VARIABLE_FOLDERS for part in folder.parts)
    return folder.name != ".git"


def _entry_of(path: Path) -> Path | None:
    """The file or folder that is named after the group or the host whose variables these are."""
    return next((one for one in (*reversed(path.parents), path) if one.parent.name in _VARIABLE_FOLDERS), None)


@cache
def _hosts_listed_in(folder: Path, loader: Any) -> set[str]:
    """Empty unless the folder has only inventories that are written out, since any other source may give any host."""
    inventory = InventoryData()
    for file in sorted(folder.iterdir()):
        if file.name in _VARIABLE_FOLDERS or file.name.startswith(".") or file.suffix in _NO_INVENTORY:
            continue
        if file.is_dir() or os.access(file, os.X_OK):
            return set()
        plugin = inventory_loader.get("yaml" if file.suffix in _YAML else "ini")
        try:
            plugin.parse(inventory, loader, str(file.absolute()))
        except AnsibleError:
            return set()
    return set(inventory.hosts)


def _is_an_inventory(content: Any) -> bool:
    groups = content.values() if isinstance(content, dict) else ()
    return any(isinstance(group, dict) and group and group.keys() <= _KEYS_OF_A_GROUP for group in groups)
