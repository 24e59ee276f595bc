"""Reads a host's role variables, and checks them against the roles' argument specs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ...module_utils.base.data import Object, plain
from ...module_utils.base.errors import InputError
from ...module_utils.base.options import ArgumentSpec
from ...module_utils.base.sharing import SharedStore, shared, sharing
from ...module_utils.secrets.masking import scrubbed
from ..packs import read_packs
from ..synced_secrets import unknown_secrets
from ..vaulted_variables import remember_marked
from .awx import PROGRESS, REVIEW
from .command_line import cut_variables, unread_inventories
from .lists import split_list
from .misplaced import hosts_in_the_inventory, is_for_clusters, lingering_variables, unread_variable_files
from .misspellings import advice_on
from .template_errors import names_behind, template_problem

_ROLES = Path(__file__).resolve().parents[3] / "roles"
_SPECS: ArgumentSpec = {
    name: option
    for file in sorted(_ROLES.glob("*/meta/argument_specs.yml"))
    for entry_point in yaml.load(file.read_bytes(), yaml.CSafeLoader)["argument_specs"].values()
    for name, option in entry_point["options"].items()
}
_INPUTS = frozenset([*_SPECS, "bulwark_hosts", "bulwark_waves", "bulwark_max_failures"])
_OUTPUTS = re.compile(
    f"(policy|report)_result|server_config_changed_hosts|bulwark_(plan|preview|apply|audit)_result_.+|{REVIEW}|{PROGRESS}"
)
"""The facts and the stats that the roles leave."""

COMMAND_LINE = "bulwark_ command line"
"""Where `broken` has its slips. With this prefix they concern every run."""


class RoleVariables:
    def __init__(self, task_vars: Object, template: Callable[[Any], Any], store: SharedStore | None = None) -> None:
        self._task_vars, self._template = task_vars, template
        self.values: Object = {name: option.get("default") for name, option in _SPECS.items()}
        self.broken: dict[str, str] = {}
        """What is wrong with each variable that has no usable value, and with each that is unknown."""
        self.untemplated: set[str] = set()
        """Those among them that name something which a later task may yet define."""
        for name in _SPECS.keys() & task_vars.keys():
            try:
                self._read(name)
            except InputError as error:
                self.broken[name] = scrubbed(f"{name}: {error}")
        with sharing(store):
            self._add_packs()
        self._find_unknown()

    def check_how_they_were_given(self, loader: Any) -> None:
        if slips := list(self._slips(loader)):
            self.broken[COMMAND_LINE] = "\n".join(slips)

    def problems(self, *prefixes: str) -> list[str]:
        return [problem for name, problem in sorted(self.broken.items()) if name.startswith(prefixes)]

    def templated(self, name: str) -> Any:
        """Any variable, or None."""
        try:
            # In a map, from which newer releases of Ansible drop a value that is `omit`.
            written = {name: self._task_vars.get(name)}
            templated = self._template(written)
            remember_marked([written, templated])  # Older releases drop the mark in templating.
            value = plain(templated)
        except Exception as error:  # Lookups and filters raise what they like.
            raise InputError(template_problem(error, name, self._task_vars)) from None
        return _without(self._task_vars.get("omit"), value).get(name)

    def _read(self, name: str) -> None:
        self.untemplated.add(name)
        option, value = _SPECS[name], self.templated(name)
        self.untemplated.remove(name)
        if value is None and name == "bulwark_approved":
            value = ""  # AWX turns empty text into null, which must not lift the approval.
        if value is None or value == option.get("default") or (value == "" and "choices" in option):
            return
        if name == "policy_charts":
            value = [{"chart": one} if isinstance(one, str) else one for one in split_list(value)]
        elif (option.get("elements") in ("str", "path") or name == "report_formats") and not isinstance(value, dict):
            value = split_list(value, of_words=name.endswith(("_namespaces", "_formats")))
        checked = ArgumentSpecValidator({name: option}).validate({name: value})
        if checked.error_messages:
            raise InputError(*checked.error_messages)
        self.values[name] = checked.validated_parameters[name]

    def _add_packs(self) -> None:
        try:
            if names := self.values["policy_packs"]:
                registries, version = self.values["policy_pack_registries"], self.values["policy_pack_version"]
                packed = shared(
                    ("packs", names, registries, version), lambda: read_packs(names, registries, version=version)
                )
                self.values["policy_definitions"] = [*self.values["policy_definitions"], *packed]
        except InputError as error:
            self.broken["policy_packs"] = f"policy_packs: {error}"

    def _slips(self, loader: Any) -> Iterator[str]:
        task_vars, ours = self._task_vars, " ".join(_INPUTS)
        yield from cut_variables(self._names_in_use)
        yield from unread_inventories(task_vars)
        yield from lingering_variables(ours, task_vars)
        yield from hosts_in_the_inventory(task_vars)
        yield from unread_variable_files(ours, task_vars, loader)
        # A summary shows only what the earlier jobs have masked.
        if is_for_clusters(task_vars) and task_vars.get("__bulwark_playbook") != "report":
            yield from unknown_secrets(task_vars, loader)

    def _find_unknown(self) -> None:
        for name in self._task_vars.keys() - _INPUTS:
            advice = None if _OUTPUTS.fullmatch(name) else advice_on(name, _INPUTS)
            if advice and not self._is_the_users_own(name):
                # Under a name that concerns every run, since it may be all that was to bring its role in.
                self.broken[f"bulwark_ {name}"] = f"{name}: unknown variable; {advice}"

    def _is_the_users_own(self, name: str) -> bool:
        """A task's registered result is, and so is a variable from which one of ours takes its value."""
        value = self._task_vars[name]
        return (isinstance(value, Mapping) and "changed" in value) or name in self._names_in_use

    @cached_property
    def _names_in_use(self) -> frozenset[str]:
        """The collection's variables, and those from which they take their values."""
        return _INPUTS.union(names_behind(" ".join(_INPUTS), self._task_vars))


def _without(omit: object, value: Any) -> Any:
    """Before ansible-core 2.19, `omit` is a text that each task has to remove."""
    if not isinstance(omit, str):
        return value
    if isinstance(value, dict):
        return {key: _without(omit, entry) for key, entry in value.items() if entry != omit}
    return [_without(omit, entry) for entry in value] if isinstance(value, list) else value
