---
galaxy_info:
  author: The bulwark.k8s maintainers
  description: Private. The values that the other roles share
  license: Apache-2.0
  min_ansible_version: "2.16"
