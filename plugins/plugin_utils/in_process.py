"""Runs a module inside Ansible's worker when it would run on the controller anyway.

Packing a module, starting Python and compiling the collection again takes several times as long as most jobs do.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.module_utils.common.parameters import remove_values
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils.core.data import Object, plain
from ..module_utils.core.errors import BulwarkError
from ..module_utils.core.libraries import kubernetes
from ..module_utils.task.module import loggable
from ..module_utils.task.task import Task


def action_for(module: ModuleType) -> type:
    """Ansible calls this before it forks, so what is imported here is imported once for all hosts."""
    if "kubeconfig" in module.ARGUMENT_SPEC:
        with suppress(BulwarkError):
            _ = kubernetes.client.ApiClient
    return type("ActionModule", (_Action,), {"module": module, "__module__": __name__})


class _Action(ActionBase):  # type: ignore[misc]  # ansible-core ships no types.
    module: ModuleType
    _supports_async = True

    def run(self, tmp: None = None, task_vars: Object | None = None) -> Object:
        result: Object = super().run(tmp, task_vars)
        if self._may_run_here(task_vars or {}):
            with self._as_a_module_process():
                return result | self._run_here(task_vars["inventory_hostname"] if task_vars else "")
        in_background = self._task.async_val and not self._connection.has_native_async
        result |= self._execute_module(task_vars=task_vars, wrap_async=in_background)
        if not in_background:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        return result

    def _may_run_here(self, task_vars: Object) -> bool:
        """Only on Linux: on macOS, a forked process that asks the system about proxies is killed."""
        host_vars = task_vars.get("ansible_delegated_vars", {}).get(self._task.delegate_to, task_vars)
        interpreter = self._templar.template(host_vars.get("ansible_python_interpreter", sys.executable))
        is_plain = self._connection.transport == "local" and not self._connection.become and not self._task.async_val
        return bool(sys.platform == "linux" and is_plain and interpreter == sys.executable)

    @contextmanager
    def _as_a_module_process(self) -> Iterator[None]:
        """The worker goes on to the other items of a loop, so this is undone."""
        environment, folder = dict(os.environ), Path.cwd()
        given: Object = {}
        self._compute_environment_string(given)
        try:
            os.environ.update({str(name): str(value) for name, value in given.items()})
            os.chdir(self._loader.get_basedir())
            yield
        finally:
            os.chdir(folder)
            os.environ.clear()
            os.environ.update(environment)

    def _run_here(self, host: str) -> Object:
        name, spec = self.module.__name__.rpartition(".")[2], self.module.ARGUMENT_SPEC
        checked = ArgumentSpecValidator(spec).validate(json.loads(json.dumps(self._task.args, default=plain)))
        params = checked.validated_parameters
        if checked.unsupported_parameters:
            result = {"failed": True, "msg": f"Unsupported parameters for ({name}) module: {checked.errors.msg}"}
        elif checked.error_messages:
            result = {"failed": True, "msg": checked.errors.msg}
        else:
            modes = bool(self._task.check_mode), bool(self._task.diff), bool(self._task.no_log)
            task = Task(
                name, spec, params, *modes, Display().warning, lambda line: Display().display(f"{host}: {line}")
            )
            result = task.perform(self.module.run)
        result["invocation"] = {"module_args": loggable(params, spec)}
        if not checked._no_log_values:
            return result
        flags = {key: value for key, value in result.items() if isinstance(value, bool)}
        return {**remove_values(result, checked._no_log_values), **flags}
