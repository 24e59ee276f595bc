---
- name: Apply the baseline
  ansible.builtin.import_playbook: bulwark.k8s.apply
  vars:
    bulwark_root: .
