---
# The same rules as workloads.rego.
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterValidatePolicy
metadata:
  name: workloads
spec:
  resourceSelectors:
    - {apiVersion: v1, kind: Pod}
    - {apiVersion: apps/v1, kind: Deployment}
  validateRules:
    - name: default-namespace
      template:
        type: condition
        condition:
          cond: Equal
          dataRef: {from: current, path: /metadata/namespace}
          value: {string: default}
    - name: app-label
      template:
        type: condition
        condition:
          affectMode: allow
          cond: Exist
          dataRef: {from: pod, path: /metadata/labels/app}
    - name: host-network
      template:
        type: condition
        condition:
          cond: Equal
          dataRef: {from: pod, path: /spec/hostNetwork}
          value: {boolean: true}
    - name: host-pid
      template:
        type: condition
        condition:
          cond: Equal
          dataRef: {from: pod, path: /spec/hostPID}
          value: {boolean: true}
    - name: host-path
      template:
        type: condition
        condition:
          cond: Exist
          dataRef: {from: pod, path: /spec/volumes/*/hostPath}
    - name: token
      template:
        type: condition
        condition:
          affectMode: allow
          cond: Equal
          dataRef: {from: pod, path: /spec/automountServiceAccountToken}
          value: {boolean: false}
    - name: node-dns
      template:
        type: condition
        condition:
          cond: In
          dataRef: {from: pod, path: /spec/dnsPolicy}
          value: {stringSlice: [Default, None]}
    - name: grace-period
      template:
        type: condition
        condition:
          cond: Gt
          dataRef: {from: pod, path: /spec/terminationGracePeriodSeconds}
          value: {integer: 120}
    - name: non-root
      template:
        type: condition
        condition:
          affectMode: allow
          cond: Equal
          dataRef: {from: pod, path: /spec/securityContext/runAsNonRoot}
          value: {boolean: true}
    - name: seccomp
      template:
        type: condition
        condition:
          affectMode: allow
          cond: In
          dataRef: {from: pod, path: /spec/securityContext/seccompProfile/type}
          value: {stringSlice: [RuntimeDefault, Localhost]}
    - name: privileged
      template:
        type: condition
        condition:
          cond: Equal
          dataRef: {from: container, path: /securityContext/privileged}
          value: {boolean: true}
    - name: escalation
      template:
        type: condition
        condition:
          affectMode: allow
          cond: Equal
          dataRef: {from: container, path: /securityContext/allowPrivilegeEscalation}
          value: {boolean: false}
    - name: drop-all
      template:
        type: condition
        condition:
          affectMode: allow
          cond: Contains
          dataRef: {from: container, path: /securityContext/capabilities/drop}
          value: {string: ALL}
    - name: capabilities
      template:
        type: condition
        condition:
          affectMode: allow
          cond: In
          dataRef: {from: container, path: /securityContext/capabilities/add/*}
          value: {stringSlice: [NET_BIND_SERVICE]}
    - name: registry
      template:
        type: condition
        condition:
          affectMode: allow
          cond: Regex
          dataRef: {from: container, path: /image}
          value: {string: '^registry\.example\.com/'}
    - name: latest
      template:
        type: condition
        condition:
          cond: Regex
          dataRef: {from: container, path: /image}
          value: {string: ':latest$'}
    - name: memory-limit
      template:
        type: condition
        condition:
          affectMode: allow
          cond: Lte
          dataRef: {from: container, path: /resources/limits/memory}
          value: {quantity: 1Gi}
    - name: cpu-request
      template:
        type: condition
        condition:
          affectMode: allow
          cond: Exist
          dataRef: {from: container, path: /resources/requests/cpu}
    - name: host-port
      template:
        type: condition
        condition:
          cond: Exist
          dataRef: {from: container, path: /ports/*/hostPort}
    - name: inline-secret
      when: {cond: Exist, dataRef: {from: container, path: /env/*/value}}
      template:
        type: condition
        condition:
          cond: Regex
          dataRef: {from: container, path: /env/*/name}
          value: {string: PASSWORD|TOKEN}
