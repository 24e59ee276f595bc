---
- name: Run the manifests as a batch of their own
  ansible.builtin.import_tasks: gate.yml
  vars:
    policy_batch_name: policy
    policy_batch_roles: []
    policy_batch_manifests: true
