"""The Security Profiles Operator's part in a run."""

from __future__ import annotations

from functools import cached_property, partial

from ..core.data import Object, dig
from ..core.errors import InputError
from ..core.findings import Verdict
from ..core.objects import Manifest
from ..spod.config import Rendering, configure
from ..spod.findings import accepted
from ..spod.releases import SPOD
from ..task.notes import note_write
from ..task.task import TaskResult
from ..workflows.apply_spod import WaitOptions, settle
from ..workflows.gate.run import GateOptions
from ..workflows.spod.operator import Operator, find_operator
from ..workflows.spod.rollout import Snapshot, audit_daemon_set
from .component import Component


class Spod(Component):
    role = "spod"
    inputs = ("spod_spec", "spod_profiles", "spod_profile_paths")

    _before: Snapshot

    @classmethod
    def is_in_use(cls, variables: Object, mode: str) -> bool:
        """An empty spec returns every field to its initial value."""
        return variables.get("spod_spec") is not None or super().is_in_use(variables, mode)

    @cached_property
    def _operator(self) -> Operator:
        return find_operator(self.run.api, self.variables["spod_namespace"])

    def render(self) -> list[Manifest]:
        run, variables, spec = self.run, self.variables, self.variables["spod_spec"]
        version, namespace = variables["spod_operator_version"], variables["spod_namespace"] or None
        if run.mode != "plan":
            version, namespace = str(self._operator.release), self._operator.namespace
            self._before = Snapshot.of(self._operator)
        elif not version:
            raise InputError("spod_operator_version: is required for a plan, which has no cluster to ask")
        rendering = Rendering(namespace, variables["spod_keep_operator_tolerations"], True, run.options["namespace"])
        config = configure(spec or {}, version, rendering, run.read("spod_profiles", "spod_profile_paths"))
        if variables["spod_accept_profile_loss"]:
            config.verdict.findings = accepted(config.verdict.findings)
        # A waiver for the DaemonSet has nothing to waive here, and is not unused for that.
        verdict = run.waivers("spod", report_unused=run.mode == "plan").applied_to(config.verdict)
        self.add_offline_verdict(verdict)
        if run.mode == "audit":
            self._audit(verdict)
        return [*config.profiles, *([] if spec is None else [Manifest(config.manifest, "spod_spec")])]

    def _audit(self, offline: Verdict) -> None:
        run, namespaces = self.run, self.variables.get("policy_audit_namespaces")
        for finding in offline.ordered():
            if finding.result == "warn":
                run.task.warn(str(finding).removeprefix("WARN "))
        if self.variables["spod_spec"] is not None and (not namespaces or self._operator.namespace in namespaces):
            run.add(TaskResult(run.waivers().applied_to(audit_daemon_set(self._operator, self._before))))

    def finish(self, applied: TaskResult) -> None:
        run, variables = self.run, self.variables
        if variables["spod_spec"] is None:
            return
        is_asked = variables["spod_wait"] or variables["spod_restore"]
        waiting = None
        # The gate's own wait does not fail on what the operator leaves behind.
        if (is_asked or variables.get("bulwark_wait")) and not run.task.check_mode:
            has_changed = any(dig(change, "resource", "kind") == SPOD[1] for change in applied.details["changes"])
            restores = variables["spod_restore"] and has_changed
            note = partial(note_write, run.task)
            waiting = WaitOptions(variables["spod_wait_timeout"], restores, run.task.tell_progress, note)
        options = GateOptions(field_manager=run.options["field_manager"])
        settled = settle(self._operator, self._before, waiting, run.waivers(), options)
        verdict = Verdict(int(is_asked), int(is_asked and bool(waiting) and not settled.findings), settled.findings)
        run.add(TaskResult(verdict, lines=settled.lines(), changed=settled.restored))
        if is_asked:
            fact = TaskResult(verdict, settled.details(), settled.lines(), settled.restored)
            run.facts["spod_rollout"] = fact.returned()
