# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations

DOCUMENTATION = r"""
name: scratch_folder
short_description: The private folder of this run of Ansible
version_added: 0.1.0
author: The bulwark.k8s maintainers
description:
  - Ansible makes a folder on the controller for each run, and removes it at the end. It is the same for every host.
  - It is kept for playbooks that were written for 0.1.0. The roles no longer need it.
"""

EXAMPLES = r"""
- name: Show the folder
  ansible.builtin.debug:
    msg: "{{ lookup('bulwark.k8s.scratch_folder') }}"
"""

RETURN = r"""
_list:
  description: The folder's path.
  type: list
  elements: str
"""

from typing import Any

from ansible import constants
from ansible.plugins.lookup import LookupBase


class LookupModule(LookupBase):  # type: ignore[misc]  # ansible-core ships no types.
    def run(self, terms: list[Any], variables: Any = None, **options: Any) -> list[str]:
        # The config lookup would make a new folder each time that it is asked.
        return [constants.DEFAULT_LOCAL_TMP]
