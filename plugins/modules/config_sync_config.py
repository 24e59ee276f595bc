#!/usr/bin/python
# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations

DOCUMENTATION = r"""
module: config_sync_config
short_description: Check RootSyncs and RepoSyncs, and render their objects, with no cluster
version_added: 0.1.0
author: The bulwark.k8s maintainers
description:
  - Checks every rule that Config Sync's CRDs and manager would, and reports all faults at once.
  - A Secret or ConfigMap that is in neither O(secrets) nor O(references) may exist in the cluster, so it is a C(warn).
extends_documentation_fragment:
  - bulwark.k8s.config_sync
  - bulwark.k8s.config_sync.parts
  - bulwark.k8s.results
  - bulwark.k8s.results.fail_on
  - bulwark.k8s.results.read_only
options:
  references:
    description: Objects among which to find the Secrets, ConfigMaps and ServiceAccounts that the syncs need.
    type: list
    elements: dict
    default: []
  reference_paths:
    description: Files, folders or globs that hold more O(references).
    type: list
    elements: path
    default: []
  membership:
    description: The cluster's fleet Membership object, for the reconcilers of O(templates).
    type: dict
seealso:
  - module: bulwark.k8s.config_sync
"""

EXAMPLES = r"""
- name: Check the syncs in a folder
  bulwark.k8s.config_sync_config:
    sync_paths: [syncs]
"""

RETURN = r"""
manifests:
  description:
    - The Secrets, the syncs and the reconcilers, in that order.
    - Secret values are hidden, unless the task has C(no_log).
  returned: when the input is valid
  type: list
  elements: dict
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

from ..module_utils.config_sync.render import configure
from ..module_utils.config_sync.sync import CHECK
from ..module_utils.core.data import plain
from ..module_utils.core.scopes import Scopes
from ..module_utils.core.secrets import masked
from ..module_utils.task.inputs import given_manifests, given_waivers
from ..module_utils.task.module import run_module
from ..module_utils.task.options import FAIL_ON, RESULTS, SYNC_PARTS, SYNCS, ArgumentSpec, manifests_options
from ..module_utils.task.sync_inputs import given_syncs, given_templates
from ..module_utils.task.task import Task, TaskResult

ARGUMENT_SPEC: ArgumentSpec = {
    **SYNCS,
    **SYNC_PARTS,
    **RESULTS,
    **FAIL_ON,
    **manifests_options("references", "reference_paths"),
    "membership": {"type": "dict"},
}


def run(task: Task) -> TaskResult:
    params = task.params
    references = Scopes(params["namespace"]).place(given_manifests(params, "references", "reference_paths"))
    wanted = given_syncs(params), plain(params["secrets"]), given_templates(params)
    bodies, verdict = configure(*wanted, references, plain(params["membership"]))
    details, private = {"manifests": list(map(masked, bodies))}, {"manifests": bodies} if task.no_log else {}
    return TaskResult(given_waivers(params, CHECK).applied_to(verdict), details, private=private)


def main() -> None:
    run_module("config_sync_config", ARGUMENT_SPEC, run)


if __name__ == "__main__":
    main()
