"""The report role's steps: merge the fleet's results, publish a host's, and fail what did not pass."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile

from ...module_utils.base.data import Object, dig
from ...module_utils.base.errors import InputError
from ...module_utils.base.options import spelled
from ...module_utils.commands.report import ReportOptions
from ...module_utils.report.artifacts import unchecked_artifacts, unchecked_result
from ...module_utils.report.results import MODES
from .action import CHECKED_FILES, OF_FILES, RoleAction
from .approving import how_to_approve, what_approval_does
from .awx import PROGRESS, REVIEW, is_a_slice, job_folder
from .hosts import clusters_left_out
from .rollout import in_order, where_it_was_stopped
from .uses import Uses
from .variables import COMMAND_LINE

_ROLES = ("baseline", "policy", "spod", "config_sync", "hsts", "server_config")


def check_report_variables(values: Object) -> None:
    with spelled(ReportOptions.variables()):
        ReportOptions.of(ReportOptions.among(values))


def _stats(artifacts: Object) -> Object:
    """For the next job of a workflow."""
    return {"ansible_stats": {"data": artifacts, "per_host": False, "aggregate": False}}


class ReportSteps(RoleAction):
    def _report_step(self) -> Object:
        from ...modules import report

        if self._is_a_preview and self.is_in_awx:
            self._task.diff = True  # The job's output is all that an approver has, so nothing is cut.
        try:
            check_report_variables(self.usable("report_", COMMAND_LINE))
            result = self.run_command(report, ReportOptions, self._report_arguments())
        except InputError as error:
            result = {"passed": False, "msg": str(error)}
        artifacts = result.get("artifacts")
        if self.is_in_awx:
            self._hide_lost_files(result)
            artifacts = (artifacts or {}) | self._other_artifacts(result)
        elif result.get("approvable") and self._task.check_mode and not self.variables.values["bulwark_approved"]:
            result["msg"] += f"\n{how_to_approve(result['files'].get('json'))}"
        if artifacts and self.mode not in OF_FILES:
            result |= _stats(artifacts)
        return result | {"failed": False}

    def _hide_lost_files(self, result: Object) -> None:
        if result.get("files") and not self._outlives_the_job(self._report_dir):
            paths = {f"Report: {file}" for file in result["files"].values()}
            lines = [line for line in result["msg"].split("\n") if line not in paths]
            result["msg"] = "\n".join([*lines, "To keep the whole report, set report_dir to a folder on a volume."])

    def _other_artifacts(self, result: Object) -> Object:
        """It adds to the result what an approver has to know. A null replaces the artifact of an earlier job."""
        if self.mode != "apply" or self.variables.values["report_from_artifacts"]:
            return {}
        if not self._is_a_preview:
            return {PROGRESS: None} if result.get("artifacts") else {}
        review, order = result.pop("review", None), in_order(self.task_vars["ansible_play_hosts_all"], self.task_vars)
        try:
            result["msg"] += f"\n{what_approval_does(review, order, result.get('clusters', []))}"
        except InputError as error:
            result |= {"passed": False, "msg": f"{result['msg']}\n{error}"}
            review = None
        return {REVIEW: review}

    def _report_arguments(self) -> Object:
        values, folder = self.variables.values, self._report_dir
        arguments = {
            **self._sources(),
            "run_id": self._reported_run_id,
            "dest": folder if values["report_formats"] else None,
            "set_name": self._set_name,
            "artifact_prefix": self._artifact_prefix,
            "whole_artifacts": self.is_in_awx and self.mode not in OF_FILES,
        }
        # What a check of other files found is neither new nor fixed in this one.
        if values["report_previous"] is None and self.mode not in OF_FILES and (folder / "report.json").exists():
            arguments["previous"] = [str(folder / "report.json")]
        return arguments

    @property
    def _is_a_preview(self) -> bool:
        return self.mode == "apply" and bool(self._task.check_mode)

    @property
    def _kind_of_run(self) -> str:
        """A preview's artifacts reach the summary too, and must not pass for those of the apply."""
        return "preview" if self._is_a_preview else self.mode

    @property
    def _artifact_prefix(self) -> str:
        return f"bulwark_{self._kind_of_run}_result_"

    @property
    def _report_dir(self) -> Path:
        """In AWX, one report_dir serves jobs of every kind, and none may replace another kind's report."""
        values, reports = self.variables.values, self.output_dir / "reports"
        given = self.root / Path(values["report_dir"]).expanduser() if values["report_dir"] else None
        if self.is_in_awx and self._outlives_the_job(given or reports):
            return (given or reports) / (self._kind_of_run + ("-summary" if values["report_from_artifacts"] else ""))
        return given or reports / self.mode

    def _outlives_the_job(self, folder: Path) -> bool:
        return not any(map(folder.resolve().is_relative_to, (self.root, Path.cwd(), job_folder())))

    def check_report_dir(self) -> None:
        try:
            if self.variables.values["report_formats"]:
                self._report_dir.mkdir(parents=True, exist_ok=True)
                TemporaryFile(dir=self._report_dir).close()
        except OSError as error:
            raise InputError(f"report_dir: cannot write to {self._report_dir}: {error.strerror}") from None

    def _sources(self) -> Object:
        if self.mode in OF_FILES:
            return {"results": [str(self.check_result)], "expected_clusters": [CHECKED_FILES], "show_clusters": False}
        values = self.variables.values
        clusters, left_out = values["report_expected_clusters"], []
        hosts = list(self.task_vars["ansible_play_hosts_all"])
        # A slice leaves the hosts of the others to the summary.
        if clusters is not None and not is_a_slice(self.task_vars):
            clusters = [*clusters, *(host for host in hosts if host not in clusters and self._has_run(host))]
        else:
            clusters = hosts
            # A play of the user's own says which hosts are clusters.
            fleet = ["all"] if self.playbook else self._task.get_play().hosts
            left_out = clusters_left_out(self._loader, self.task_vars, fleet)
        sources = {"expected_clusters": clusters, "left_out_clusters": left_out, "mode": self.mode}
        if not values["report_from_artifacts"]:
            return sources | {"results": self._result_files(clusters)}
        names = [name for name in self.task_vars if name.startswith(self._artifact_prefix)]
        summaries = list(map(self.variables.templated, names))
        if self._kind_of_run == "apply" and (progress := self.variables.templated(PROGRESS)):
            summaries = [unchecked_result(name, where_it_was_stopped(name, progress)) for name in clusters]
        return sources | {"results": [], "summaries": summaries}

    def _conclude_step(self) -> Object:
        """If the fault lies with no host of the play, all of them fail."""
        report, result = self.task_vars["report_result"], {}
        if self.playbook not in ("plan", "audit", *OF_FILES):
            values = self.variables.values
            if values["report_publish"] and not values["report_from_artifacts"]:
                result = self._publish()
        if result.get("failed"):
            return result | {"unpublished": result["msg"]}
        if report.get("passed") is True:
            return result
        passing = {cluster["name"] for cluster in report.get("clusters", ()) if cluster["status"] == "passed"}
        if self.host in passing and not passing.issuperset(self.task_vars["ansible_play_hosts_all"]):
            return result
        return {"changed": result.get("changed", False), "failed": True, "msg": "Not passed."}

    def _publish(self) -> Object:
        from ...module_utils.commands.publish import PublishOptions
        from ...module_utils.task.host_connection import connection_options
        from ...modules import report_publish

        arguments = {
            "results": self._result_files([self.host]),
            "cluster_name": self.host,
            "mode": self.mode,
            "run_id": self._reported_run_id,
            "set_name": self._set_name,
            **connection_options(self.variables.values, self.host, str(self.root)),
        }
        return self.run_command(report_publish, PublishOptions, arguments)

    def _show_step(self) -> Object:
        self.show(str(self.task_vars["report_result"]["msg"]))
        failures = dict(self._failures_to_publish()) if self.is_in_awx else {}
        return _stats(unchecked_artifacts(failures, f"{self._artifact_prefix}unpublished_")) if failures else {}

    def _failures_to_publish(self) -> Iterator[tuple[str, str]]:
        """They came after the artifacts, by which a summary would pass the workflow."""
        if self.variables.values["report_publish"]:
            for host in self.task_vars["ansible_play_hosts_all"]:
                if reason := dig(self.task_vars["hostvars"].raw_get(host), "__report_conclusion", "unpublished"):
                    yield host, f"its report could not be published: {reason}"

    def _result_files(self, clusters: list[str]) -> list[str]:
        given = self.variables.values["report_results"]
        if given is not None:
            return list(given)
        return [str(self.result_file(cluster, name)) for cluster in clusters for name in self._batches_of(cluster)]

    def _batches_of(self, cluster: str) -> list[str]:
        return [name for uses in self._uses_of(cluster) for name in uses.names()] or ["baseline"]

    def _has_run(self, host: str) -> bool:
        return self.playbook in MODES or bool(self._uses_of(host))

    def _uses_of(self, cluster: str) -> list[Uses]:
        return [] if self.playbook else [uses for role in _ROLES if (uses := self.uses(cluster, role)).count]

    @property
    def _set_name(self) -> str:
        return str(self.variables.values["report_set_name"] or f"bulwark-{self.mode}")

    @property
    def _reported_run_id(self) -> str | None:
        """Artifacts are of this workflow's run whatever their id, which is that of a sliced job."""
        values = self.variables.values
        return None if values["report_from_artifacts"] and not values["bulwark_run_id"] else self.run_id
