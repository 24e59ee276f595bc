---
apiVersion: configsync.gke.io/v1beta1
kind: RootSync
metadata:
  name: platform
  namespace: config-management-system
spec:
  sourceType: oci
  sourceFormat: unstructured
  oci:
    image: registry.example.com/platform/config:1.4.0
    auth: k8sserviceaccount
