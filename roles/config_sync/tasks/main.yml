---
- name: Run the syncs and reconcilers as a batch of their own
  ansible.builtin.import_role:
    name: bulwark.k8s.policy
    tasks_from: gate
    rolespec_validate: false
  vars:
    policy_batch_name: config_sync
    policy_batch_roles: [config_sync]
    policy_batch_manifests: false
