---
- name: Run the HSTS policies as a batch of their own
  ansible.builtin.import_role:
    name: bulwark.k8s.policy
    tasks_from: gate
    rolespec_validate: false
  vars:
    policy_batch_name: hsts
    policy_batch_roles: [hsts]
    policy_batch_manifests: false
