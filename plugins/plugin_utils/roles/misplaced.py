"""Finds variables that stand where a run would go by an old value of theirs, or by none."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ansible import context
from ansible.errors import AnsibleError
from ansible.inventory.helpers import sort_groups
from ansible.vars.plugins import get_vars_from_inventory_sources, get_vars_from_path

from ...module_utils.base.data import Object, plain
from ...module_utils.base.errors import InputError
from .template_errors import expressions_in, names_behind, templates_in

_MAY_READ_ANY_VARIABLE = re.compile(r"\b(?:vars|varnames|hostvars|include|import|extends)\b|template['\"]")


def lingering_variables(text: str, variables: Object) -> Iterator[str]:
    """AWX never removes a variable from the group `all`, so a waiver that has left Git would go on waiving.

    `text` names the variables that are in use. The playbooks that need no inventory can see no other group.
    """
    if "awx_inventory_id" not in variables or not is_for_clusters(variables):
        return
    names = names_behind(text, variables)
    templates = [text, *(expressions_in(one) for name in names for _, one in templates_in(variables[name], name))]
    lingering = {name for name in _inventory(variables).groups["all"].get_vars() if not name.startswith("ansible_")}
    if not any(map(_MAY_READ_ANY_VARIABLE.search, templates)):
        lingering.intersection_update(names)
    if lingering:
        yield (
            f"{', '.join(sorted(lingering))}: must not be set for the group all, where AWX keeps a variable after it "
            "has left Git. Move each to a named group, and then delete it from the Variables of the inventory in AWX."
        )


def hosts_in_the_inventory(variables: Object) -> Iterator[str]:
    """A play's hosts are chosen before any host's variables are read."""
    if "bulwark_hosts" not in variables or "__bulwark_playbook" not in variables or not is_for_clusters(variables):
        return
    hosts = variables["hostvars"]
    is_extra = "bulwark_hosts" in hosts._variable_manager.extra_vars
    if not is_extra and "bulwark_hosts" in hosts.raw_get(variables["inventory_hostname"]):
        yield "bulwark_hosts: has no effect in the inventory. Give it with -e, or among the vars of import_playbook."


def unread_variable_files(text: str, variables: Object, loader: Any) -> Iterator[str]:
    """An imported playbook does not get the `group_vars` and `host_vars` beside the playbook that imports it."""
    if "__bulwark_playbook" not in variables or not is_for_clusters(variables):
        return
    for folder in _folders_of_importers(variables):
        unread = _unread_in(folder, variables, loader)
        if found := sorted(unread.keys() & names_behind(text, ChainMap(unread, variables))):
            yield (
                f"{', '.join(found)}: Ansible does not give an imported playbook the group_vars and host_vars beside "
                "your playbook. Move those folders next to the inventory."
            )


def is_for_clusters(variables: Object) -> bool:
    return variables.get("__bulwark_playbook") not in ("check", "fix", "test")


def _folders_of_importers(variables: Object) -> list[Path]:
    playbooks = map(Path, context.CLIARGS.get("args") or ())
    folders = {playbook.parent.resolve() for playbook in playbooks if playbook.is_file()}
    sources = (Path(source) for source in variables["ansible_inventory_sources"] if Path(source).exists())
    folders -= {(source if source.is_dir() else source.parent).resolve() for source in sources}
    return [one for one in sorted(folders) if (one / "group_vars").is_dir() or (one / "host_vars").is_dir()]


def _unread_in(folder: Path, variables: Object, loader: Any) -> Object:
    """The folder's variables that nothing overrides, and that no link or sync has given the inventory too."""
    host = _inventory(variables).get_host(variables["inventory_hostname"])
    every, *named = sort_groups(host.get_groups())
    unread: Object = {}
    for owners in ([every], named, [host]):
        held: Object = {name: value for owner in owners for name, value in owner.get_vars().items()}
        held |= get_vars_from_inventory_sources(loader, variables["ansible_inventory_sources"], owners, "task")
        unread = {name: value for name, value in unread.items() if name not in held}
        written: Object = {}
        for owner in owners:
            with suppress(AnsibleError):  # A vaulted file may be for another play.
                written |= get_vars_from_path(loader, str(folder), [owner], "task")
        unread |= {name: value for name, value in written.items() if not _holds(held, name, value)}
    extra = variables["hostvars"]._variable_manager.extra_vars
    return {name: value for name, value in unread.items() if name not in extra}


def _holds(variables: Object, name: str, value: Any) -> bool:
    try:
        return name in variables and bool(plain(variables[name]) == plain(value))
    except (AnsibleError, InputError):  # A value that cannot be decrypted fails the run where it is used.
        return True


def _inventory(variables: Object) -> Any:
    """There is no public way to one group's variables."""
    return variables["hostvars"]._inventory
