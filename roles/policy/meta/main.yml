---
galaxy_info:
  author: The bulwark.k8s maintainers
  description: Check objects against policy, and apply them only if all pass
  license: Apache-2.0
  min_ansible_version: "2.16"
