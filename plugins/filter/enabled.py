# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations

DOCUMENTATION = r"""
name: enabled
short_description: Read a switch by the rules of an argument spec
version_added: 0.1.0
author: The bulwark.k8s maintainers
description:
  - The C(bool) filter takes V(y), which a role's argument spec accepts as true, for false. This agrees with the spec.
  - Text that is neither true nor false is an error.
  - It is kept for playbooks that were written for 0.1.0. The roles no longer need it.
options:
  _input:
    description: A boolean, or text such as a survey gives.
    type: raw
    required: true
"""

EXAMPLES = r"""
- name: Accept an answer as people type it
  ansible.builtin.assert:
    that: "'y' | bulwark.k8s.enabled"
"""

RETURN = r"""
_value:
  description: The switch.
  type: bool
"""

from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from ..module_utils.core.errors import InputError
from ..plugin_utils.filters import Filters, as_filters


def enabled(switch: Any) -> bool:
    try:
        return switch is not None and bool(boolean(switch))
    except TypeError:
        raise InputError(f"{switch!r} is neither true nor false") from None


class FilterModule:
    def filters(self) -> Filters:
        return as_filters(enabled)
