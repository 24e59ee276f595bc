# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  auth:
    description: How the sync authenticates.
    type: str
    required: true
    choices: [none, gcenode, gcpserviceaccount, k8sserviceaccount, ssh, cookiefile, token, githubapp]
  source_type:
    description: Where the sync reads from.
    type: str
    required: true
    choices: [git, oci, helm]
  ca_cert_secret_name:
    description: The Secret whose C(cert) key holds the source's CA certificate. If empty, there is no C(ca-cert).
    type: str
    default: ""
"""

    VOLUMES = r"""
options:
  secret_name:
    description: The Secret with the credentials. It is required when C(git-creds) or C(helm-creds) is kept.
    type: str
    default: ""
  membership:
    description:
      - The cluster's fleet Membership object.
      - If it has C(spec.workload_identity_pool) and C(spec.identity_provider), and O(auth) is V(gcpserviceaccount) or
        V(k8sserviceaccount), the C(gcp-ksa) volume is added.
    type: dict
"""
