---
galaxy_info:
  author: The bulwark.k8s maintainers
  description: Apply RootSyncs and RepoSyncs with the right credentials
  license: Apache-2.0
  min_ansible_version: "2.16"
