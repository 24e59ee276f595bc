# Copyright the bulwark.k8s maintainers
# SPDX-License-Identifier: Apache-2.0

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  kubeconfig:
    description: A kubeconfig's path, several paths joined by C(:), or its content as a dictionary.
    type: raw
  context:
    description: The kubeconfig context to use, in place of the current one.
    type: str
  host:
    description: The API server's URL.
    type: str
  api_key:
    description: A bearer token.
    type: str
  username:
    description: A user name for basic authentication.
    type: str
  password:
    description: The password of O(username).
    type: str
  validate_certs:
    description: Whether to verify the API server's certificate. Turning it off gives a warning.
    type: bool
    aliases: [verify_ssl]
  ca_cert:
    description: The file with the CA certificates to verify the API server by.
    type: path
    aliases: [ssl_ca_cert]
  client_cert:
    description: The file with a client certificate.
    type: path
    aliases: [cert_file]
  client_key:
    description: The file with the key of O(client_cert).
    type: path
    aliases: [key_file]
  proxy:
    description: The URL of an HTTP proxy, in place of a kubeconfig's C(proxy-url) and of E(HTTPS_PROXY).
    type: str
  no_proxy:
    description: Hosts, domains and networks to reach without O(proxy), separated by commas.
    type: str
  proxy_headers:
    description: Headers for O(proxy). Their variables start with E(K8S_AUTH_PROXY_HEADERS_).
    type: dict
    suboptions:
      proxy_basic_auth:
        description: C(user:password) for the C(Proxy-Authorization) header.
        type: str
      basic_auth:
        description: C(user:password) for the C(Authorization) header.
        type: str
      user_agent:
        description: The C(User-Agent) header.
        type: str
  persist_config:
    description: Whether to save the refreshed token of an C(auth-provider) in the kubeconfig file.
    type: bool
  impersonate_user:
    description: The user to act as.
    type: str
  impersonate_groups:
    description: The groups to act as.
    type: list
    elements: str
  cluster_uid:
    description:
      - The UID of the C(kube-system) Namespace of the cluster that is meant, as C(cluster.uid) in a result gives it.
      - If another cluster answers, or the UID cannot be read, the task fails before it makes any other request.
    type: str
  connect_timeout:
    description: The seconds that opening a connection may take.
    type: float
    default: 10
  read_timeout:
    description: The seconds that the server, or an exec plugin, may take to answer.
    type: float
    default: 70
  retry_timeout:
    description:
      - The seconds for which a request is repeated while the server throttles it or has gone away.
      - A write that the server may have acted on is never repeated.
    type: float
    default: 30
requirements:
  - urllib3
  - kubernetes, for a kubeconfig's C(auth-provider)
  - PySocks, for a SOCKS proxy
notes:
  - A connection option that the task does not set is read from C(K8S_AUTH_) plus its name or alias in upper case.
  - With O(host) and a credential, no kubeconfig is read. Otherwise the options overwrite what the kubeconfig says.
  - With neither O(kubeconfig) nor O(context), a pod's service account comes before the default kubeconfig.
  - Set connection options once with C(module_defaults) for C(group/bulwark.k8s.cluster).
"""
