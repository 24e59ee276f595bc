#!/usr/bin/python
# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations

DOCUMENTATION = r"""
module: write_manifests
short_description: Write objects to a file that is fit to show
version_added: 0.1.0
author: The bulwark.k8s maintainers
description:
  - Writes objects as P(bulwark.k8s.to_masked_yaml#filter) gives them, with the values of Secrets hidden.
  - The file is replaced atomically, and missing folders are created.
  - It is kept for playbooks that were written for 0.1.0. The roles no longer need it.
options:
  resources:
    description: Kubernetes objects. They are never logged.
    type: list
    elements: dict
    required: true
  dest:
    description: The file.
    type: path
    required: true
attributes:
  check_mode:
    description: Can run in check mode.
    support: full
  diff_mode:
    description: Shows what it changes in diff mode.
    support: full
  idempotent:
    description: A second run with the same input reports no change.
    support: full
"""

EXAMPLES = r"""
- name: Keep a copy for review
  bulwark.k8s.write_manifests:
    resources: "{{ query('bulwark.k8s.manifests', 'manifests') }}"
    dest: output/review.yaml
"""

RETURN = r"""
dest:
  description: The file.
  returned: success
  type: str
"""

from pathlib import Path

from ..module_utils.core.data import Object
from ..module_utils.task.manifest_file import write_manifests
from ..module_utils.task.module import run_module
from ..module_utils.task.options import ArgumentSpec
from ..module_utils.task.task import Task

ARGUMENT_SPEC: ArgumentSpec = {
    "resources": {"type": "list", "elements": "dict", "required": True},
    "dest": {"type": "path", "required": True},
}


def run(task: Task) -> Object:
    dest = Path(task.params["dest"])
    changed, diff = write_manifests(dest, task.params["resources"], task.check_mode)
    return {"changed": changed, "dest": str(dest), **({"diff": diff} if task.diff else {})}


def main() -> None:
    run_module("write_manifests", ARGUMENT_SPEC, run)


if __name__ == "__main__":
    main()
