---
- name: Report on the fleet
  ansible.builtin.import_playbook: bulwark.k8s.report
  vars:
    bulwark_root: .
