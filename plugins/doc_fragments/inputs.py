# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  policies:
    description: ClusterValidatePolicy objects, used together with those in O(policy_paths).
    type: list
    elements: dict
    default: []
  policy_paths:
    description: Files, folders or globs that hold ClusterValidatePolicy objects. Each must match a file.
    type: list
    elements: path
    default: []
  resources:
    description: Kubernetes objects, used together with those in O(resource_paths). They are never logged.
    type: list
    elements: dict
    default: []
  resource_paths:
    description:
      - Files, folders or globs that hold Kubernetes objects. Each must match a file.
      - They are read as C(kubectl --recursive) reads them, and never templated.
    type: list
    elements: path
    default: []
  root:
    description:
      - The folder against which the paths of manifests, policies and kubeconfigs are resolved.
      - Findings name files relative to it.
      - On a local connection, V(.) is the playbook's folder.
    type: path
    default: .
  namespace:
    description: The namespace of a namespaced object that names none.
    type: str
    default: default
requirements:
  - google-re2
  - PyYAML
  - rapidyaml
"""
