"""What the roles' own actions share: the host's variables, its folders, and modules run on the controller."""

from __future__ import annotations

import hashlib
import os
import sys
from functools import cached_property
from pathlib import Path
from types import ModuleType

from ansible import constants
from ansible.plugins.action import ActionBase
from ansible.plugins.loader import connection_loader
from ansible.utils.display import Display

from ...module_utils.base.data import Object
from ...module_utils.base.errors import BulwarkError, refuse
from ...module_utils.base.options import Options, spelled
from ...module_utils.base.sharing import shared_store
from ...module_utils.report.folders import folder_name
from ...module_utils.task.module import STORE_ARGUMENT
from ...module_utils.task.options import RecordOptions, role_spelling
from ..in_process import ModuleAction
from ..shared_store import store_for
from ..vault import deriving_keys_once
from ..vaulted_variables import following_secrets, remember_variables
from .awx import in_events, is_a_job
from .misplaced import is_for_clusters
from .templates import TemplateRenderer
from .uses import Uses
from .variables import RoleVariables

OF_FILES = ("check", "fix")
"""The playbooks that have no cluster, and report on files."""
CHECKED_FILES = "files"
"""Stands in for a cluster's name in the result of a check."""

_IN_A_PROCESS = "BULWARK_MODULE_PROCESS"
"""Set to 1, it makes Linux do as other systems must. The tests use it."""


class RoleAction(ModuleAction):
    _requires_connection = False
    _supports_async = False

    @deriving_keys_once()
    def run(self, tmp: None = None, task_vars: Object | None = None) -> Object:
        ActionBase.run(self, tmp, task_vars)
        self.task_vars = task_vars or {}
        self.host = str(self.task_vars["inventory_hostname"])
        # Without the task's source, Ansible does not quote it under a failure, which is not about that source.
        self._task._ds = None
        try:
            return self.perform()
        except BulwarkError as error:
            return {"failed": True, "passed": False, "msg": str(error)}

    def perform(self) -> Object:
        raise NotImplementedError

    @cached_property
    def variables(self) -> RoleVariables:
        remember_variables(self.task_vars, self._loader)
        with following_secrets(self._loader):
            variables = RoleVariables(self.task_vars, self._templar.template, store_for(self._task, self.task_vars))
        variables.check_how_they_were_given(self._loader)
        return variables

    def usable(self, *prefixes: str) -> Object:
        """The variables' values, unless one with these prefixes is broken."""
        refuse(self.variables.problems(*prefixes))
        return self.variables.values

    def rendered_templates(self) -> list[Object]:
        renderer = TemplateRenderer(self._templar, self._loader, self.task_vars, self.root)
        return renderer.render(self.variables.values["policy_template_paths"])

    @property
    def playbook(self) -> str | None:
        """The name of the collection's playbook that is running, if any."""
        name = self.task_vars.get("__bulwark_playbook")
        return str(name) if name else None

    @property
    def is_in_awx(self) -> bool:
        return is_a_job(self.task_vars)

    @property
    def mode(self) -> str:
        """No variable turns a playbook that only reads into an apply."""
        if self.playbook in ("plan", "audit", "check", "fix"):
            return self.playbook
        refuse(filter(None, [self.variables.broken.get("bulwark_mode")]))
        return str(self.variables.values["bulwark_mode"])

    @cached_property
    def root(self) -> Path:
        return self.given_root.resolve()

    @property
    def given_root(self) -> Path:
        """A list of names has no folder, and nor has the implicit localhost."""
        host = self.task_vars if is_for_clusters(self.task_vars) else self.task_vars["hostvars"].raw_get("localhost")
        inventory = str(host.get("inventory_dir"))
        given = self.variables.values["bulwark_root"] or (inventory if inventory.startswith("/") else ".")
        return Path(given).expanduser().absolute()

    @property
    def output_dir(self) -> Path:
        return self.root / Path(self.variables.values["bulwark_output_dir"]).expanduser()

    def result_file(self, cluster: str, batch: str) -> Path:
        return self.output_dir / folder_name(cluster) / f"{batch}.{self.mode}.json"

    def uses(self, cluster: str, batch: str) -> Uses:
        return Uses(cluster, batch, self.mode, check_mode=bool(self._task.check_mode))

    @property
    def check_result(self) -> Path:
        return self.output_dir / f"policy-{self.mode}.json"

    @property
    def run_id(self) -> str:
        """Ansible's private folder is the same for all the hosts of a run, and for no other run."""
        given = (
            self.variables.values["bulwark_run_id"],
            *map(self.task_vars.get, ("awx_workflow_job_id", "awx_job_id")),
        )
        return str(next(filter(None, given), hashlib.sha256(constants.DEFAULT_LOCAL_TMP.encode()).hexdigest()[:12]))

    def run_command(self, module: ModuleType, options_type: type[Options], arguments: Object) -> Object:
        """A command's module gets its options from the host's variables, but for these `arguments`."""
        values = options_type.among(self.variables.values) | RecordOptions.among(self.variables.values)
        given = {name: value for name, value in values.items() if name in module.ARGUMENT_SPEC}
        # Not the others, since a policy test has fields of the same names.
        with spelled(role_spelling({name: options_type.variables().get(name, name) for name in given})):
            given |= {"root": self.root} | arguments
            return self.on_the_controller(module, {name: value for name, value in given.items() if value is not None})

    def on_the_controller(self, module: ModuleType, arguments: Object) -> Object:
        """Whatever connection the host has."""
        self.module = module
        self._connection = connection_loader.get("local", self._play_context)
        # Pipelining keeps the arguments, Secrets among them, out of temporary files.
        local = {"ansible_python_interpreter": sys.executable, "ansible_pipelining": True}
        self._connection.set_options(var_options=local)
        self._connection._shell.set_options(var_options=local)
        given = {name: str(value) if isinstance(value, Path) else value for name, value in arguments.items()}
        return self.run_module(given, self.task_vars | local)

    def _run_apart(self, arguments: Object, task_vars: Object) -> Object:
        if store := shared_store():
            arguments = arguments | {STORE_ARGUMENT: list(store)}
        return super()._run_apart(arguments, task_vars)

    def _may_run_here(self, task_vars: Object) -> bool:
        return os.environ.get(_IN_A_PROCESS) != "1" and super()._may_run_here(task_vars)

    def show(self, text: str) -> None:
        """As plain lines, which no task's result is shown as. They stay out of output that a program is to read."""
        if text and not self._task.no_log:
            for piece in in_events(text) if self.is_in_awx else [text]:
                Display().display(piece, stderr=constants.DEFAULT_STDOUT_CALLBACK.endswith(("json", "jsonl")))
