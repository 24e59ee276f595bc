"""Merges the results of a fleet, and writes them as reports."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..base.data import Object
from ..base.errors import BulwarkError, InputError
from ..base.options import Options, PathText, named, option
from ..base.replace_file import replace_file
from ..base.validation import list_of, one_of
from ..report.artifacts import USUAL_FINDINGS, artifacts, packed_review
from ..report.fleet import Fleet
from ..report.formats.table import FORMATS, destinations, render
from ..report.gather import ReportSources, failed_report, gather
from ..report.policy_reports import API_GROUPS, SET_NAME, ReportSet
from ..report.results import MODES
from ..report.review import Review
from ..report.terminal import fleet_lines
from ..report.text import some
from ..run.approval_options import ApprovalOptions
from ..run.input_options import RootOptions


@dataclass(frozen=True, kw_only=True)
class SelectionOptions(Options):
    mode: str | None = option(
        None,
        "Pass over the roles' results of any other mode, so that a plan cannot stand in for an audit.",
        choices=MODES,
    )
    run_id: str | None = option(None, "The run that the results must come from. Any other result is stale.")


@dataclass(frozen=True, kw_only=True)
class ReportSetOptions(Options):
    api_group: str = option(
        "wgpolicyk8s.io",
        "The API group of the PolicyReports. V(wgpolicyk8s.io) has C(PolicyReport), and its successor "
        "V(openreports.io) has C(Report).",
        choices=list(API_GROUPS),
        variable="report_api_group",
    )
    set_name: str = option(
        "bulwark",
        "Keeps these reports apart from others of the same clusters, such as a plan's from an audit's.",
        "It is the category of SARIF, and names and labels the PolicyReports. Those of another set are left alone.",
        variable="report_set_name",
        in_roles={"default": None, "description": "It defaults to C(bulwark-MODE)."},
    )

    def problems(self) -> Iterator[str]:
        return SET_NAME(self.set_name, named("set_name"))

    @property
    def report_set(self) -> ReportSet:
        return ReportSet(self.set_name, self.api_group)


@dataclass(frozen=True, kw_only=True)
class ReportOptions(RootOptions, ApprovalOptions, SelectionOptions, ReportSetOptions):
    results: Sequence[PathText] = option(
        (),
        "Result files, or folders or globs of them. Other files in a folder are passed over.",
        variable="report_results",
        in_roles={"default": None, "description": "It defaults to those of each role that the play has used."},
    )
    summaries: Sequence[Object] = option(
        (), "Results given inline, such as from a job's artifacts. Their findings may have been cut."
    )
    expected_clusters: Sequence[str] = option(
        (),
        "The clusters that must have a result. A cluster that is not among them and left none goes unnoticed.",
        variable="report_expected_clusters",
        in_roles={"default": None, "description": "It defaults to the play's hosts."},
    )
    left_out_clusters: Sequence[str] = option(
        (),
        "The clusters that the run was told not to check, as by a limit. The reports name them, and they fail nothing.",
        since="0.3.0",
    )
    previous: Sequence[PathText] = option(
        (),
        "Earlier results, or an earlier JSON report, against which findings are new or fixed.",
        "Each cluster is compared with the last other run that checked it. A JSON report remembers those runs.",
        "They need not exist yet, and are read before any report is written.",
        variable="report_previous",
        in_roles={"default": None, "description": "It defaults to the last JSON report in O(report_dir)."},
    )
    show_clusters: bool = option(
        True,
        "Whether RV(ignore:msg) names the clusters and has their table. A check of files has no use for them.",
        since="0.2.0",
    )
    dest: PathText | None = option(
        None, "The file to write, or the folder for O(formats). Without it nothing is written."
    )
    format: str | None = option(None, "The format of O(dest). By default its extension decides.", choices=list(FORMATS))
    formats: Sequence[str] = option(
        (),
        "The formats to write into a folder, each as a file that is named C(report), with the format's own extension.",
        choices=list(FORMATS),
        variable="report_formats",
        in_roles={"default": ["html", "json"], "type": "raw", "choices": None},
    )
    artifact_prefix: str | None = option(
        None, "With this, the task returns RV(ignore:artifacts), whose keys start with it."
    )
    artifact_findings: int | None = option(
        None,
        "How many findings of each cluster go into the artifacts, worst first.",
        "By default it is 20, but whole artifacts, which the role leaves in AWX, have all that fit in 4 MB.",
        variable="report_artifact_findings",
    )
    whole_artifacts: bool = option(
        False,
        "Whether the artifacts have all the findings and changes that fit, and a check returns RV(ignore:review).",
        since="0.3.0",
    )

    def problems(self) -> Iterator[str]:
        yield from list_of(one_of(*FORMATS))(list(self.formats), named("formats"))
        if self.artifact_findings and self.artifact_findings < 0:
            yield f"{named('artifact_findings')}: must not be negative"


def report(options: ReportOptions, page_files: Mapping[str, str], *, diff: bool = False) -> Object:
    """`page_files` are those of the HTML page, for a process that has only the Python files."""
    root = options.root.absolute()
    files = destinations(root, options.dest, options.format, options.formats)
    sources = ReportSources(
        root=root,
        results=options.results,
        summaries=options.summaries,
        expected_clusters=options.expected_clusters,
        run_id=options.run_id,
        previous=options.previous,
        mode=options.mode,
        left_out=options.left_out_clusters,
    )

    review = _review(options)

    def write(fleet: Fleet) -> None:
        fleet.approved = review.as_dict() if review and _is_approved_file(files.get("json"), options) else None
        for name, file in files.items():
            replace_file(file, render(fleet, name, root, options.report_set, page_files))

    try:
        fleet = gather(sources)
    except BulwarkError as error:
        # So that an earlier run's pass does not linger.
        write(failed_report(sources, str(error), files.get("json")))
        raise
    if review and (absent := review.clusters_to_change - {*fleet.names, *fleet.left_out}):
        fleet.notes.append(f"The approval has changes for clusters that this run does not have: {some(absent)}.")
    write(fleet)
    described = {
        "passed": fleet.passed,
        "summary": fleet.summary(),
        "clusters": [cluster.overview() for cluster in fleet.clusters],
        "notes": fleet.notes,
        "approvable": any(cluster.is_approvable and cluster.changes for cluster in fleet.clusters),
        "files": {name: str(file) for name, file in files.items()},
        "msg": "\n".join(fleet_lines(fleet, map(str, files.values()), with_clusters=options.show_clusters, diff=diff)),
    }
    if options.artifact_prefix:
        most = options.artifact_findings
        if most is None and not options.whole_artifacts:
            most = USUAL_FINDINGS
        described["artifacts"] = artifacts(fleet, options.artifact_prefix, most, with_changes=options.whole_artifacts)
    if options.whole_artifacts:
        described["review"] = packed_review(fleet)
    return described


def _review(options: ReportOptions) -> Review | None:
    with suppress(InputError):  # The apply has said what is wrong with it.
        return options.review(options.root)
    return None


def _is_approved_file(replaced: Path | None, options: ReportOptions) -> bool:
    approved = options.approved_file(options.root)
    return bool(replaced and approved and replaced.resolve() == approved.resolve())
