---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rootsyncs.configsync.gke.io
spec:
  group: configsync.gke.io
  scope: Namespaced
  names: {kind: RootSync, plural: rootsyncs}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: reposyncs.configsync.gke.io
spec:
  group: configsync.gke.io
  scope: Namespaced
  names: {kind: RepoSync, plural: reposyncs}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
