---
- name: Plan the fleet
  ansible.builtin.import_playbook: bulwark.k8s.plan
  vars:
    bulwark_root: .
