#!/usr/bin/python
# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations

DOCUMENTATION = r"""
module: server_results
short_description: Join the results of a cluster's machines
version_added: 0.1.0
author: The bulwark.k8s maintainers
description:
  - Gives one verdict from what M(bulwark.k8s.server_files) returned on each machine, and applies the waivers, which
    are on the controller.
  - A machine that was unreachable, or gave no whole result, is an C(error) that no waiver lifts.
  - It is kept for playbooks that were written for 0.1.0. The roles no longer need it.
extends_documentation_fragment:
  - bulwark.k8s.results
  - bulwark.k8s.results.fail_on
  - bulwark.k8s.results.read_only
options:
  results:
    description: The registered results, one for each machine.
    type: list
    elements: dict
    required: true
  written:
    description: Whether the results are of a write. Then the message names the files that changed, and counts no check.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Compare a file with what it should hold
  bulwark.k8s.server_files:
    files: [{path: "{{ playbook_dir }}/output/config.yaml", content: "servingInfo: {}"}]
    audit: true
    fail_on: never
  register: compared

- name: Check the machines together
  bulwark.k8s.server_results:
    results: ["{{ compared }}"]
    fail_on: error
"""

RETURN = r"""
changed_machines:
  description: The machines on which a file changed, or would in check mode.
  returned: when the input is valid
  type: list
  elements: str
# `make docs` writes the rest.
passed:
  description: Whether there is no C(fail) and no C(error) finding.
  returned: always
  type: bool
summary:
  description: How many objects were checked, and how many checks ended in each way.
  returned: always
  type: dict
  sample: {resources: 3, pass: 10, fail: 1, error: 0, warn: 0, skip: 0}
findings:
  description: Everything but passes, worst first. C(docs/reference/results.md) describes the fields.
  returned: always
  type: list
  elements: dict
truncated:
  description: Whether O(max_findings) cut RV(findings) short.
  returned: always
  type: bool
msg:
  description: The result as lines for people to read.
  returned: always
  type: str
"""

from pathlib import Path

from ..module_utils.core.findings import Verdict
from ..module_utils.core.waivers.register import Waivers
from ..module_utils.core.waivers.waiver import read_waivers
from ..module_utils.task.module import run_module
from ..module_utils.task.options import FAIL_ON, RESULTS, ArgumentSpec
from ..module_utils.task.task import Task, TaskResult
from ..module_utils.workflows.server.fleet import changed_files, joined_verdict, write_lines

ARGUMENT_SPEC: ArgumentSpec = {
    **RESULTS,
    **FAIL_ON,
    "results": {"type": "list", "elements": "dict", "required": True},
    "written": {"type": "bool", "default": False},
}


def run(task: Task) -> TaskResult:
    params = task.params
    verdict, changed = joined_verdict(params["results"]), changed_files(params["results"])
    details = {"changed_machines": list(changed)}
    if not params["written"]:
        waivers = read_waivers(params["waivers"], params["waiver_paths"], Path(params["root"]))
        return TaskResult(Waivers(waivers, checks=()).applied_to(verdict), details)
    lines = write_lines(changed, passed=verdict.passed, check_mode=task.check_mode)
    return TaskResult(Verdict(findings=verdict.findings), details, lines)


def main() -> None:
    run_module("server_results", ARGUMENT_SPEC, run)


if __name__ == "__main__":
    main()
