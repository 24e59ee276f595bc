---
- name: Render the SPOD
  ansible.builtin.import_tasks: render.yml

- name: Take the SPOD through the gate
  ansible.builtin.import_role:
    name: bulwark.k8s.policy
    tasks_from: gate
  vars:
    policy_batch_name: spod
    policy_batch_rendered: "{{ spod_rendered }}"
    policy_batch_manifests: false

- name: Wait for the SPOD
  ansible.builtin.import_tasks: wait.yml
