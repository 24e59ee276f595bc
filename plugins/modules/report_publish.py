#!/usr/bin/python
# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations

DOCUMENTATION = r"""
module: report_publish
short_description: Publish one cluster's results in it, as PolicyReports
version_added: 0.1.0
author: The bulwark.k8s maintainers
description:
  - Writes a report for the cluster and each namespace with findings, and deletes the stale ones of O(set_name).
  - If the cluster was not checked, it only adds a report that says so, and fails. Findings do not fail it.
  - It refuses results that another cluster answered.
extends_documentation_fragment:
  - bulwark.k8s.connection
options:
  results:
    description: The cluster's result files, or folders or globs of them.
    type: list
    elements: path
    required: true
  cluster_name:
    description: The cluster to take from O(results). Needed if they hold several.
    type: str
  mode:
    description: Pass over the roles' results of any other mode, so that a plan cannot stand in for an audit.
    type: str
    choices: [plan, apply, audit]
  run_id:
    description: The run that the results must come from. Any other result is stale.
    type: str
  api_group:
    description: V(wgpolicyk8s.io) has C(PolicyReport), and its successor V(openreports.io) has C(Report).
    type: str
    default: wgpolicyk8s.io
    choices: [wgpolicyk8s.io, openreports.io]
  set_name:
    description: Names and labels the reports. Those of another set are left alone.
    type: str
    default: bulwark
  require_crds:
    description: Whether to fail if the cluster does not serve O(api_group). If not, the task warns and writes nothing.
    type: bool
    default: true
  root:
    description: The folder against which O(results) and O(kubeconfig) are resolved.
    type: path
    default: .
attributes:
  check_mode:
    description: Can run in check mode, and predicts what would change.
    details: Each write is sent as a dry run.
    support: full
  diff_mode:
    description: Shows what it changes in diff mode.
    support: full
  idempotent:
    description: A second run with the same input reports no change.
    support: full
seealso:
  - module: bulwark.k8s.report
"""

EXAMPLES = r"""
- name: Audit the cluster
  bulwark.k8s.policy_audit:
    policy_paths: [policies]
    namespaces: [shop]
    dest: output/staging/audit.json
    fail_on: never

- name: See which reports would change, if the cluster has their CRDs
  bulwark.k8s.report_publish:
    results: [output/staging/audit.json]
    require_crds: false
  check_mode: true
"""

RETURN = r"""
changes:
  description: The reports that were created, updated or deleted, even if the task then failed.
  returned: always
  type: list
  elements: dict
  sample:
    - action: create
      resource: {apiVersion: wgpolicyk8s.io/v1alpha2, kind: PolicyReport, namespace: shop, name: bulwark-e919a75364-1}
msg:
  description: What happened, as lines for people to read.
  returned: always
  type: str
# `make docs` writes the rest.
cluster:
  description: The C(server) that was asked, and the C(uid) of its C(kube-system) Namespace, which is null if unread.
  returned: when the connection options are valid
  type: dict
"""

from collections.abc import Iterator
from pathlib import Path

from ..module_utils.cluster.api import Api
from ..module_utils.core.data import Object
from ..module_utils.core.errors import BulwarkError
from ..module_utils.core.lines import abridged
from ..module_utils.report.policy_reports import API_GROUPS, ReportSet
from ..module_utils.task.connection import given_connection
from ..module_utils.task.module import run_module
from ..module_utils.task.options import CONNECTION, ROOT, ArgumentSpec
from ..module_utils.task.task import Task
from ..module_utils.workflows.report.gather import gather_one
from ..module_utils.workflows.report.publish import Publisher, ReportChange

ARGUMENT_SPEC: ArgumentSpec = {
    **ROOT,
    **CONNECTION,
    "results": {"type": "list", "elements": "path", "required": True},
    "cluster_name": {"type": "str"},
    "run_id": {"type": "str"},
    "mode": {"type": "str", "choices": ["plan", "apply", "audit"]},
    "api_group": {"type": "str", "default": "wgpolicyk8s.io", "choices": list(API_GROUPS)},
    "set_name": {"type": "str", "default": "bulwark"},
    "require_crds": {"type": "bool", "default": True},
}

_CHANGES_SHOWN = 20


def run(task: Task) -> Object:
    done: list[ReportChange] = []
    failure = []
    try:
        for change in _published(task):
            done.append(change)
    except BulwarkError as error:
        failure = [str(error)]
    headline = f"{len(done)} {'to change' if task.check_mode else 'changed'}."
    return {
        "changed": bool(done),
        "failed": bool(failure),
        "changes": [change.as_dict() for change in done],
        "msg": "\n".join([*failure, headline, *abridged(done, _CHANGES_SHOWN, "changes")]),
        **({"diff": [change.diff() for change in done]} if task.diff else {}),
    }


def _published(task: Task) -> Iterator[ReportChange]:
    params = task.params
    report_set = ReportSet(params["set_name"], params["api_group"])
    cluster = gather_one(
        Path(params["root"]), params["results"], params["cluster_name"], params["run_id"], params["mode"]
    )
    publisher = Publisher(Api(given_connection(task)), report_set)
    if publisher.is_served():
        yield from publisher.publish(cluster, dry_run=task.check_mode)
        return
    problem = f"Nothing was published: the cluster does not serve {report_set.api.version}. Are its CRDs installed?"
    if params["require_crds"]:
        raise BulwarkError(problem)
    task.warn(problem)


def main() -> None:
    run_module("report_publish", ARGUMENT_SPEC, run)


if __name__ == "__main__":
    main()
