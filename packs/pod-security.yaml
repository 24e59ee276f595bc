---
# The controls that the baseline and restricted Pod Security Standards of Kubernetes 1.34 share.
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterValidatePolicyList
items:
  - metadata:
      name: pod-security-host-process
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
        - name: pod
          severity: critical
          remedy: Remove windowsOptions.hostProcess.
          fix: {remove: true}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: Equal
              dataRef: {from: pod, path: /spec/securityContext/windowsOptions/hostProcess}
              value: {boolean: true}
              message: a Windows HostProcess container has the run of its node
        - name: container
          severity: critical
          remedy: Remove windowsOptions.hostProcess.
          fix: {remove: true}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: Equal
              dataRef: {from: container, path: /securityContext/windowsOptions/hostProcess, optional: true}
              value: {boolean: true}
              message: a Windows HostProcess container has the run of its node

  - metadata:
      name: pod-security-host-namespaces
    spec:
      resourceSelectors: *workloads
      validateRules:
        - name: network
          severity: high
          remedy: Remove hostNetwork.
          fix: {remove: true}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: Equal
              dataRef: {from: pod, path: /spec/hostNetwork}
              value: {boolean: true}
              message: hostNetwork shares the node's network
        - name: pid
          severity: high
          remedy: Remove hostPID.
          fix: {remove: true}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: Equal
              dataRef: {from: pod, path: /spec/hostPID}
              value: {boolean: true}
              message: hostPID shares the node's processes
        - name: ipc
          severity: high
          remedy: Remove hostIPC.
          fix: {remove: true}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: Equal
              dataRef: {from: pod, path: /spec/hostIPC}
              value: {boolean: true}
              message: hostIPC shares the node's shared memory

  - metadata:
      name: pod-security-privileged
    spec:
      resourceSelectors: *workloads
      validateRules:
        - name: privileged
          severity: critical
          remedy: Remove privileged, and add only the capabilities that the container needs.
          fix: {remove: true}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: Equal
              dataRef: {from: container, path: /securityContext/privileged, optional: true}
              value: {boolean: true}
              message: a privileged container has the run of its node

  - metadata:
      name: pod-security-host-ports
    spec:
      resourceSelectors: *workloads
      validateRules:
        - name: host-port
          severity: medium
          remedy: Remove hostPort, and expose the port with a Service.
          fix: {remove: true}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: NotEqual
              dataRef: {from: container, path: "/ports/*/hostPort", optional: true}
              value: {integer: 0}
              message: hostPort opens a port on the node

  - metadata:
      name: pod-security-probe-hosts
    spec:
      resourceSelectors: *workloads
      validateRules:
        - name: probe
          severity: medium
          remedy: Remove host, so that the kubelet calls the pod itself.
          fix: {remove: true}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: NotEqual
              dataRef: {from: container, path: "/*Probe/*/host", optional: true}
              value: {string: ""}
              message: a probe must not send the kubelet to another host
        - name: lifecycle
          severity: medium
          remedy: Remove host, so that the kubelet calls the pod itself.
          fix: {remove: true}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: NotEqual
              dataRef: {from: container, path: "/lifecycle/*/*/host", optional: true}
              value: {string: ""}
              message: a lifecycle hook must not send the kubelet to another host

  - metadata:
      name: pod-security-apparmor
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
              dataRef: {from: pod, path: /spec/securityContext/appArmorProfile/type, optional: true}
              value: {stringSlice: [RuntimeDefault, Localhost]}
              message: AppArmor must not be turned off
        - name: container
          severity: high
          remedy: Use the type RuntimeDefault or Localhost.
          fix: {set: RuntimeDefault}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: NotIn
              dataRef: {from: container, path: /securityContext/appArmorProfile/type, optional: true}
              value: {stringSlice: [RuntimeDefault, Localhost]}
              message: AppArmor must not be turned off
        - name: annotation
          severity: high
          remedy: Use runtime/default or localhost/NAME.
          fix: {set: runtime/default}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              affectMode: allow
              cond: Regex
              dataRef: {from: pod, path: "/metadata/annotations/container.apparmor.security.beta.kubernetes.io~1*", optional: true}
              value: {string: "^(runtime/default$|localhost/|$)"}
              message: AppArmor must not be turned off

  - metadata:
      name: pod-security-selinux
    spec:
      resourceSelectors: *workloads
      validateRules:
        - name: pod-type
          severity: high
          remedy: Remove seLinuxOptions.type, or use a container type.
          fix: {remove: true}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: NotIn
              dataRef: {from: pod, path: /spec/securityContext/seLinuxOptions/type, optional: true}
              value: {stringSlice: ["", container_t, container_init_t, container_kvm_t, container_engine_t]}
              message: the SELinux type must be one for containers
        - name: container-type
          severity: high
          remedy: Remove seLinuxOptions.type, or use a container type.
          fix: {remove: true}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: NotIn
              dataRef: {from: container, path: /securityContext/seLinuxOptions/type, optional: true}
              value: {stringSlice: ["", container_t, container_init_t, container_kvm_t, container_engine_t]}
              message: the SELinux type must be one for containers
        - name: pod-user
          severity: high
          remedy: Remove seLinuxOptions.user.
          fix: {remove: true}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: NotEqual
              dataRef: {from: pod, path: /spec/securityContext/seLinuxOptions/user, optional: true}
              value: {string: ""}
              message: the SELinux user must not be set
        - name: container-user
          severity: high
          remedy: Remove seLinuxOptions.user.
          fix: {remove: true}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: NotEqual
              dataRef: {from: container, path: /securityContext/seLinuxOptions/user, optional: true}
              value: {string: ""}
              message: the SELinux user must not be set
        - name: pod-role
          severity: high
          remedy: Remove seLinuxOptions.role.
          fix: {remove: true}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: NotEqual
              dataRef: {from: pod, path: /spec/securityContext/seLinuxOptions/role, optional: true}
              value: {string: ""}
              message: the SELinux role must not be set
        - name: container-role
          severity: high
          remedy: Remove seLinuxOptions.role.
          fix: {remove: true}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: NotEqual
              dataRef: {from: container, path: /securityContext/seLinuxOptions/role, optional: true}
              value: {string: ""}
              message: the SELinux role must not be set

  - metadata:
      name: pod-security-proc-mount
    spec:
      resourceSelectors: *workloads
      validateRules:
        - name: masked
          severity: high
          remedy: Remove procMount.
          fix: {remove: true}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              cond: NotIn
              dataRef: {from: container, path: /securityContext/procMount, optional: true}
              value: {stringSlice: [Default]}
              message: /proc must keep its default masks

  - metadata:
      name: pod-security-sysctls
    spec:
      resourceSelectors: *workloads
      validateRules:
        - name: safe-only
          severity: high
          remedy: Remove the sysctl, or set it on the node.
          fix: {path: "/spec/securityContext/sysctls/*", remove: true}
          targetOperations: [CREATE, UPDATE]
          template:
            type: condition
            condition:
              affectMode: allow
              cond: In
              dataRef: {from: pod, path: "/spec/securityContext/sysctls/*/name", optional: true}
              value:
                stringSlice:
                  - kernel.shm_rmid_forced
                  - net.ipv4.ip_local_port_range
                  - net.ipv4.ip_local_reserved_ports
                  - net.ipv4.ip_unprivileged_port_start
                  - net.ipv4.ping_group_range
                  - net.ipv4.tcp_fin_timeout
                  - net.ipv4.tcp_keepalive_intvl
                  - net.ipv4.tcp_keepalive_probes
                  - net.ipv4.tcp_keepalive_time
                  - net.ipv4.tcp_rmem
                  - net.ipv4.tcp_syncookies
                  - net.ipv4.tcp_wmem
              message: only sysctls that cannot affect other pods may be set
