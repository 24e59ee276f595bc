"""The steps of the roles and playbooks that are not a cluster's run.

Each imports its module when it is called. Ansible compiles a collection anew in every run, so a `check` would
otherwise pay for all of them.
"""

from __future__ import annotations

from pathlib import Path
from types import ModuleType

from ansible.errors import AnsibleConnectionFailure

from ...module_utils.core.data import Object, one_or_many, plain
from ...module_utils.core.errors import BulwarkError, InputError, refuse
from ...module_utils.run.variables import options_from
from .action import RoleAction
from .command_line import skips_untagged_tasks
from .rollout import rollout_problems

_OF_FILES = ("check", "fix")
"""The playbooks that have no cluster, and report on files."""
_CHECKED_FILES = "files"
"""Stands in for a cluster's name in the result of a check."""


class RoleStep(RoleAction):
    def perform(self) -> Object:
        result: Object = getattr(self, f"_{self._task.args['step']}_step")()
        result.pop("invocation", None)
        return result

    def _start_step(self) -> Object:
        """It is tagged `always`. A playbook that is imported under tags of the user's is left out on purpose."""
        if skips_untagged_tasks() and set(self._task.tags) == {"always"}:
            raise BulwarkError(
                f"These tags would skip all of bulwark.k8s.{self.playbook}, which has none: the baseline is checked as "
                "one batch. Run it without them, or tag its import_playbook."
            )
        values = self.variables.values
        if self.playbook == "apply":
            refuse(
                rollout_problems(
                    self.task_vars, *map(self.variables.templated, ("bulwark_waves", "bulwark_max_failures"))
                )
            )
        if self.playbook == "report":
            refuse(self.variables.problems("bulwark_", "report_"))
            if "bulwark_mode" not in self.task_vars or not (
                values["bulwark_run_id"] or values["report_from_artifacts"]
            ):
                raise InputError(
                    "Set bulwark_mode to the mode that ran, and either bulwark_run_id or report_from_artifacts."
                )
        return {}

    def _check_step(self) -> Object:
        from ...modules import policy_evaluate

        return self._evaluate_files(policy_evaluate)

    def _fix_step(self) -> Object:
        from ...modules import policy_fix

        result = self._evaluate_files(policy_fix)
        # The report lists the findings that remain.
        self.show(result.get("account", ""))
        return result

    def _evaluate_files(self, module: ModuleType) -> Object:
        values = self._usable("bulwark_", "policy_")
        if not any(values[name] for name in ("policy_manifest_paths", "policy_manifests", "policy_charts")):
            raise InputError("There is nothing to check. Set policy_manifest_paths or policy_charts.")
        named = {
            "policies": values["policy_definitions"],
            "policy_paths": values["policy_paths"],
            "resources": values["policy_manifests"],
            "resource_paths": values["policy_manifest_paths"],
            "run_id": self.run_id,
            "cluster_name": _CHECKED_FILES,
            "dest": self._check_result,
        }
        result = self.on_the_controller(module, options_from(values, module.ARGUMENT_SPEC) | named)
        if result.get("passed") and not any(result["summary"][name] for name in ("pass", "skip")):
            self.show("No policy selects any of these objects, which policy_allow_unmatched allows.")
        return result | {"failed": "result_file" not in result}

    def _test_step(self) -> Object:
        from ...modules import policy_test

        values = self._usable("bulwark_", "policy_")
        # A waiver is for what a policy finds, and not for a test that fails.
        named = {"paths": values["policy_test_paths"], "waivers": [], "waiver_paths": []}
        arguments = (
            options_from(values, policy_test.ARGUMENT_SPEC) | named | {"dest": self.output_dir / "policy-test.json"}
        )
        result = self.on_the_controller(policy_test, arguments)
        self.show(result["msg"])
        return result | {"failed": False}

    def _require_pass_step(self) -> Object:
        result = self._task.args["result"]
        if result.get("passed") is True:
            return {}
        said = str(result.get("msg") or "It gave no result.")
        # A step that has a result file has shown the rest.
        return {
            "failed": True,
            "msg": f"{self.host} did not pass. {said.splitlines()[0] if 'result_file' in result else said}",
        }

    def _inspect_machine_step(self) -> Object:
        self._task.check_mode, self._task.diff = True, False
        return self._reach_machine(writes=False) | {"changed": False}

    def _write_machine_step(self) -> Object:
        return self._reach_machine(writes=True)

    def _reach_machine(self, *, writes: bool) -> Object:
        """A machine's failure does not fail the task. The run's next step reports it."""
        from ...module_utils.run.machines import Handover
        from ...modules import server_files

        handover, machine = Handover(**plain(self.task_vars["policy_result"]["handover"])), str(self._task.delegate_to)
        delivery = handover.delivery()
        # The inspection has refused a change of the etcd prefix, unless it is waived.
        arguments = {"files": delivery["files"], "accept_prefix_change": True} if writes else delivery
        self.module = server_files
        try:
            answer = self.run_module(arguments | {"machine": machine}, self.task_vars)
        except AnsibleConnectionFailure as error:
            answer = {"msg": str(error)}
        kept = ("summary", "findings", "truncated", "changed_files", "msg")
        handover.add_answer({"machine": machine, **plain({name: answer[name] for name in kept if name in answer})})
        return {name: answer[name] for name in ("changed", "diff", "msg") if name in answer}

    def _report_step(self) -> Object:
        from ...modules import report

        try:
            result = self.on_the_controller(report, self._report_arguments())
        except InputError as error:
            result = {"passed": False, "msg": str(error)}
        if result.get("artifacts") and self.mode not in _OF_FILES:
            # For the next job of a workflow.
            result["ansible_stats"] = {"data": result["artifacts"], "per_host": False, "aggregate": False}
        return result | {"failed": False}

    def _report_arguments(self) -> Object:
        values, mode = self._usable("report_"), self.mode
        folder = self.root / Path(values["report_dir"] or self.output_dir / "reports" / mode).expanduser()
        formats = " ".join(map(str, one_or_many(values["report_formats"]))).replace(",", " ").split()
        last_report = [str(folder / "report.json")] * (folder / "report.json").exists()
        prefix = f"bulwark_{mode}_result_"
        if mode in _OF_FILES:
            # What a check of other files found is neither new nor fixed in this one.
            sources: Object = {
                "results": [str(self._check_result)],
                "expected_clusters": [_CHECKED_FILES],
                "show_clusters": False,
            }
            last_report = []
        else:
            clusters = values["report_expected_clusters"]
            clusters = list(self.task_vars["ansible_play_hosts_all"]) if clusters is None else clusters
            sources = {"expected_clusters": clusters, "mode": mode}
            if values["report_from_artifacts"]:
                sources["summaries"] = [
                    self.variables.templated(name) for name in self.task_vars if name.startswith(prefix)
                ]
            else:
                sources["results"] = self._result_files(clusters)
        return {
            **sources,
            "run_id": self._reported_run_id,
            "previous": last_report if values["report_previous"] is None else values["report_previous"],
            "formats": formats,
            "dest": folder if formats else None,
            "api_group": values["report_api_group"],
            "set_name": f"bulwark-{mode}",
            "artifact_prefix": prefix,
            "artifact_findings": values["report_artifact_findings"],
            "root": self.root,
        }

    def _conclude_step(self) -> Object:
        """If the fault lies with no host of the play, all of them fail."""
        report = self.task_vars["report_result"]
        result = (
            self._publish()
            if self.playbook not in ("plan", "audit", *_OF_FILES) and self.variables.values["report_publish"]
            else {}
        )
        if report.get("passed") is True or result.get("failed"):
            return result
        passing = {cluster["name"] for cluster in report.get("clusters", ()) if cluster["status"] == "passed"}
        if self.host in passing and not passing.issuperset(self.task_vars["ansible_play_hosts_all"]):
            return result
        return {"changed": result.get("changed", False), "failed": True, "msg": "Not passed."}

    def _publish(self) -> Object:
        from ...module_utils.run.connection import connection_options
        from ...modules import report_publish

        values = self.variables.values
        arguments = {
            "results": self._result_files([self.host]),
            "cluster_name": self.host,
            "mode": self.mode,
            "run_id": self._reported_run_id,
            "api_group": values["report_api_group"],
            "set_name": f"bulwark-{self.mode}",
        }
        return self.on_the_controller(report_publish, arguments | connection_options(values, self.host, str(self.root)))

    def _show_step(self) -> Object:
        self.show(str(self.task_vars["report_result"]["msg"]))
        return {}

    def _usable(self, *prefixes: str) -> Object:
        refuse(self.variables.problems(*prefixes))
        return self.variables.values | {"root": self.root}

    def _result_files(self, clusters: list[str]) -> list[str]:
        given = self.variables.values["report_results"]
        return [str(self.result_file(cluster, "baseline")) for cluster in clusters] if given is None else list(given)

    @property
    def _check_result(self) -> Path:
        return self.output_dir / f"policy-{self.mode}.json"

    @property
    def _reported_run_id(self) -> str | None:
        """Artifacts are of this workflow's run whatever their id, which is that of a sliced job."""
        values = self.variables.values
        return None if values["report_from_artifacts"] and not values["bulwark_run_id"] else self.run_id
