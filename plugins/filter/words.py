# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations

DOCUMENTATION = r"""
name: words
short_description: Split a survey answer into a list
version_added: 0.1.0
author: The bulwark.k8s maintainers
description:
  - Takes a list, or text in which commas or white space separate the entries. Null and empty text give an empty list.
  - It is kept for playbooks that were written for 0.1.0. The roles no longer need it.
options:
  _input:
    description: The answer.
    type: raw
    required: true
"""

EXAMPLES = r"""
- name: Accept namespaces as a survey gives them
  ansible.builtin.assert:
    that: "'shop, billing' | bulwark.k8s.words == ['shop', 'billing']"
"""

RETURN = r"""
_value:
  description: The entries, as text.
  type: list
  elements: str
"""

from typing import Any

from ..module_utils.core.data import one_or_many
from ..plugin_utils.filters import Filters, as_filters


def words(answer: Any) -> list[str]:
    return [word for entry in one_or_many(answer) for word in str(entry).replace(",", " ").split()]


class FilterModule:
    def filters(self) -> Filters:
        return as_filters(words)
