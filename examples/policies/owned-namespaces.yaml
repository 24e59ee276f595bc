---
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterValidatePolicy
metadata:
  name: owned-namespaces
spec:
  resourceSelectors:
    - {apiVersion: v1, kind: Namespace}
  validateRules:
    - name: has-owner
      severity: low
      targetOperations: [CREATE, UPDATE]
      template:
        type: condition
        condition:
          cond: NotExist
          dataRef: {from: current, path: /metadata/labels/example.com~1owner}
          message: a namespace needs the label example.com/owner
    - name: protected
      severity: critical
      targetOperations: [DELETE]
      template:
        type: condition
        condition:
          cond: Exist
          dataRef: {from: current, path: /metadata/annotations/example.com~1protected}
          message: this namespace is protected
