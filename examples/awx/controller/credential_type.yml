---
name: Fleet kubeconfig
description: One kubeconfig with a context for each cluster
kind: cloud
inputs:
  fields:
    - {id: kubeconfig, label: Kubeconfig, type: string, multiline: true, secret: true}
  required: [kubeconfig]
injectors:
  file:
    template: !unsafe "{{ kubeconfig }}"
  env:
    KUBECONFIG: !unsafe "{{ tower.filename }}"
