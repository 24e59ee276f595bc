---
# A stand-in for the operator's CRD: the same names, and any spec.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: securityprofilesoperatordaemons.security-profiles-operator.x-k8s.io
spec:
  group: security-profiles-operator.x-k8s.io
  scope: Namespaced
  names:
    kind: SecurityProfilesOperatorDaemon
    plural: securityprofilesoperatordaemons
    shortNames: [spod]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
