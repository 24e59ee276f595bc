---
galaxy_info:
  author: The bulwark.k8s maintainers
  description: Require HSTS of OpenShift's Routes
  license: Apache-2.0
  min_ansible_version: "2.16"
