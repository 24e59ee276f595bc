# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  sync:
    description: A RootSync or RepoSync, used together with O(syncs) and those in O(sync_paths).
    type: dict
  syncs:
    description: RootSync and RepoSync objects.
    type: list
    elements: dict
    default: []
  sync_paths:
    description: Files, folders or globs that hold RootSync and RepoSync objects. Each must match a file.
    type: list
    elements: path
    default: []
  namespace:
    description: The namespace of a RepoSync that names none. A RootSync's is V(config-management-system).
    type: str
    default: default
"""

    PARTS = r"""
options:
  secrets:
    description:
      - Secrets to create. Each has a C(name), its C(data) as plain text, and may have a C(namespace).
      - With no namespace, it is created wherever a sync names it. The values are never logged or shown.
    type: list
    elements: dict
    default: []
  templates:
    description:
      - For each reconciler that you run yourself, the file that holds its Deployment's template.
      - The key is the sync's name, or its C(namespace/name). Leave out the syncs that Config Sync's manager serves.
    type: dict
    default: {}
"""

    WAITING = r"""
options:
  wait:
    description: Whether to wait until each sync is done or failing. One that fails is a C(fail), with its own errors.
    type: bool
    default: false
  wait_timeout:
    description: How many seconds to wait for all the syncs. One that is still pending then is an C(error).
    type: float
    default: 300
"""
