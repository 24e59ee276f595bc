---
- name: Take the SPOD through the gate
  ansible.builtin.import_role:
    name: bulwark.k8s.policy
    tasks_from: gate
  vars:
    policy_batch_name: spod
    policy_batch_roles: [spod]
    policy_batch_manifests: false
