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
      cel:
        expression: >-
          object.metadata.namespace != "default"
    - name: app-label
      cel:
        expression: >-
          pod.metadata.?labels.?app.hasValue()
    - name: host-network
      cel:
        expression: >-
          !has(pod.spec.hostNetwork) || !pod.spec.hostNetwork
    - name: host-pid
      cel:
        expression: >-
          !has(pod.spec.hostPID) || !pod.spec.hostPID
    - name: host-path
      cel:
        expression: >-
          pod.spec.?volumes.orValue([]).all(volume, !has(volume.hostPath))
    - name: token
      cel:
        expression: >-
          pod.spec.?automountServiceAccountToken.orValue(true) == false
    - name: node-dns
      cel:
        expression: >-
          !(pod.spec.dnsPolicy in ["Default", "None"])
    - name: grace-period
      cel:
        expression: >-
          pod.spec.terminationGracePeriodSeconds <= 120
    - name: non-root
      cel:
        expression: >-
          pod.spec.securityContext.?runAsNonRoot.orValue(false) == true
    - name: seccomp
      cel:
        expression: >-
          pod.spec.securityContext.?seccompProfile.type.orValue("") in ["RuntimeDefault", "Localhost"]
    - name: privileged
      cel:
        expression: >-
          containers.all(c, !c.?securityContext.?privileged.orValue(false))
    - name: escalation
      cel:
        expression: >-
          containers.all(c, !c.?securityContext.?allowPrivilegeEscalation.orValue(true))
    - name: drop-all
      cel:
        expression: >-
          containers.all(c, "ALL" in c.?securityContext.?capabilities.?drop.orValue([]))
    - name: capabilities
      cel:
        expression: >-
          containers.all(c, c.?securityContext.?capabilities.?add.orValue([]).all(one, one == "NET_BIND_SERVICE"))
    - name: registry
      cel:
        expression: >-
          containers.all(c, c.image.matches(r"^registry\.example\.com/"))
    - name: latest
      cel:
        expression: >-
          containers.all(c, !c.image.matches(":latest$"))
    - name: memory-limit
      cel:
        expression: >-
          containers.all(c, c.resources.?limits.?memory.hasValue() &&
            !quantity(c.resources.limits.memory).isGreaterThan(quantity("1Gi")))
    - name: cpu-request
      cel:
        expression: >-
          containers.all(c, c.resources.?requests.?cpu.hasValue())
    - name: host-port
      cel:
        expression: >-
          containers.all(c, c.?ports.orValue([]).all(port, !has(port.hostPort)))
    - name: inline-secret
      cel:
        expression: >-
          containers.all(c, c.?env.orValue([]).all(one, !has(one.value) || !one.name.matches("PASSWORD|TOKEN")))
