---
galaxy_info:
  author: The bulwark.k8s maintainers
  description: Run Config Sync reconcilers with only the credentials that they need
  license: Apache-2.0
  min_ansible_version: "2.16"
dependencies:
  - role: bulwark.k8s.common
