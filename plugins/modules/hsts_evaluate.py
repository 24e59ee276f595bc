#!/usr/bin/python
# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations

DOCUMENTATION = r"""
module: hsts_evaluate
short_description: Tell whether OpenShift's HSTS policies admit Routes, and whether their users are protected
version_added: 0.1.0
author: The bulwark.k8s maintainers
description:
  - Gives the verdict and the reason of OpenShift's admission plugin. A refusal is a C(fail).
  - Adds a C(warn) where a Route is admitted and its users get no header, or not the one that the policy demands.
  - Flags a policy that is shadowed, malformed or impossible to meet.
  - On a cluster it only reads, and checks each Route as if its annotation were being set now.
extends_documentation_fragment:
  - bulwark.k8s.inputs.resources
  - bulwark.k8s.inputs.sources
  - bulwark.k8s.results
  - bulwark.k8s.results.fail_on
  - bulwark.k8s.results.read_only
  - bulwark.k8s.connection
options:
  policies:
    description: RequiredHSTSPolicy entries, in order. By default, those of the Ingress C(cluster), given or live.
    type: list
    elements: dict
  old_resources:
    description: The stored versions of Routes that are being updated. A cluster supplies its own.
    type: list
    elements: dict
    default: []
  references:
    description: More objects among which to find the Routes' Namespaces. A cluster supplies its own.
    type: list
    elements: dict
    default: []
  reference_paths:
    description: Files, folders or globs that hold more O(references).
    type: list
    elements: path
    default: []
  domain:
    description: The domain of generated hosts. By default, that of the Ingress C(cluster).
    type: str
  live:
    description:
      - Whether to check the cluster's Routes. Given Routes and Namespaces then count as about to be applied.
      - By default it does so if there are no O(resources), O(resource_paths) or O(charts).
    type: bool
  namespaces:
    description: Check only the live Routes in these namespaces.
    type: list
    elements: str
    default: []
  preview:
    description: Whether a live Route that does not comply is only a C(warn), as admission leaves it in service.
    type: bool
    default: false
  repair:
    description: Whether to return RV(repairs). A Route that has one is then only a C(warn).
    type: bool
    default: false
seealso:
  - plugin: bulwark.k8s.hsts_header
    plugin_type: filter
"""

EXAMPLES = r"""
- name: Check a Route before it is applied
  bulwark.k8s.hsts_evaluate:
    policies:
      - domainPatterns: ["*.example.com"]
        maxAge: {smallestMaxAge: 31536000}
    resources:
      - apiVersion: route.openshift.io/v1
        kind: Route
        metadata:
          name: shop
          annotations: {haproxy.router.openshift.io/hsts_header: max-age=31536000}
        spec: {host: shop.example.com, to: {kind: Service, name: web}, tls: {termination: edge}}
"""

RETURN = r"""
repairs:
  description:
    - For M(bulwark.k8s.gated_apply), which then changes only the annotation of each live Route that falls short.
    - A Route with a waiver or a controller is left out.
  returned: with O(repair), on a cluster
  type: list
  elements: dict
cluster:
  description: The C(server) that was asked, and the C(uid) of its C(kube-system) Namespace, which is null if unread.
  returned: when a cluster was asked
  type: dict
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

from ..module_utils.cluster.api import Api
from ..module_utils.cluster.discovery import Discovery
from ..module_utils.core.data import plain
from ..module_utils.core.errors import refuse
from ..module_utils.core.manifests.reader import read_manifests
from ..module_utils.openshift.hsts.evaluate import RouteEvaluation, RouteInputs, evaluate_offline
from ..module_utils.openshift.hsts.lint import CHECK
from ..module_utils.task.connection import given_connection
from ..module_utils.task.inputs import SOURCES, given_manifests, given_resources, given_waivers
from ..module_utils.task.module import run_module
from ..module_utils.task.options import CONNECTION, FAIL_ON, RESOURCES, RESULTS, ArgumentSpec, manifests_options
from ..module_utils.task.task import Task, TaskResult
from ..module_utils.workflows.hsts.live import OpenShift

_LIVE_ONLY: ArgumentSpec = {
    "namespaces": {"type": "list", "elements": "str", "default": []},
    "preview": {"type": "bool", "default": False},
    "repair": {"type": "bool", "default": False},
}
ARGUMENT_SPEC: ArgumentSpec = {
    **RESOURCES,
    **SOURCES,
    **RESULTS,
    **FAIL_ON,
    **CONNECTION,
    **_LIVE_ONLY,
    **manifests_options("references", "reference_paths"),
    "policies": {"type": "list", "elements": "dict"},
    "old_resources": {"type": "list", "elements": "dict", "default": []},
    "domain": {"type": "str"},
    "live": {"type": "bool"},
}


def run(task: Task) -> TaskResult:
    params = task.params
    policies, waivers = plain(params["policies"]), given_waivers(params, CHECK)
    given = RouteInputs(
        given_resources(params), params["namespace"], given_manifests(params, "references", "reference_paths")
    )
    has_objects = params["resources"] or params["resource_paths"] or params["charts"]
    live = not has_objects if params["live"] is None else params["live"]
    misplaced = ["old_resources", "references", "reference_paths"] if live else _LIVE_ONLY
    refuse(f"{name}: has no meaning when live is {str(live).lower()}" for name in misplaced if params[name])
    if not live:
        old = RouteInputs(read_manifests(params["old_resources"], option="old_resources"), params["namespace"])
        return TaskResult(waivers.applied_to(evaluate_offline(policies, given, old, params["domain"])))
    api = Api(given_connection(task))
    openshift = OpenShift(api, Discovery(api), params["namespaces"])
    cluster = openshift.cluster(policies, given, params["domain"])
    evaluation = RouteEvaluation(cluster, params["preview"], waivers.waive, [] if params["repair"] else None)
    openshift.evaluate_routes(evaluation, given)
    return TaskResult(
        waivers.applied_to(evaluation.verdict(live=True)), {"repairs": evaluation.repairs} if params["repair"] else {}
    )


def main() -> None:
    run_module("hsts_evaluate", ARGUMENT_SPEC, run)


if __name__ == "__main__":
    main()
