"""Config Sync's part in a run: syncs, their Secrets, and the reconcilers that the user runs."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from ..config_sync.credentials import SyncCredentials
from ..config_sync.reconciler import filter_reconciler
from ..config_sync.render import configure, read_syncs
from ..config_sync.sync import CHECK, Sync
from ..core.data import Object
from ..core.errors import EvaluationError, InputError
from ..core.manifests.reader import read_manifests
from ..core.objects import Manifest
from ..core.scopes import Scopes
from ..task.sync_inputs import given_templates
from ..task.task import TaskResult
from ..workflows.config_sync.inspect import SyncQuery, inspect
from ..workflows.config_sync.reader import SyncReader
from ..workflows.config_sync.watch import SyncStatus, look_at
from .component import Component

_SYNC_INPUTS = ("config_sync_syncs", "config_sync_paths", "config_sync_secrets")


class ConfigSync(Component):
    role = "config_sync"
    inputs = (*_SYNC_INPUTS, "config_sync_reconcilers")

    _before: Sequence[SyncStatus] = ()

    @classmethod
    def is_in_use(cls, variables: Object, mode: str) -> bool:
        return super().is_in_use(variables, mode) or (mode == "audit" and variables.get("config_sync_audit", True))

    def render(self) -> list[Manifest]:
        run, variables = self.run, self.variables
        manifests = self._render_syncs() if any(variables[name] for name in _SYNC_INPUTS) else []
        manifests += [self._reconciler(*entry) for entry in enumerate(variables["config_sync_reconcilers"])]
        if run.mode == "audit" and variables["config_sync_audit"]:
            inspected = inspect(
                self._cluster(), SyncQuery(namespaces=variables["policy_audit_namespaces"], required=False)
            )
            run.add(TaskResult(run.waivers(CHECK).applied_to(inspected.verdict)))
        return manifests

    def finish(self, applied: TaskResult) -> None:
        if not self._before:
            return
        query = SyncQuery(
            named=[sync.identity for sync in self._syncs],
            checks=["status"],
            wait_seconds=self.variables["config_sync_wait_timeout"],
            earlier={
                sync_status.identity.key: sync_status.progress.mark for sync_status in self._before if applied.changed
            },
            tell_progress=self.run.task.tell_progress,
        )
        inspected = inspect(self._cluster(), query)
        verdict = self.run.waivers().applied_to(inspected.verdict)
        self.run.add(TaskResult(verdict))
        self.run.facts["config_sync_status"] = TaskResult(verdict, inspected.details()).returned()

    @cached_property
    def _syncs(self) -> list[Sync]:
        return read_syncs(self.run.read("config_sync_syncs", "config_sync_paths"), self.run.options["namespace"])

    def _cluster(self) -> SyncReader:
        """A new one each time, since each remembers what it has read."""
        return SyncReader(self.run.api, self.run.discovery)

    def _render_syncs(self) -> list[Manifest]:
        run, variables = self.run, self.variables
        templates = given_templates({"templates": variables["config_sync_templates"], "root": run.root})
        known, membership = [], None
        if run.mode == "plan":
            known, membership = [*run.references, *run.manifests], variables["config_sync_membership"] or None
        elif templates:
            # The gate finds any fault that keeps this from looking.
            with suppress(EvaluationError):
                membership = self._cluster().membership()
        if run.mode == "apply" and variables["config_sync_wait"] and not run.task.check_mode:
            cluster = self._cluster()
            self._before = [look_at(sync.identity, cluster) for sync in self._syncs]
        references = Scopes(run.options["namespace"]).place(known)
        bodies, verdict = configure(self._syncs, variables["config_sync_secrets"], templates, references, membership)
        self.add_offline_verdict(run.waivers(CHECK).applied_to(verdict))
        origins = {sync.identity: sync.manifest.origin for sync in self._syncs}
        rendered = [Manifest(body, "the config_sync role") for body in bodies]
        return [one._replace(origin=origins.get(one.identity, one.origin)) for one in rendered]

    def _reconciler(self, index: int, entry: Object) -> Manifest:
        origin = f"config_sync_reconcilers[{index}]"
        try:
            found = list(read_manifests(paths=[entry["template"]], root=self.run.root))
            if len(found) != 1:
                raise InputError(
                    f"template: {entry['template']} must hold one Deployment, and has {len(found)} objects"
                )
            fields = ("auth", "source_type", "secret_name", "ca_cert_secret_name", "membership")
            return Manifest(
                filter_reconciler(found[0].body, SyncCredentials(*(entry[name] for name in fields)), entry["name"]),
                origin,
            )
        except InputError as error:
            raise InputError(*(f"{origin}: {problem}" for problem in error.problems)) from None
