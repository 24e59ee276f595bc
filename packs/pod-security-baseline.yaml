---
# The baseline controls that the restricted standard replaces with stricter ones.
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterValidatePolicyList
items:
  - metadata:
      name: pod-security-capabilities
    spec:
      resourceSelectors: &workloads
        - {apiVersion: v1, kind: Pod}
        - {apiVersion: v1, kind: PodTemplate}
        - {apiVersion: v1, kind: ReplicationController}
        - {apiVersion: apps/v1, kind: DaemonSet}
        - {apiVersion: apps/v1, kind: Deployment}
        - {apiVersion: apps/v1, kind: ReplicaSet}
        - {apiVersion: apps/v1, kind: StatefulSet}
        - {apiVersion: batch/v1, kind: CronJob}
        - {apiVersion: batch/v1, kind: Job}
      validateRules:
        - name: defaults-only
          severity: high
          remedy: Remove the capability from capabilities.add.
          fix: {remove: true}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              affectMode: allow
              cond: In
              dataRef: {from: container, path: "/securityContext/capabilities/add/*", optional: true}
              value:
                stringSlice:
                  - AUDIT_WRITE
                  - CHOWN
                  - DAC_OVERRIDE
                  - FOWNER
                  - FSETID
                  - KILL
                  - MKNOD
                  - NET_BIND_SERVICE
                  - SETFCAP
                  - SETGID
                  - SETPCAP
                  - SETUID
                  - SYS_CHROOT
              message: only the default capabilities may be added

  - metadata:
      name: pod-security-host-path
    spec:
      resourceSelectors: *workloads
      validateRules:
        - name: host-path
          severity: high
          remedy: Use an emptyDir or a PersistentVolumeClaim.
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: Exist
              dataRef: {from: pod, path: "/spec/volumes/*/hostPath/path", optional: true}
              message: a hostPath volume reaches the node's files

  - metadata:
      name: pod-security-seccomp
    spec:
      resourceSelectors: *workloads
      validateRules:
        - name: pod
          severity: high
          remedy: Use the type RuntimeDefault or Localhost.
          fix: {set: RuntimeDefault}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: NotIn
              dataRef: {from: pod, path: /spec/securityContext/seccompProfile/type, optional: true}
              value: {stringSlice: [RuntimeDefault, Localhost]}
              message: seccomp must not be turned off
        - name: container
          severity: high
          remedy: Use the type RuntimeDefault or Localhost.
          fix: {set: RuntimeDefault}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: NotIn
              dataRef: {from: container, path: /securityContext/seccompProfile/type, optional: true}
              value: {stringSlice: [RuntimeDefault, Localhost]}
              message: seccomp must not be turned off
