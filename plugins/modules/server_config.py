#!/usr/bin/python
# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations

DOCUMENTATION = r"""
module: server_config
short_description: Validate and render the config of an API server or a controller
version_added: 0.1.0
author: The bulwark.k8s maintainers
description:
  - Validates, defaults and renders OpenShift's GenericAPIServerConfig or GenericControllerConfig, without a cluster.
  - For kube-apiserver it also gives the flags, the side files, and the checks of the CIS benchmark.
  - What the server would refuse is a C(fail), and what it would ignore is a C(warn).
    C(docs/reference/server-config-checks.md) lists the rules.
extends_documentation_fragment:
  - bulwark.k8s.results
  - bulwark.k8s.results.fail_on
  - bulwark.k8s.results.read_only
options:
  kind:
    description: Which of the two types the config is.
    type: str
    required: true
    choices: [apiserver, controller]
  config:
    description:
      - The config with upstream's field names, or a ConfigMap that holds it. It is never logged.
      - With a component's C(kind), such as C(KubeAPIServerConfig), it may have that component's own fields too.
    type: dict
  config_path:
    description: A YAML or JSON file to read in place of O(config).
    type: path
  directory:
    description: The folder in which the server finds RV(files). The config's relative paths are resolved against it.
    type: str
    default: /etc/kubernetes/server-config
  server_name:
    description: The server's name, for findings and waivers. A controller's Lease defaults to C(NAME-lock).
    type: str
  lease_namespace:
    description: The default namespace of a controller's Lease. Without it, the controller takes its pod's.
    type: str
  single_node:
    description: Whether a leader election with no duration set gets the longer ones of a single-node control plane.
    type: bool
    default: false
  tls_profile:
    description:
      - V(Old), V(Intermediate), V(Modern), or a whole C(tlsSecurityProfile), which may be C(Custom).
      - It sets C(minTLSVersion) and C(cipherSuites).
    type: raw
  cis:
    description: What a CIS check gives that kube-apiserver's flags do not meet.
    type: str
    default: warn
    choices: [warn, fail, ignore]
  check_files:
    description:
      - Whether to check the certificates, keys and other files that the config names, where this task runs.
      - RV(files) count as written. M(bulwark.k8s.server_files) makes the same checks on another machine.
    type: bool
    default: false
  min_valid_days:
    description: A certificate with fewer days left is a C(warn).
    type: int
    default: 30
  extra_files:
    description: More entries for RV(files), each with a C(name) and its C(content). All count as secret.
    type: list
    elements: dict
    default: []
  config_map:
    description:
      - The C(name) and C(namespace) of a ConfigMap for the rendered files, and the config's C(key) if that is not
        C(config.yaml).
      - It leaves out O(extra_files), and a config that holds a credential is refused.
    type: dict
  review_dir:
    description:
      - A folder of its own for a copy of the rendered files, with credentials hidden. It is written as O(dest) is.
      - With it, the task does not warn that credentials are hidden.
    type: path
requirements:
  - cryptography, for O(check_files)
  - google-re2, for C(corsAllowedOrigins)
seealso:
  - module: bulwark.k8s.server_files
  - plugin: bulwark.k8s.string_source
    plugin_type: lookup
"""

EXAMPLES = r"""
- name: Render kube-apiserver's flags
  bulwark.k8s.server_config:
    kind: apiserver
    tls_profile: Modern
    config:
      servingInfo: {bindAddress: "0.0.0.0:6443", certFile: tls.crt, keyFile: tls.key}
      admission: {enabledPlugins: [NodeRestriction]}
  register: apiserver

- name: Find out how long an operator can be without a leader
  bulwark.k8s.server_config:
    kind: controller
    config: {}
    single_node: true
  register: operator
"""

