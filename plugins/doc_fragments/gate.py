# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  gate:
    description:
      - Whether policy must pass. While this is on, at least one policy must select at least one of the objects.
      - With V(false), no policy checks the objects. The dry run still happens.
    type: bool
    default: true
  force_conflicts:
    description:
      - Whether to take over fields that another field manager owns, instead of failing.
      - 'The annotation C(bulwark.k8s/force-conflicts: "true") does so for one object.'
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
  adopt:
    description:
      - Whether to take over all that client-side C(kubectl apply) wrote, and remove what the manifest no longer gives.
      - Use it only if each manifest is the whole object. Without it, each such leftover field is a warning.
    type: bool
    default: false
    version_added: 0.2.0
  exclusive:
    description: Whether to remove the fields that someone added by hand. Without it, each is a warning.
    type: bool
    default: false
    version_added: 0.2.0
  ignore_fields:
    description:
      - Live fields that are left to whoever has them. The manifest's value is used only if the field is not there yet.
      - Each entry has C(kind), C(namespace), C(name) and C(paths), such as V(/spec/replicas). They are shell patterns,
        as in a waiver, and an entry without a C(namespace) matches only cluster-scoped objects.
    type: list
    elements: dict
    default: []
    version_added: 0.2.0
  recreate:
    description:
      - Whether to delete and create an object whose immutable field has changed. Policy checks both steps.
      - 'The annotation C(bulwark.k8s/recreate: "true") does so for one object. One that holds data is never recreated.'
    type: bool
    default: false
    version_added: 0.2.0
  create_namespaces:
    description: Whether to create the Namespaces that objects need, and that neither the cluster nor the batch has.
    type: bool
    default: false
    version_added: 0.2.0
attributes:
  check_mode:
    description: Can run in check mode, and predicts what would change.
    details: An object whose dry run needs another of the batch, such as its Namespace, is only checked as written.
    support: full
  diff_mode:
    description: Shows what it changes in diff mode.
    details: The live object is compared with the result of the dry run.
    support: full
  idempotent:
    description: A second run with the same input reports no change.
    support: full
"""

    APPLY_SET = r"""
options:
  apply_set:
    description:
      - The name under which the cluster records the objects that were applied. One that has left the source is then an
        C(orphan) finding, which is a C(warn) in an apply and a C(fail) in an audit.
      - Runs that write to one set take turns.
    type: str
    version_added: 0.2.0
  apply_set_namespace:
    description: The namespace of the set's record, which is a ConfigMap, and of its Lease.
    type: str
    default: kube-system
    version_added: 0.2.0
"""

    BATCH = r"""
options:
  lease_timeout:
    description: How many seconds to wait for another run of the O(apply_set) to end, before failing.
    type: float
    default: 120
    version_added: 0.2.0
  prune_kinds:
    description:
      - The kinds that hold data or other objects, and that O(prune) may delete all the same.
      - They are V(Namespace), V(CustomResourceDefinition), V(PersistentVolume), V(PersistentVolumeClaim),
        V(VolumeSnapshot) and V(VolumeSnapshotContent), and a V(StatefulSet), V(RootSync) or V(RepoSync) that is set to
        delete what it made.
    type: list
    elements: str
    default: []
    version_added: 0.2.0
  allow_empty:
    description: Whether O(prune) goes on although the source, or a file, overlay or chart of it, gives no objects.
    type: bool
    default: false
    version_added: 0.2.0
  wait:
    description:
      - Whether to wait until every object is ready, by the rules of kstatus, and every deleted one is gone.
      - The task fails as soon as one cannot become ready, and O(on_failure) applies.
    type: bool
    default: false
    version_added: 0.2.0
  wait_timeout:
    description:
      - How many seconds all waits may take together.
      - It also limits the waits that do not need O(wait), for dependencies, Helm hooks and webhooks.
    type: float
    default: 300
    version_added: 0.2.0
"""
