# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations


class ModuleDocFragment:
    POLICIES = r"""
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
requirements:
  - google-re2
  - PyYAML
  - rapidyaml
  - cue 0.11 or later on PATH, for C(cue) rules only
"""

    RESOURCES = r"""
options:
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
  namespace:
    description: The namespace of a namespaced object that names none.
    type: str
    default: default
"""

    ENGINES = r"""
options:
  http_allow:
    description:
      - The origins that policies may send requests to, such as V(https://cmdb.example.com:8443).
      - It also holds for redirects and C(authUrl). A request to any other origin is an C(error), and is not sent.
    type: list
    elements: str
    default: []
  http_timeout:
    description: How many seconds a policy's HTTP request may take, from start to end.
    type: float
    default: 5
  cue_timeout:
    description: How many seconds a C(cue) rule may take for one object.
    type: float
    default: 10
"""