RETURN = r"""
config:
  description:
    - The config with its defaults, and with absolute paths.
    - Here and in RV(flags) and RV(files), credentials are hidden unless the task has C(no_log). O(dest) gets none.
  returned: when the input is valid
  type: dict
flags:
  description: kube-apiserver's flags, sorted by name. Other components have none.
  returned: when the input is valid
  type: list
  elements: str
  sample: [--bind-address=0.0.0.0, --secure-port=6443]
files:
  description: The files for O(directory), each with its C(path) and C(content), and C(hidden) if that is not whole.
  returned: when the input is valid
  type: list
  elements: dict
needs:
  description: The files that the server will read, for M(bulwark.k8s.server_files) to check.
  returned: when the input is valid
  type: list
  elements: dict
manifests:
  description: The ConfigMap, if O(config_map) asks for one.
  returned: when the input is valid
  type: list
  elements: dict
leader_election:
  description: What follows from a controller's durations, in seconds. Null if there is no valid election.
  returned: when the input is valid
  type: dict
  sample: {retries: 4, clock_skew: 30, tolerated_outage: 78, takeover_after_crash: 163, takeover_after_release: 26}
# `make docs` writes the rest.
passed:
  description: Whether there is no C(fail) and no C(error) finding.
  returned: always
  type: bool
summary:
  description: How many objects were checked, and how many checks ended in each way.
  returned: always
  type: dict
  sample: {resources: 3, pass: 10, fail: 1, error: 0, warn: 0, skip: 0}
findings:
  description: Everything but passes, worst first. C(docs/reference/results.md) describes the fields.
  returned: always
  type: list
  elements: dict
truncated:
  description: Whether O(max_findings) cut RV(findings) short.
  returned: always
  type: bool
msg:
  description: The result as lines for people to read.
  returned: always
  type: str
"""

from datetime import datetime, timezone
from pathlib import Path

from ..module_utils.core.data import plain
from ..module_utils.core.waivers.waiver import read_waivers
from ..module_utils.openshift.server.defaults import DIRECTORY
from ..module_utils.openshift.server.file_checks import MIN_VALID_DAYS, FileChecker
from ..module_utils.openshift.server.masking import masked_config, masked_flag
from ..module_utils.task.module import run_module
from ..module_utils.task.options import FAIL_ON, RESULTS, ArgumentSpec
from ..module_utils.task.review_folder import write_for_review
from ..module_utils.task.task import Task, TaskResult
from ..module_utils.workflows.server.delivery import config_map, listed, machine_files
from ..module_utils.workflows.server.disk import reader_after
from ..module_utils.workflows.server.render import render_config, server_waivers

ARGUMENT_SPEC: ArgumentSpec = {
    **RESULTS,
    **FAIL_ON,
    "kind": {"type": "str", "required": True, "choices": ["apiserver", "controller"]},
    "config": {"type": "dict"},
    "config_path": {"type": "path"},
    "directory": {"type": "str", "default": DIRECTORY},
    "server_name": {"type": "str"},
    "lease_namespace": {"type": "str"},
    "single_node": {"type": "bool", "default": False},
    "tls_profile": {"type": "raw"},
    "cis": {"type": "str", "default": "warn", "choices": ["warn", "fail", "ignore"]},
    "check_files": {"type": "bool", "default": False},
    "min_valid_days": {"type": "int", "default": MIN_VALID_DAYS},
    "extra_files": {"type": "list", "elements": "dict", "default": []},
    "config_map": {"type": "dict"},
    "review_dir": {"type": "path"},
}


def run(task: Task) -> TaskResult:
    params = task.params
    server, source = render_config(params)
    texts = machine_files(server, plain(params["extra_files"]), params["directory"])
    if params["check_files"]:
        checker = FileChecker(reader_after(texts), datetime.now(timezone.utc), params["min_valid_days"])
        checker.add_to(server.verdict, server.needs, server.identity, source)
    whole = {"config": server.config, "flags": server.flags, "files": listed(texts, masked=False)}
    details = {
        "config": masked_config(server.config),
        "flags": list(map(masked_flag, server.flags)),
        "files": listed(texts, masked=True),
        "needs": [need._asdict() for need in server.needs],
        "manifests": [config_map(server, plain(params["config_map"]))] if params["config_map"] else [],
        "leader_election": server.timings,
    }
    if params["review_dir"]:
        write_for_review(server.files, Path(params["review_dir"]), params)
    elif not task.no_log and any("hidden" in file for file in details["files"]):
        task.warn("The credentials in the result are hidden. Set no_log on the task to get them.")
    waivers = server_waivers(read_waivers(params["waivers"], params["waiver_paths"], Path(params["root"])))
    return TaskResult(waivers.applied_to(server.verdict), details, private=whole if task.no_log else {})


def main() -> None:
    run_module("server_config", ARGUMENT_SPEC, run)


if __name__ == "__main__":
    main()
