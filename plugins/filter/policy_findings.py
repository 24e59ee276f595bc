# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations

DOCUMENTATION = r"""
name: policy_findings
short_description: Check objects against ClusterValidatePolicy rules
version_added: 0.1.0
author: The bulwark.k8s maintainers
description:
  - Gives the C(findings) of M(bulwark.k8s.policy_evaluate), for objects that are already in variables.
  - Only malformed input fails. For many objects, let the module read the files.
positional: policies
options:
  _input:
    description: A Kubernetes object, or a list of them.
    type: raw
    required: true
  policies:
    description: A ClusterValidatePolicy, or a list of them.
    type: raw
    required: true
  operation:
    description: The operation to judge the objects for.
    type: str
    default: CREATE
    choices: [CREATE, UPDATE, DELETE, CONNECT]
  old_resources:
    description: The object or objects as they were before an O(operation=UPDATE).
    type: raw
  namespace:
    description: The namespace of a namespaced object that names none.
    type: str
    default: default
"""

EXAMPLES = r"""
- name: Insist that nothing fails
  ansible.builtin.assert:
    that: objects | bulwark.k8s.policy_findings(policies) | selectattr('result', 'in', ['fail', 'error']) | length == 0
  vars:
    objects: "{{ query('bulwark.k8s.manifests', 'manifests') }}"
    policies: "{{ query('bulwark.k8s.manifests', 'policies') }}"
"""

RETURN = r"""
_value:
  description: Everything but passes, worst first. C(docs/results.md) describes the fields.
  type: list
  elements: dict
"""

from ..module_utils.core.data import Object
from ..module_utils.core.manifests.reader import read_manifests
from ..module_utils.policy.loader import load_policies
from ..module_utils.policy.offline import evaluate_offline
from ..plugin_utils.filters import Filters, as_filters, one_or_many


def policy_findings(
    resources: Object | list[Object],
    policies: Object | list[Object],
    operation: str = "CREATE",
    old_resources: Object | list[Object] | None = None,
    namespace: str = "default",
) -> list[Object]:
    verdict = evaluate_offline(
        load_policies(read_manifests(one_or_many(policies), option="policies")),
        read_manifests(one_or_many(resources)),
        read_manifests(one_or_many(old_resources), option="old_resources"),
        operation,
        namespace,
    )
    return [finding.as_dict() for finding in verdict.ordered()]


class FilterModule:
    def filters(self) -> Filters:
        return as_filters(policy_findings)
