---
# One host is one cluster, reached through the kubeconfig context of the same name.
fleet:
  hosts:
    staging:
    production:
