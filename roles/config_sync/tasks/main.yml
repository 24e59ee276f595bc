---
- name: Render the reconcilers
  ansible.builtin.import_tasks: render.yml

- name: Take the reconcilers through the gate
  ansible.builtin.import_role:
    name: bulwark.k8s.policy
    tasks_from: gate
  vars:
    policy_batch_name: config_sync
    policy_batch_rendered: "{{ config_sync_rendered }}"
    policy_batch_manifests: false
