#!/usr/bin/python
# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations

DOCUMENTATION = r"""
module: conclude
short_description: Join the steps of a role's run into the cluster's one result
version_added: 0.1.0
author: The bulwark.k8s maintainers
description:
  - It is kept for playbooks that were written for 0.1.0. The roles no longer need it.
  - Each step leaves its result in O(steps). This adds them up, keeps the return values of the step named C(gate),
    and removes the steps' files.
extends_documentation_fragment:
  - bulwark.k8s.results.record
  - bulwark.k8s.results.fail_on
  - bulwark.k8s.results.read_only
options:
  steps:
    description: The folder to which the steps' C(dest) options point. With no result in it, the cluster is not checked.
    type: path
    required: true
  failure:
    description: Why the run was cut short, if it was.
    type: str
  mode:
    description: What the run did. It is recorded in the result.
    type: str
    required: true
    choices: [plan, apply, audit]
"""

EXAMPLES = r"""
- name: Check the manifests, as one step
  bulwark.k8s.policy_evaluate:
    policy_paths: [policies]
    resource_paths: [manifests]
    fail_on: never
    dest: output/steps/gate

- name: Give the one result
  bulwark.k8s.conclude:
    steps: output/steps
    mode: plan
"""

RETURN = r"""
check_mode:
  description: Whether it was an apply in check mode, which wrote nothing.
  returned: when the steps could be read
  type: bool
mode:
  description: As given.
  returned: when the steps could be read
  type: str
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

from ..module_utils.task.module import run_module
from ..module_utils.task.options import FAIL_ON, RECORD, ArgumentSpec
from ..module_utils.task.steps import joined_files
from ..module_utils.task.task import Task, TaskResult

ARGUMENT_SPEC: ArgumentSpec = {
    **RECORD,
    **FAIL_ON,
    "steps": {"type": "path", "required": True},
    "failure": {"type": "str"},
    "mode": {"type": "str", "required": True, "choices": ["plan", "apply", "audit"]},
}


def run(task: Task) -> TaskResult:
    report, task.cluster = joined_files(Path(task.params["steps"]), task.params["failure"])
    report.details["mode"] = task.params["mode"]
    report.details["check_mode"] = task.check_mode and task.params["mode"] == "apply"
    return report


def main() -> None:
    run_module("conclude", ARGUMENT_SPEC, run)


if __name__ == "__main__":
    main()
