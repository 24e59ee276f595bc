---
- name: Converge
  hosts: all
  gather_facts: false
  roles:
    - role: bulwark.k8s.spod
      spod_profiles:
        - apiVersion: security-profiles-operator.x-k8s.io/v1
          kind: SeccompProfile
          metadata: {name: reader}
          spec:
            defaultAction: SCMP_ACT_ERRNO
            state: Disabled
      spod_spec:
        enableSelinux: false
        verbosity: 1
        tolerations:
          - operator: Exists
