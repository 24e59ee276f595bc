---
- name: Run the server config as a batch of its own
  ansible.builtin.import_role:
    name: bulwark.k8s.policy
    tasks_from: gate
    rolespec_validate: false
  vars:
    policy_batch_name: server_config
    policy_batch_roles: [server_config]
    policy_batch_manifests: false
