---
namespace: bulwark
name: k8s
version: 0.1.0
readme: README.md
description: Hold a fleet of Kubernetes and OpenShift clusters to one security baseline.
authors:
  - The bulwark.k8s maintainers
license:
  - Apache-2.0
tags:
  - security
  - kubernetes
  - openshift
  - policy
repository: ""
build_ignore:
  - .ci
  - .dev
  - .gitignore
  - .ansible*
  - .yamllint
  - Makefile
  - pyproject.toml
  - requirements-dev.txt
  - examples/output
  - extensions
  - tests
  - "*.tar.gz"
