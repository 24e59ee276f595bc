---
__hsts_ingress:
  apiVersion: config.openshift.io/v1
  kind: Ingress
  metadata:
    name: cluster
    annotations: {bulwark.k8s/merge: "true"}
  spec:
    requiredHSTSPolicies: "{{ hsts_policies }}"
__hsts_applies: "{{ __common_mode == 'apply' }}"
hsts_rendered: "{{ [__hsts_ingress] + __hsts_routes.repairs | default([]) }}"
