# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  target:
    description: What is to enforce the policies.
    type: str
    required: true
    choices:
      vap: The API server itself, through ValidatingAdmissionPolicy objects. It needs Kubernetes 1.30 or later.
      kinitiras: The kinitiras webhook, through ClusterValidatePolicy objects without this collection's extensions.
  action:
    description:
      - What the cluster does with a request that a rule rejects.
      - The default is V(Warn) for V(vap). For V(kinitiras) it is V(Deny), which is all that the webhook can do.
    type: str
    choices:
      Audit: Note it in the audit log.
      Warn: Warn the client.
      Deny: Refuse it.
  accept_unsupported:
    description: Whether a rule that the target cannot express is left out with a warning, instead of failing the task.
    type: bool
    default: false
  exempt_namespaces:
    description: Namespaces in which nothing is enforced, the Namespace itself included. V(*) stands for any text.
    type: list
    elements: str
    default: []
  set_name:
    description: Labels the objects, so that inventories that share a cluster do not prune each other's policies.
    type: str
    default: default
"""
