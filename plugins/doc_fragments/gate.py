# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  gate:
    description:
      - Whether policy must pass. While this is on, at least one policy must select at least one of the objects.
      - With V(false), no policy judges the objects. The dry run still happens.
    type: bool
    default: true
  force_conflicts:
    description: Whether to take over fields that another field manager owns, instead of failing.
    type: bool
    default: false
  accept_profile_loss:
    description:
      - Whether to write a SPOD although the operator would then delete profiles, or could not install them.
      - A waiver for the policy C(spod) accepts the loss of just the profiles that it names.
    type: bool
    default: false
  field_manager:
    description: The owner of the applied fields. A field that it owns and no longer applies is removed.
    type: str
    default: bulwark
  on_failure:
    description: What to do when the batch stops after some of it has been written. The task fails either way.
    type: str
    default: stop
    choices:
      stop: Leave what was written.
      rollback: >-
        Restore what this task updated and delete what it created, unless someone else has changed it since. No
        Namespace, CRD or volume is deleted, and no deleted object is recreated. Each entry of C(changes) then has
        C(rolled_back), and in C(left) the reason why it stays.
attributes:
  check_mode:
    description: Can run in check mode, and predicts what would change.
    details: An object whose Namespace or CRD does not exist yet is only judged as written.
    support: full
  diff_mode:
    description: Shows what it changes in diff mode.
    details: The live object is compared with the result of the dry run.
    support: full
  idempotent:
    description: A second run with the same input reports no change.
    support: full
"""
