---
- name: Render the SPOD
  ansible.builtin.import_role:
    name: bulwark.k8s.spod
    tasks_from: render

- name: Render the Config Sync reconcilers
  ansible.builtin.import_role:
    name: bulwark.k8s.config_sync
    tasks_from: render

# One batch, so that a refusal of any role's object stops the writes of all.
- name: Take everything through the gate
  ansible.builtin.import_role:
    name: bulwark.k8s.policy
    tasks_from: gate
  vars:
    policy_batch_name: baseline
    policy_batch_rendered: "{{ spod_rendered + config_sync_rendered }}"
    policy_batch_manifests: true

- name: Wait for the SPOD
  ansible.builtin.import_role:
    name: bulwark.k8s.spod
    tasks_from: wait
