---
- name: Take the server config through the gate
  ansible.builtin.import_role:
    name: bulwark.k8s.policy
    tasks_from: gate
  vars:
    policy_batch_name: server_config
    policy_batch_roles: [server_config]
    policy_batch_manifests: false
