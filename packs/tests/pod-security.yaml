---
apiVersion: bulwark.k8s/v1
kind: PolicyTest
policyPaths: [../pod-security*.yaml]
cases:
  - name: a restricted workload passes
    resources:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: a}
      spec:
        jobTemplate:
          spec:
            template:
              spec:
                securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
                volumes: [{name: bare}, {name: scratch, emptyDir: {}}, {name: keys, secret: {secretName: a}}]
                containers:
                  - name: app
                    securityContext:
                      allowPrivilegeEscalation: false
                      capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}
    expect: pass

  - name: a Windows pod needs no Linux settings
    resources:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {os: {name: windows}, securityContext: {runAsNonRoot: true}, containers: [{name: app}]}
    expect: pass

  - name: a pod that sets nothing is baseline and not restricted
    resources: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: app}]}}
    expect:
      pod-security-privileged/privileged: pass
      pod-security-seccomp/container: pass
      pod-security-capabilities-dropped/drop-all: fail
      pod-security-non-root/required: fail
      pod-security-privilege-escalation/forbidden: fail
      pod-security-seccomp-required/required: fail

  - name: every pod setting that is forbidden
    resources:
      apiVersion: v1
      kind: Pod
      metadata:
        name: a
        annotations: {container.apparmor.security.beta.kubernetes.io/app: unconfined}
      spec:
        hostNetwork: true
        hostPID: true
        hostIPC: true
        volumes: [{name: root, emptyDir: null, hostPath: {path: /}}]
        securityContext:
          runAsNonRoot: false
          runAsUser: 0
          appArmorProfile: {type: Unconfined}
          seccompProfile: {type: Unconfined}
          seLinuxOptions: {type: spc_t, user: system_u, role: system_r}
          sysctls: [{name: kernel.msgmax, value: "1"}]
          windowsOptions: {hostProcess: true}
        containers: [{name: app}]
    expect:
      pod-security-apparmor/annotation: fail
      pod-security-apparmor/pod: fail
      pod-security-host-namespaces/ipc: fail
      pod-security-host-namespaces/network: fail
      pod-security-host-namespaces/pid: fail
      pod-security-host-path/host-path: fail
      pod-security-host-process/pod: fail
      pod-security-non-root/pod: fail
      pod-security-non-root-user/pod: fail
      pod-security-seccomp/pod: fail
      pod-security-seccomp-required/pod: fail
      pod-security-selinux/pod-role: fail
      pod-security-selinux/pod-type: fail
      pod-security-selinux/pod-user: fail
      pod-security-sysctls/safe-only: fail
      pod-security-volume-types/allowed-only: fail

  - name: every container setting that is forbidden, in an ephemeral container
    resources:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        ephemeralContainers:
          - name: debug
            ports: [{containerPort: 80, hostPort: 80}]
            startupProbe: {tcpSocket: {host: example.com, port: 80}}
            lifecycle: {preStop: {httpGet: {host: example.com, port: 80}}}
            securityContext:
              privileged: true
              procMount: Unmasked
              runAsNonRoot: false
              runAsUser: 0
              appArmorProfile: {type: Unconfined}
              capabilities: {add: [SYS_ADMIN]}
              seccompProfile: {type: Unconfined}
              seLinuxOptions: {type: spc_t, user: system_u, role: system_r}
              windowsOptions: {hostProcess: true}
    expect:
      pod-security-apparmor/container: fail
      pod-security-capabilities/defaults-only: fail
      pod-security-capabilities-dropped/add: fail
      pod-security-host-ports/host-port: fail
      pod-security-host-process/container: fail
      pod-security-non-root/container: fail
      pod-security-non-root/required: pass
      pod-security-non-root-user/container: fail
      pod-security-privileged/privileged: fail
      pod-security-probe-hosts/lifecycle: fail
      pod-security-probe-hosts/probe: fail
      pod-security-proc-mount/masked: fail
      pod-security-seccomp/container: fail
      pod-security-seccomp-required/container: fail
      pod-security-selinux/container-role: fail
      pod-security-selinux/container-type: fail
      pod-security-selinux/container-user: fail

  - name: a null is no setting
    resources:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: app, securityContext: {runAsNonRoot: null, seccompProfile: null, capabilities: {drop: null}}}]
    expect:
      pod-security-capabilities-dropped/drop-all: fail
      pod-security-non-root/required: fail
      pod-security-seccomp-required/required: fail
