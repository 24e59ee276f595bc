---
argument_specs:
  main:
    short_description: Merge the clusters' results into one verdict, and write it as reports
    description:
      - Reports once for all the play's hosts, prints a table, and fails each host that did not pass.
      - A cluster with no result of this run is not checked, and fails.
      - It reports on the runs of C(bulwark_mode), and leaves the module's result in C(report_result).
    options:
      report_formats:
        description: Any of V(html), V(json), V(junit), V(markdown), V(policyreport) and V(sarif), as a list or as text.
        type: raw
        default: [html, json]
      report_dir:
        description: The folder for the reports. It defaults to C(reports/MODE) in C(bulwark_output_dir).
        type: str
      report_results:
        description: Files, folders or globs with the results. It defaults to those of the C(baseline) role.
        type: list
        elements: str
      report_expected_clusters:
        description: The clusters that must have a result. It defaults to the play's hosts.
        type: list
        elements: str
      report_previous:
        description: Earlier results or a JSON report, against which findings are new or fixed. It defaults to the last report.
        type: list
        elements: str
      report_from_artifacts:
        description: Whether to read the artifacts of earlier jobs in an AWX workflow, in place of files.
        type: bool
        default: false
      report_artifact_findings:
        description: How many findings of each cluster go into this job's artifacts.
        type: int
        default: 20
      report_publish:
        description: Whether to also write each cluster's findings into it, as PolicyReports. A plan or an audit never does.
        type: bool
        default: false
      report_api_group:
        description: The API group of the PolicyReports.
        type: str
        choices: [wgpolicyk8s.io, openreports.io]
        default: wgpolicyk8s.io
