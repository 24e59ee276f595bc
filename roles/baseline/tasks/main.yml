---
- name: Run every role that is in use, as one batch
  ansible.builtin.import_role:
    name: bulwark.k8s.policy
    tasks_from: gate
    rolespec_validate: false
  vars:
    policy_batch_name: baseline
    policy_batch_roles: [all]
    policy_batch_manifests: true
