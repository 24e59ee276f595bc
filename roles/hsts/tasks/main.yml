---
- name: Take the HSTS policies through the gate
  ansible.builtin.import_role:
    name: bulwark.k8s.policy
    tasks_from: gate
  vars:
    policy_batch_name: hsts
    policy_batch_roles: [hsts]
    policy_batch_manifests: false
