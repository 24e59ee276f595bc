# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  spec:
    description:
      - The SPOD's spec in the flat or the grouped layout, or a whole manifest.
        C(docs/reference/spod.md) lists the fields.
      - A null field counts as not given. With no spec at all, M(bulwark.k8s.spod) leaves the SPOD alone.
    type: dict
  profiles:
    description: SeccompProfiles and SelinuxProfiles, written for any operator version.
    type: list
    elements: dict
    default: []
  profile_paths:
    description: Files, folders or globs that hold more O(profiles).
    type: list
    elements: path
    default: []
  profile_namespace:
    description: The namespace of a profile that names none. Only operator 0.8 has namespaced profiles.
    type: str
    default: default
"""

    OPERATOR = r"""
options:
  namespace:
    description: The operator's namespace. By default it is found, from the operator's Deployment or its SPOD.
    type: str
"""

    WAITING = r"""
options:
  wait_timeout:
    description: How many seconds a rollout may take.
    type: float
    default: 300
  restore:
    description:
      - Whether to put the previous spec back if the rollout fails. The task fails all the same.
      - Profiles that the operator has deleted do not come back.
    type: bool
    default: false
"""
