---
galaxy_info:
  author: The bulwark.k8s maintainers
  description: Merge the clusters' results into one verdict, and write it as reports
  license: Apache-2.0
  min_ansible_version: "2.16"
