---
galaxy_info:
  author: The bulwark.k8s maintainers
  description: Render every role's objects, and take them through the policy gate as one batch
  license: Apache-2.0
  min_ansible_version: "2.16"
