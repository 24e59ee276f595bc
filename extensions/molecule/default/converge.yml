---
- name: Converge
  hosts: all
  gather_facts: false
  roles:
    - role: bulwark.k8s.baseline
  vars_files:
    - ../../../examples/group_vars/fleet.yml
