---
- name: Converge
  hosts: all
  gather_facts: false
  roles:
    - role: bulwark.k8s.spod
      spod_operator_version: "0.10.1"
      spod_spec:
        enableSelinux: false
        verbosity: 1
        tolerations:
          - operator: Exists
