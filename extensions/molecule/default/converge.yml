---
- name: Converge
  hosts: all
  gather_facts: false
  roles:
    - role: bulwark.k8s.baseline
    - role: bulwark.k8s.report
  vars_files:
    - ../../../examples/group_vars/fleet.yml
