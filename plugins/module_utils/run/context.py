"""What the steps of one cluster's run share. Each thing is read, or connected to, once."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from ..cluster.api import Api
from ..cluster.connection import Connection
from ..cluster.discovery import Discovery
from ..core.data import Object
from ..core.objects import Manifest
from ..core.waivers.register import Waivers
from ..core.waivers.waiver import Waiver, read_waivers
from ..policy.loader import load_policies
from ..policy.model import Policy
from ..policy.request import Engines
from ..task.gate_options import BATCH, GATE
from ..task.inputs import SOURCES, given_manifests, given_resources
from ..task.options import NAMESPACE
from ..task.policy_inputs import ENGINES, given_engines
from ..task.steps import joined
from ..task.task import Task, TaskResult, Writes
from .connection import connect
from .variables import options_from


class Run:
    def __init__(self, task: Task) -> None:
        self.task = task
        self.mode: str = task.params["mode"]
        self.root = Path(task.params["root"])
        self.output = Path(task.params["output"])
        self.variables: Object = task.params["variables"] | {"root": str(self.root)}
        self.options = options_from(self.variables, {**ENGINES, **SOURCES, **GATE, **BATCH, **NAMESPACE})
        """Those that the modules share, under the modules' names."""
        self.has_own_objects: bool = task.params["with_manifests"]
        """Whether the user's manifests and compiled policies are part of the batch."""
        self.facts: Object = {}
        self._steps: list[TaskResult] = []
        self.add(TaskResult.empty({"mode": self.mode, "check_mode": task.check_mode and self.mode == "apply"}))

    @property
    def report(self) -> TaskResult:
        return self.task.so_far

    def add(self, step: TaskResult) -> None:
        """From now on it is part of the result, however the run ends."""
        self._steps.append(step)
        self.task.so_far = self._joined()

    def record(self, writes: Writes) -> None:
        self.task.checkpoint(self._joined(TaskResult.of(writes)))

    def _joined(self, *more: TaskResult) -> TaskResult:
        report = joined([*self._steps, *more])
        report.details["notes"] = [*report.lines, *report.notes]
        return report

    @cached_property
    def connection(self) -> Connection:
        return connect(self.task)

    @cached_property
    def api(self) -> Api:
        return Api(self.connection)

    @cached_property
    def discovery(self) -> Discovery:
        return Discovery(self.api)

    @cached_property
    def engines(self) -> Engines:
        return given_engines(self.options)

    @cached_property
    def policies(self) -> list[Policy]:
        """There may be none. A step that needs some says so."""
        return load_policies(
            self.read("policy_definitions", "policy_paths"), self.engines.cue, required=False, root=self.root
        )

    def waivers(self, *checks: str, report_unused: bool = True) -> Waivers:
        """`checks` are those that the step makes: a waiver for any other is not unused just because it is idle."""
        return Waivers(self.all_waivers, checks, report_unused=report_unused)

    @cached_property
    def all_waivers(self) -> list[Waiver]:
        inline, paths = (self.variables.get(name) or [] for name in ("bulwark_waivers", "bulwark_waiver_paths"))
        return read_waivers(inline, paths, self.root)

    @property
    def names_manifests(self) -> bool:
        return self.has_own_objects and any(
            map(self.variables.get, ("policy_manifests", "policy_manifest_paths", "policy_charts"))
        )

    @cached_property
    def manifests(self) -> list[Manifest]:
        """The user's own objects."""
        return list(self._read_manifests())

    def stream_manifests(self) -> Iterable[Manifest]:
        """For the last step that needs them, which can then let them go one by one."""
        return self.manifests if "manifests" in vars(self) else self._read_manifests()

    @cached_property
    def references(self) -> list[Manifest]:
        """What a plan has in place of a cluster."""
        return list(
            given_resources(
                self.options | self.variables | {"charts": [], "exclude": []},
                None,
                "policy_references",
                "policy_reference_paths",
            )
        )

    def read(self, inline: str, paths: str) -> Iterable[Manifest]:
        return given_manifests(self.variables | self.options, inline, paths)

    def _read_manifests(self) -> Iterable[Manifest]:
        if not self.names_manifests:
            return ()
        connection = None if self.mode == "plan" else self.connection
        return given_resources(self.variables | self.options, connection, "policy_manifests", "policy_manifest_paths")
