---
galaxy_info:
  author: The bulwark.k8s maintainers
  description: Write a server's config to its machines, or to a ConfigMap through the policy gate
  license: Apache-2.0
  min_ansible_version: "2.16"
