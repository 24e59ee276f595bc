---
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterValidatePolicy
metadata:
  name: no-host-access
spec:
  resourceSelectors:
    - {apiVersion: apps/v1, kind: Deployment}
    - {apiVersion: apps/v1, kind: DaemonSet}
  validateRules:
    - name: host-network
      severity: high
      remedy: Remove hostNetwork, and expose the port with a Service.
      targetOperations: [CREATE, UPDATE]
      template:
        type: condition
        condition:
          cond: Equal
          dataRef: {from: pod, path: /spec/hostNetwork}
          value: {boolean: true}
          message: hostNetwork is not allowed
    - name: non-root
      severity: high
      remedy: Set runAsNonRoot to true in the pod's securityContext.
      targetOperations: [CREATE, UPDATE]
      template:
        type: condition
        condition:
          affectMode: allow
          cond: Equal
          dataRef: {from: pod, path: /spec/securityContext/runAsNonRoot}
          value: {boolean: true}
          message: pods must not run as root
