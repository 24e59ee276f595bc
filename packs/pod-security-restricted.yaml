---
# The controls that only the restricted Pod Security Standard of Kubernetes 1.34 has.
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterValidatePolicyList
items:
  - metadata:
      name: pod-security-volume-types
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
        # A source is known by having a field. So a null source counts as none, and a volume with none is an emptyDir.
        - name: allowed-only
          severity: high
          remedy: Use a PersistentVolumeClaim, or a volume that needs no node access.
          targetOperations: [CREATE, UPDATE]
          when:
            - {cond: Exist, dataRef: {from: pod, path: "/spec/volumes/*/*/*", optional: true}}
          unless:
            - {cond: Exist, dataRef: {from: pod, path: "/spec/volumes/*/configMap/*"}}
            - {cond: Exist, dataRef: {from: pod, path: "/spec/volumes/*/csi/*"}}
            - {cond: Exist, dataRef: {from: pod, path: "/spec/volumes/*/downwardAPI/*"}}
            - {cond: Exist, dataRef: {from: pod, path: "/spec/volumes/*/emptyDir/*"}}
            - {cond: Exist, dataRef: {from: pod, path: "/spec/volumes/*/ephemeral/*"}}
            - {cond: Exist, dataRef: {from: pod, path: "/spec/volumes/*/image/*"}}
            - {cond: Exist, dataRef: {from: pod, path: "/spec/volumes/*/persistentVolumeClaim/*"}}
            - {cond: Exist, dataRef: {from: pod, path: "/spec/volumes/*/projected/*"}}
            - {cond: Exist, dataRef: {from: pod, path: "/spec/volumes/*/secret/*"}}
          template:
            type: condition
            condition:
              cond: Exist
              dataRef: {from: pod, path: "/spec/volumes/*/name", optional: true}
              message: this type of volume is not allowed

  - metadata:
      name: pod-security-privilege-escalation
    spec:
      resourceSelectors: *workloads
      validateRules:
        - name: forbidden
          severity: high
          remedy: Set securityContext.allowPrivilegeEscalation to false.
          fix: {set: false}
          targetOperations: [CREATE, UPDATE]
          unless:
            - &windows {cond: Equal, dataRef: {from: pod, path: /spec/os/name}, value: {string: windows}}
          template:
            type: condition
            condition:
              affectMode: allow
              cond: Equal
              dataRef: {from: container, path: /securityContext/allowPrivilegeEscalation}
              value: {boolean: false}
              message: a container must forbid privilege escalation

  - metadata:
      name: pod-security-non-root
    spec:
      resourceSelectors: *workloads
      validateRules:
        - name: pod
          severity: high
          remedy: Set runAsNonRoot to true.
          fix: {set: true}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: Equal
              dataRef: {from: pod, path: /spec/securityContext/runAsNonRoot}
              value: {boolean: false}
              message: runAsNonRoot must not be false
        - name: container
          severity: high
          remedy: Set runAsNonRoot to true.
          fix: {set: true}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: Equal
              dataRef: {from: container, path: /securityContext/runAsNonRoot, optional: true}
              value: {boolean: false}
              message: runAsNonRoot must not be false
        - name: required
          severity: high
          remedy: Set securityContext.runAsNonRoot to true, for the pod or for each container.
          fix: {set: true}
          targetOperations: [CREATE, UPDATE]
          unless:
            - {cond: Equal, dataRef: {from: pod, path: /spec/securityContext/runAsNonRoot}, value: {boolean: true}}
            - {cond: Equal, dataRef: {from: container, path: /securityContext/runAsNonRoot}, value: {boolean: false}}
          template:
            type: condition
            condition:
              affectMode: allow
              cond: Equal
              dataRef: {from: container, path: /securityContext/runAsNonRoot, optional: true}
              value: {boolean: true}
              message: a container must be made to run as non-root

  - metadata:
      name: pod-security-non-root-user
    spec:
      resourceSelectors: *workloads
      validateRules:
        - name: pod
          severity: high
          remedy: Set runAsUser to another user, or remove it.
          fix: {remove: true}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: Equal
              dataRef: {from: pod, path: /spec/securityContext/runAsUser}
              value: {integer: 0}
              message: runAsUser must not be 0
        - name: container
          severity: high
          remedy: Set runAsUser to another user, or remove it.
          fix: {remove: true}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: Equal
              dataRef: {from: container, path: /securityContext/runAsUser, optional: true}
              value: {integer: 0}
              message: runAsUser must not be 0

  - metadata:
      name: pod-security-seccomp-required
    spec:
      resourceSelectors: *workloads
      validateRules:
        - name: pod
          severity: high
          remedy: Use the type RuntimeDefault or Localhost.
          fix: {set: RuntimeDefault}
          targetOperations: [CREATE, UPDATE]
          unless:
            - *windows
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
          unless:
            - *windows
          template:
            type: condition
            condition:
              cond: NotIn
              dataRef: {from: container, path: /securityContext/seccompProfile/type, optional: true}
              value: {stringSlice: [RuntimeDefault, Localhost]}
              message: seccomp must not be turned off
        - name: required
          severity: high
          remedy: Set securityContext.seccompProfile.type to RuntimeDefault, for the pod or for each container.
          fix: {set: RuntimeDefault}
          targetOperations: [CREATE, UPDATE]
          unless:
            - *windows
            - {cond: Exist, dataRef: {from: pod, path: /spec/securityContext/seccompProfile/type}}
          template:
            type: condition
            condition:
              cond: NotExist
              dataRef: {from: container, path: /securityContext/seccompProfile/type, optional: true}
              message: a container must have a seccomp profile

  - metadata:
      name: pod-security-capabilities-dropped
    spec:
      resourceSelectors: *workloads
      validateRules:
        - name: drop-all
          severity: high
          remedy: Set securityContext.capabilities.drop to [ALL].
          fix: {set: [ALL]}
          targetOperations: [CREATE, UPDATE]
          unless:
            - *windows
          template:
            type: condition
            condition:
              affectMode: allow
              cond: Contains
              dataRef: {from: container, path: /securityContext/capabilities/drop}
              value: {string: ALL}
              message: a container must drop ALL capabilities
        - name: add
          severity: high
          remedy: Remove the capability from capabilities.add.
          fix: {remove: true}
          targetOperations: [CREATE, UPDATE]
          unless:
            - *windows
          template:
            type: condition
            condition:
              affectMode: allow
              cond: In
              dataRef: {from: container, path: "/securityContext/capabilities/add/*", optional: true}
              value: {stringSlice: [NET_BIND_SERVICE]}
              message: only NET_BIND_SERVICE may be added
