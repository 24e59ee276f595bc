#!/usr/bin/python
# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations

DOCUMENTATION = r"""
module: spod_profile_export
short_description: Write recorded security profiles to files, for review
version_added: 0.3.0
author: The bulwark.k8s maintainers
description:
  - Writes the profiles that a cluster's ProfileRecordings have made to files that C(spod_profile_paths) reads.
  - A profile is named after its recording and its container. The replicas of that container are merged with each other
    and with what the file already holds, so all the clusters of a play may export to one place.
  - It only adds. Comments, other documents, and all that the file denies stay as they are.
options:
  dest:
    description:
      - A folder, or one file whose name ends in C(.yaml) or C(.yml). Missing folders are created.
      - In a folder, a profile goes to the file that already has it, or else to C(NAME.yaml).
    type: path
    required: true
  recordings:
    description: The names of the recordings to export. One that has made no profile is an error. The default is all.
    type: list
    elements: str
    default: []
  namespaces:
    description:
      - Only the recordings of these namespaces.
      - Operators 0.9 and 0.10 keep no record of where a profile was recorded, so there it leaves nothing out.
    type: list
    elements: str
    default: []
extends_documentation_fragment:
  - bulwark.k8s.inputs.root
  - bulwark.k8s.connection
attributes:
  check_mode:
    description: Can run in check mode, and predicts what would change.
    support: full
  diff_mode:
    description: Shows what it changes in diff mode.
    support: full
  idempotent:
    description: A second run with the same input reports no change.
    support: full
seealso:
  - module: bulwark.k8s.spod_profile_info
"""

EXAMPLES = r"""
- name: Add all that has been recorded to the profiles under review
  bulwark.k8s.spod_profile_export:
    dest: profiles
  diff: true
"""

RETURN = r"""
profiles:
  description:
    - Each recorded profile, with its file and the syscalls that are new there.
    - C(withheld_syscalls) were recorded, and the profile or its base denies them or allows them only with certain
      arguments.
    - C(withheld_access) was recorded, and the AppArmor profile denies it, such as C(write /etc/passwd) or C(allowRaw).
      It is also a glob that would take away access which the profile gives.
  returned: success
  type: list
  elements: dict
  sample:
    - {kind: SeccompProfile, name: web-app, file: profiles/web-app.yaml, changed: true, new_syscalls: [accept4],
       withheld_syscalls: [], withheld_access: []}
# `make docs` writes the rest.
"""


from contextlib import nullcontext
from pathlib import Path

from ..module_utils.base.data import Object
from ..module_utils.base.errors import refuse
from ..module_utils.base.options import ArgumentSpec
from ..module_utils.base.validation import list_of, then, word
from ..module_utils.cluster.api import Api
from ..module_utils.cluster.discovery import Discovery
from ..module_utils.cluster.store import NAMESPACE_NAME
from ..module_utils.components.spod.chain.live.reader import ChainReader
from ..module_utils.components.spod.export.files import ProfileFiles, taking_turns
from ..module_utils.components.spod.export.recorded import recorded_profiles
from ..module_utils.task.module import run_module
from ..module_utils.task.options import CONNECTION, ROOT
from ..module_utils.task.task import Task

ARGUMENT_SPEC: ArgumentSpec = {
    "dest": {"type": "path", "required": True},
    "recordings": {"type": "list", "elements": "str", "default": []},
    "namespaces": {"type": "list", "elements": "str", "default": []},
    **ROOT,
    **CONNECTION,
}


def run(task: Task) -> Object:
    params, dest, root = task.params, task.params["dest"], Path(task.params["root"])
    refuse([*word(dest, "dest"), *list_of(then(word, NAMESPACE_NAME))(params["namespaces"], "namespaces")])
    reader = ChainReader(Discovery(Api(task.connect())))
    recorded = recorded_profiles(reader, params["recordings"], params["namespaces"])
    if not recorded:
        task.warn("nothing has been recorded: a recording makes a profile when a pod that it records has ended")
    with nullcontext() if task.check_mode or not recorded else taking_turns(dest, root):
        files = ProfileFiles(dest, root)
        exported = list(map(files.merge, recorded))
        if not task.check_mode:
            files.write()
    profiles = [one.as_dict() for one in exported]
    for one in profiles:
        if withheld := [*one["withheld_syscalls"], *one["withheld_access"]]:
            task.warn(f"{one['file']}: {one['name']} keeps its own rule for {', '.join(withheld)}")
    for file, _, before, after, base in exported:
        if base and before != after:
            task.warn(
                f"{file}: dest does not have the base {base}, so check that the new syscalls are none that it denies"
            )
    diff = [one.diff() for one in exported if one.before != one.after]
    return {"changed": bool(diff), "profiles": profiles, **({"diff": diff} if task.diff else {})}


def main() -> None:
    run_module("spod_profile_export", ARGUMENT_SPEC, run)


if __name__ == "__main__":
    main()
