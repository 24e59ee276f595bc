# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations


class ModuleDocFragment:
    POLICIES = r"""
options:
  policies:
    description:
      - Policies, used together with those in O(policy_paths).
      - Each is a ClusterValidatePolicy, a ValidatingAdmissionPolicy, or Kyverno's ValidatingPolicy. The bindings and
        the params of a ValidatingAdmissionPolicy go here too.
    type: list
    elements: dict
    default: []
  policy_paths:
    description: Files, folders or globs that hold more O(policies). Each must match a file.
    type: list
    elements: path
    default: []
requirements:
  - google-re2
  - PyYAML
  - rapidyaml
  - cel-expr-python, for CEL only
  - cue 0.11 or later on PATH, for C(cue) rules only
"""

    RESOURCES = r"""
options:
  resources:
    description: Kubernetes objects, used together with those in O(resource_paths). They are never logged.
    type: list
    elements: dict
    default: []
  resource_paths:
    description:
      - Files, folders or globs that hold Kubernetes objects. Each must match a file.
      - They are read as C(kubectl --recursive) reads them, and never templated. A kustomization is built, and text
        that Ansible Vault encrypted is decrypted. C(docs/reference/manifests.md) has the details.
    type: list
    elements: path
    default: []
  namespace:
    description: The namespace of a namespaced object that names none.
    type: str
    default: default
"""

    SOURCES = r"""
options:
  charts:
    description:
      - Helm charts, which are rendered with their CRDs. No Helm release is recorded. The entries are never logged.
      - Each needs C(chart), a folder, an archive, a URL, an OCI reference, or a name in the repository C(repo).
      - It may have C(version), C(release), C(namespace), C(values), C(values_files) and C(plain_http).
        C(docs/reference/helm.md) describes them.
    type: list
    elements: dict
    default: []
    version_added: 0.2.0
  exclude:
    description:
      - Patterns for the files and folders to leave out of the manifests' paths, such as V(tests) or V(*.values.yaml).
      - A pattern matches the end of a path. V(*) stays within one name, and V(**) stands for any number of folders.
    type: list
    elements: str
    default: []
    version_added: 0.2.0
  render_timeout:
    description: How many seconds C(kustomize) or C(helm) may take for one kustomization or chart.
    type: float
    default: 120
    version_added: 0.2.0
requirements:
  - kustomize or kubectl on PATH, for kustomizations only
  - helm 3 or later on PATH, for O(charts) only
"""

    ENGINES = r"""
options:
  http_allow:
    description:
      - The origins that policies may send requests to, such as V(https://cmdb.example.com:8443).
      - It also holds for redirects and C(authUrl). A request to any other origin is an C(error), and is not sent.
    type: list
    elements: str
    default: []
  http_timeout:
    description: How many seconds a policy's HTTP request may take, from start to end.
    type: float
    default: 5
  cue_timeout:
    description: How many seconds a C(cue) rule may take for one object.
    type: float
    default: 10
  kubernetes_version:
    description:
      - The Kubernetes version, such as V("1.34"), whose schemas objects and policies are checked against. Put it in
        quotes, since YAML reads V(1.30) as V(1.3).
      - When it is set, an object that does not fit its schema is a C(fail). Otherwise it is a C(warn).
      - Charts are rendered for this version. A task that talks to a cluster uses the cluster's own version and schemas.
    type: str
    version_added: 0.2.0
"""
