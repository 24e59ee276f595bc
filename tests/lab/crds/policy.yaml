---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clustervalidatepolicies.policy.kcloudlabs.io
spec:
  group: policy.kcloudlabs.io
  scope: Cluster
  names: {kind: ClusterValidatePolicy, plural: clustervalidatepolicies, shortNames: [cvp]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
