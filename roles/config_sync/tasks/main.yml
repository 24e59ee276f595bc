---
- name: Take the syncs and reconcilers through the gate
  ansible.builtin.import_role:
    name: bulwark.k8s.policy
    tasks_from: gate
  vars:
    policy_batch_name: config_sync
    policy_batch_roles: [config_sync]
    policy_batch_manifests: false
