"""A server config's part in a run. Its machines are reached by tasks, between the run's steps."""

from __future__ import annotations

from functools import cached_property

from ..core.data import Object
from ..core.errors import InputError
from ..core.objects import Manifest
from ..openshift.server.config import ServerConfig
from ..task.review_folder import write_for_review
from ..task.task import TaskResult
from ..workflows.server.delivery import config_map, listed, machine_files
from ..workflows.server.fleet import joined_verdict
from ..workflows.server.render import render_config, server_waivers
from .component import Component

_SAME_NAMES = ("kind", "directory", "lease_namespace", "single_node", "tls_profile", "cis")
_OTHER_NAMES = {"config": "spec", "config_path": "path", "server_name": "name"}


class Server(Component):
    role = "server_config"
    inputs = ("server_config_spec", "server_config_path")

    @classmethod
    def is_in_use(cls, variables: Object, mode: str) -> bool:
        return variables.get("server_config_spec") is not None or bool(variables.get("server_config_path"))

    @property
    def machines(self) -> list[str]:
        return [] if self.run.mode == "plan" else self.variables["server_config_hosts"]

    def delivery(self) -> Object:
        """The arguments with which `server_files` inspects a machine. They hold credentials."""
        needs = self._config.needs if self.variables["server_config_check_files"] else []
        return {
            "files": listed(self._texts, masked=False),
            "needs": [need._asdict() for need in needs],
            "min_valid_days": self.variables["server_config_min_valid_days"],
            "audit": self.run.mode == "audit",
        }

    def render(self) -> list[Manifest]:
        run, place = self.run, self.variables["server_config_config_map"]
        needs_machines = not place or self.variables["server_config_check_files"] or self._extra_files
        if run.mode != "plan" and needs_machines and not self.machines:
            raise InputError(
                "server_config_hosts is empty. Name the machines, or set server_config_config_map "
                "without server_config_check_files and server_config_extra_files."
            )
        _ = self._texts  # A plan checks the extra files too.
        if run.mode == "plan":
            write_for_review(self._config.files, run.output / "server-config", self._options)
        run.add(TaskResult(server_waivers(run.all_waivers).applied_to(self._config.verdict)))
        return [Manifest(config_map(self._config, place), "server_config_config_map")] if place else []

    def add_inspections(self, answers: list[Object]) -> None:
        self.run.add(TaskResult(self.run.waivers().applied_to(joined_verdict(answers))))

    @property
    def _extra_files(self) -> list[Object]:
        return list(self.variables["server_config_extra_files"])

    @cached_property
    def _options(self) -> Object:
        names = {name: name for name in _SAME_NAMES} | _OTHER_NAMES
        options = {option: self.variables[f"server_config_{name}"] for option, name in names.items()}
        return {option: None if value == "" else value for option, value in options.items()} | {"root": self.run.root}

    @cached_property
    def _config(self) -> ServerConfig:
        return render_config(self._options)[0]

    @cached_property
    def _texts(self) -> dict[str, str]:
        return machine_files(self._config, self._extra_files, self._options["directory"])
