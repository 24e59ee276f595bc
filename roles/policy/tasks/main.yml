---
- name: Take the manifests through the gate
  ansible.builtin.import_tasks: gate.yml
  vars:
    policy_batch_name: policy
    policy_batch_roles: []
    policy_batch_manifests: true
