---
- name: Run the SPOD as a batch of its own
  ansible.builtin.import_role:
    name: bulwark.k8s.policy
    tasks_from: gate
    rolespec_validate: false
  vars:
    policy_batch_name: spod
    policy_batch_roles: [spod]
    policy_batch_manifests: false
