#!/usr/bin/python
# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations

DOCUMENTATION = r"""
module: policy_audit
short_description: Check what is live in a cluster against policies
version_added: 0.1.0
author: The bulwark.k8s maintainers
description:
  - Lists the kinds that the policies select, page by page, and runs their CREATE and UPDATE rules on each object, with
    the object as its own old version. A policy with no selector covers every kind that can be listed.
  - It only reads. A kind that it may not list, or that the cluster does not serve, is an C(error).
  - The values of Secrets appear in no finding.
extends_documentation_fragment:
  - bulwark.k8s.inputs.policies
  - bulwark.k8s.inputs.sources
  - bulwark.k8s.inputs.engines
  - bulwark.k8s.gate.apply_set
  - bulwark.k8s.results
  - bulwark.k8s.results.fail_on
  - bulwark.k8s.results.read_only
  - bulwark.k8s.connection
options:
  namespaces:
    description:
      - Audit only these Namespaces and what is in them. Other cluster-scoped kinds are then left out.
      - One that does not exist is an C(error).
    type: list
    elements: str
    default: []
  installed_policies:
    description:
      - Whether to also run the ClusterValidatePolicy objects that are in the cluster.
      - A policy that the task gives takes the place of an installed one of the same name.
    type: bool
    default: false
  admission_policies:
    description:
      - Whether to also run the cluster's ValidatingAdmissionPolicies, with their bindings and params.
      - That shows which of the objects that are already there the cluster would refuse.
    type: bool
    default: false
    version_added: 0.2.0
  baseline:
    description: Objects that the cluster should have. One that is missing, or differs in a given field, is a C(fail).
    type: list
    elements: dict
    default: []
  baseline_paths:
    description: Files, folders or globs that hold more of the O(baseline).
    type: list
    elements: path
    default: []
  namespace:
    description: The namespace of a namespaced object in the O(baseline) that names none.
    type: str
    default: default
  exclusive:
    description:
      - Whether a field that someone added to an object of the O(baseline) by hand is a C(fail), and not a C(warn).
    type: bool
    default: false
    version_added: 0.2.0
  ignore_fields:
    description: Live fields that are never drift, in the form that M(bulwark.k8s.gated_apply) takes.
    type: list
    elements: dict
    default: []
    version_added: 0.2.0
  field_manager:
    description:
      - The field manager that applies the O(baseline). A field that it still owns and no longer gives is reported.
    type: str
    default: bulwark
    version_added: 0.2.0
  target:
    description:
      - If given, the policies must be installed just as M(bulwark.k8s.policy_install) would install them for this
        target. One that is missing or changed is a C(fail).
      - Give the same O(action), O(exempt_namespaces), O(set_name) and waivers as there. O(namespaces) turns this off.
    type: str
    choices: [vap, kinitiras]
    version_added: 0.2.0
  action:
    description:
      - The action with which the policies should be installed. The default is as in M(bulwark.k8s.policy_install).
    type: str
    choices: [Audit, Warn, Deny]
    version_added: 0.2.0
  exempt_namespaces:
    description: The namespaces that the installed policies should exempt. They are audited all the same.
    type: list
    elements: str
    default: []
    version_added: 0.2.0
  set_name:
    description: The set in which the policies should be installed.
    type: str
    default: default
    version_added: 0.2.0
seealso:
  - module: bulwark.k8s.policy_evaluate
  - module: bulwark.k8s.generate_waivers
"""

EXAMPLES = r"""
- name: Audit one namespace, and fail only if something could not be checked
  bulwark.k8s.policy_audit:
    policy_paths: [policies]
    namespaces: [shop]
    fail_on: error
    dest: output/audit.json
"""

RETURN = r"""
rules_not_run:
  description: The rules that target neither CREATE nor UPDATE.
  returned: when the input is valid
  type: list
  elements: dict
  sample: [{policy: owned-namespaces, rule: protected, operations: [DELETE]}]
kinds_not_listed:
  description: The cluster-scoped kinds that policies select and O(namespaces) left out.
  returned: when the input is valid
  type: list
  elements: dict
  sample: [{apiVersion: v1, kind: PersistentVolume}]
namespaces:
  description: As given, so that a report knows what was left out.
  returned: when the input is valid
  type: list
  elements: str
compared_baseline:
  description: Whether there was a O(baseline).
  returned: when the input is valid
  type: bool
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
cluster:
  description: The C(server) that was asked, and the C(uid) of its C(kube-system) Namespace, which is null if unread.
  returned: when the connection options are valid
  type: dict
cue_version:
  description: The version of CUE that ran the C(cue) rules, or null if none was needed.
  returned: when the input is valid
  type: str
  sample: 0.16.1
"""

from ..module_utils.core.waivers.register import POLICY_CHECKS
from ..module_utils.task.connection import given_connection
from ..module_utils.task.enforcement import ENFORCEMENT, given_settings
from ..module_utils.task.gate_options import APPLY_SET, GATE, OWNERSHIP
from ..module_utils.task.inputs import SOURCES, given_resources, given_waivers
from ..module_utils.task.module import run_module
from ..module_utils.task.options import (
    CONNECTION,
    FAIL_ON,
    NAMESPACE,
    POLICIES,
    RESULTS,
    ArgumentSpec,
    manifests_options,
)
from ..module_utils.task.policy_inputs import ENGINES, given_engines, given_policies
from ..module_utils.task.task import Task, TaskResult
from ..module_utils.workflows.audit.baseline import BaselineOptions
from ..module_utils.workflows.audit.run import AuditOptions, audit

ARGUMENT_SPEC: ArgumentSpec = {
    **POLICIES,
    **ENGINES,
    **RESULTS,
    **FAIL_ON,
    **CONNECTION,
    **NAMESPACE,
    **manifests_options("baseline", "baseline_paths"),
    **SOURCES,
    **OWNERSHIP,
    **APPLY_SET,
    **{name: ENFORCEMENT[name] for name in ("action", "exempt_namespaces", "set_name")},
    "target": ENFORCEMENT["target"] | {"required": False},
    "field_manager": GATE["field_manager"],
    "namespaces": {"type": "list", "elements": "str", "default": []},
    "installed_policies": {"type": "bool", "default": False},
    "admission_policies": {"type": "bool", "default": False},
}


def run(task: Task) -> TaskResult:
    params = task.params
    engines, waivers = given_engines(params), given_waivers(params, POLICY_CHECKS, "api-server", "baseline")
    policies = given_policies(
        params, engines, required=not (params["installed_policies"] or params["admission_policies"])
    )
    options = AuditOptions(
        params["namespaces"],
        params["installed_policies"],
        params["namespace"],
        task.tell_progress,
        BaselineOptions.of(params),
        given_settings(params) if params["target"] else None,
        params["admission_policies"],
    )
    connection = given_connection(task)
    baseline = given_resources(params, connection, "baseline", "baseline_paths")
    audited = audit(connection, policies, baseline, engines, options)
    details = {**audited.details(), "cue_version": engines.cue.version}
    return TaskResult(waivers.applied_to(audited.verdict), details, notes=audited.lines())


def main() -> None:
    run_module("policy_audit", ARGUMENT_SPEC, run)


if __name__ == "__main__":
    main()
