---
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterValidatePolicy
metadata:
  name: signed-profiles
spec:
  resourceSelectors:
    - {apiVersion: security-profiles-operator.x-k8s.io/v1alpha1, kind: SecurityProfilesOperatorDaemon}
    - {apiVersion: security-profiles-operator.x-k8s.io/v1, kind: SecurityProfilesOperatorDaemon}
  validateRules:
    - name: verify-signatures
      severity: high
      targetOperations: [CREATE, UPDATE]
      template:
        type: condition
        condition:
          cond: Equal
          dataRef: {from: current, path: /spec/disableOciArtifactSignatureVerification, optional: true}
          value: {boolean: true}
          message: base profiles must have their signatures verified
    # From operator 1.0 the field is in a group. A cluster has only one of the two paths, so both are optional.
    - name: verify-signatures-grouped
      severity: high
      targetOperations: [CREATE, UPDATE]
      template:
        type: condition
        condition:
          cond: Equal
          dataRef: {from: current, path: /spec/security/disableOciArtifactSignatureVerification, optional: true}
          value: {boolean: true}
          message: base profiles must have their signatures verified
