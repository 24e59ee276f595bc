---
galaxy_info:
  author: The bulwark.k8s maintainers
  description: Configure the Security Profiles Operator, through the policy gate
  license: Apache-2.0
  min_ansible_version: "2.16"
