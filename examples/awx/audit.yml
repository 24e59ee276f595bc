---
- name: Audit the fleet
  ansible.builtin.import_playbook: bulwark.k8s.audit
  vars:
    bulwark_root: .
