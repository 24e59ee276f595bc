# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations

_RECORD = """\
  dest:
    description:
      - A file for the whole result, as versioned JSON. Missing folders are created.
      - It is also written in check mode and when the task fails, and writing it is not a change.
      - Once it is written, the task returns its path as C(result_file).
    type: path
  max_findings:
    description: How many findings the task returns, worst first. O(dest) always gets all of them.
    type: int
    default: 200
  run_id:
    description: Recorded in O(dest), so that a report can tell this run's result from an earlier one's.
    type: str
  cluster_name:
    description: Recorded in O(dest), as the name under which a report lists the result.
    type: str
"""


class ModuleDocFragment:
    DOCUMENTATION = (
        r"""
options:
  waivers:
    description:
      - Findings to accept. A waived finding is a C(skip), and fails nothing.
      - Each has C(policy), C(resources), C(reason), C(owner) and C(expires), and may have C(rule), C(ruleDigest) and
        C(covers). C(docs/reference/waivers.md) describes them.
    type: list
    elements: dict
    default: []
  waiver_paths:
    description: Files, folders or globs that hold more O(waivers). Each must match a file.
    type: list
    elements: path
    default: []
  root:
    description:
      - The folder against which the paths of files to read are resolved. Findings name files relative to it.
      - On a local connection, V(.) is the playbook's folder.
    type: path
    default: .
"""
        + _RECORD
    )

    RECORD = f"options:\n{_RECORD}"

    FAIL_ON = r"""
options:
  fail_on:
    description: Which findings fail the task. Malformed input fails it in any case.
    type: str
    default: violation
    choices:
      violation: A C(fail) or an C(error).
      error: Only an C(error), which means that something could not be checked.
      never: None. Read RV(ignore:passed) instead.
"""

    READ_ONLY = r"""
options: {}
attributes:
  check_mode:
    description: Can run in check mode.
    details: It changes nothing, so it behaves the same.
    support: full
  diff_mode:
    description: Shows what it changes in diff mode.
    details: It changes nothing.
    support: N/A
  idempotent:
    description: A second run with the same input reports no change.
    support: full
"""
